// Edits an uploaded file. CodeMirror is loaded only when it is needed.
import { html, useEffect, useRef, useState } from "../../lib/preact.js";
import { request, useAction } from "../api.js";
import { failure } from "../parts.js";
import { go } from "../route.js";

/** The text that is not saved, by project and path. It outlives the editor, so that looking at another page loses nothing. @type {Map<string, string>} */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

/** @param {import("../route.js").View & {source: Source}} props */
export function Editor({ project, route, source }) {
  const name = `${project.id} ${source.path}`;
  const parent = useRef(/** @type {HTMLElement | null} */ (null));
  const [dirty, setDirty] = useState(drafts.has(name));
  const action = useAction();
  const files = (/** @type {string} */ text) => ({ [source.path]: source.crlf ? text.replaceAll("\n", "\r\n") : text });

  async function save() {
    const text = drafts.get(name);
    if (text === undefined) return;
    await request("PATCH", `/projects/${project.id}`, { body: { files: files(text) } });
    if (drafts.get(name) === text) drafts.delete(name);
    setDirty(drafts.has(name));
  }
  const leave = () => go(route.with({ edit: false }), true);
  async function saveAndRun() {
    await save();
    go(route.to("runs", { run: (await request("POST", `/projects/${project.id}/runs`, { body: { eunit: true } })).id }));
  }
  function discard() {
    drafts.delete(name);
    leave();
  }

  /** @param {import("../../lib/codemirror.js").EditorView} editor */
  async function check({ state: { doc } }) {
    /** @type {Page<Diagnostic>} */
    const { items } = await request("POST", `/projects/${project.id}/check`, { body: { files: files(doc.toString()) }, params: { limit: 1000 } }).catch(() => ({ items: [] }));
    const offset = (/** @type {number} */ number, /** @type {number} */ column) => {
      const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
      return line.from + [...line.text].slice(0, Math.max(column - 1, 0)).join("").length;
    };
    return items
      .filter(({ file }) => file === source.path)
      .map((d) => ({ ...d, from: offset(d.line, d.column), to: Math.max(offset(d.line, d.column), offset(d.end_line, d.end_column)) }));
  }

  useEffect(() => {
    const opening = import("../../lib/codemirror.js").then((cm) => {
      const saving = { key: "Mod-s", preventDefault: true, run: () => !!action.run(save) };
      const editor = new cm.EditorView({
        doc: drafts.get(name) ?? source.lines.map(({ text }) => text).join("\n"),
        parent: parent.current ?? document.createElement("div"),
        extensions: [
          ...[cm.lintGutter(), cm.lineNumbers(), cm.history(), cm.drawSelection(), cm.highlightActiveLine(), cm.bracketMatching()],
          cm.indentUnit.of("    "),
          cm.StreamLanguage.define(cm.erlang),
          cm.syntaxHighlighting(cm.classHighlighter),
          cm.linter(check, { delay: 300 }),
          cm.keymap.of([saving, ...cm.defaultKeymap, ...cm.historyKeymap, cm.indentWithTab]),
          cm.EditorView.contentAttributes.of({ "aria-label": "The file's text. Escape and then Tab leaves it." }),
          cm.EditorView.updateListener.of(({ docChanged }) => {
            if (docChanged) drafts.set(name, editor.state.doc.toString());
            setDirty(drafts.has(name));
          }),
        ],
      });
      const anchor = editor.state.doc.line(Math.min(Number(route.get("line")) || 1, editor.state.doc.lines)).from;
      editor.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
      editor.focus();
      return editor;
    });
    return () => void opening.then((editor) => editor.destroy());
  }, []);

  return html`<section class="pane source" aria-label="Editor">
    <header>
      <code class="spacer clipped">${source.path}${dirty && " •"}</code>
      <button class="quiet" onClick=${discard}>${dirty ? "Discard" : "Close"}</button>
      <button disabled=${action.busy} onClick=${() => action.run(saveAndRun)}>Save and run EUnit</button>
      <button class="primary" disabled=${action.busy || !dirty} onClick=${() => action.run(() => save().then(leave))}>Save</button>
    </header>
    ${failure(action.error)}
    <div class="editor" ref=${parent}></div>
  </section>`;
}
