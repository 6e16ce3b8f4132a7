// Turns what people drop, pick or paste into uploads.
import { html, useEffect, useState } from "../lib/preact.js";
import { request, useAction } from "./api.js";
import { Dialog, failure } from "./parts.js";
import { go } from "./route.js";

const wanted = /(^|\/)((GNU)?Makefile|rebar\.lock|rebar\.config\.script|[^./][^/]*\.(erl|hrl|inc|app|src|config|mk|infeasible|zip|tar|tar\.gz|tgz))$/i;
const passedOver = /(^|\/)(_build|node_modules|\.[^/]+)(\/|$)/;

/** @typedef {[path: string, file: File]} Picked */

/** @param {FileSystemEntry} entry @returns {Promise<Picked[]>} */
async function walk(entry) {
  const path = entry.fullPath.slice(1);
  if (passedOver.test(path)) return [];
  if (entry.isFile) return [[path, await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail))]];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(walk))).flat());
  }
}

/** @param {DataTransfer} transfer @returns {Promise<Picked[]>} */
async function carried(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length ? (await Promise.all(entries.map(walk))).flat() : picked(transfer.files);
}

/** @param {FileList} files @returns {Picked[]} */
const picked = (files) => [...files].map((file) => [file.webkitRelativePath || file.name, file]);

/** Files go as bytes, since only the server knows their encoding. @param {File} file @returns {Promise<string>} */
function base64(file) {
  return new Promise((done, fail) => {
    const reader = new FileReader();
    reader.onload = () => done(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => fail(reader.error);
    reader.readAsDataURL(file);
  });
}

/** @param {Picked[]} files */
async function encode(files) {
  const kept = files.filter(([path]) => wanted.test(path) && !passedOver.test(path));
  if (!kept.length) throw new Error("There is no Erlang here. Give .erl and .hrl files, a folder, or a .zip or .tar.gz archive.");
  return { encoded: Object.fromEntries(await Promise.all(kept.map(async ([path, file]) => [path, await base64(file)]))) };
}

/** Names pasted text after its module. @param {string} text */
export function pastedFile(text) {
  const module = /^\s*-\s*module\s*\(\s*'?([\w@]+)/m.exec(text)?.[1];
  return module ? { [`${module}.erl`]: text } : undefined;
}

/** @typedef {{files?: Record<string, string>, encoded?: Record<string, string>}} Upload */

/** Makes a project of an upload, or adds it to one, and shows it. @param {Upload} body @param {AbortSignal} signal @param {Project} [into] */
export async function send(body, signal, into) {
  /** @type {Project} */
  const project = await request(into ? "PATCH" : "POST", into ? `/projects/${into.id}` : "/projects", { body, signal });
  if (!into) go(`#/${project.id}/${project.modules === 1 ? "code" : "overview"}`);
}

/** Passes the files of an input to the DropTarget. @param {Event} event */
export function offer(event) {
  const input = /** @type {HTMLInputElement} */ (event.currentTarget);
  if (input.files?.length) dispatchEvent(new CustomEvent("offer", { detail: picked(input.files) }));
  input.value = "";
}

/** Takes files that are dropped or pasted anywhere on the page. @param {{project?: Project}} props */
export function DropTarget({ project }) {
  const [hovering, setHovering] = useState(false);
  const [pending, setPending] = useState(/** @type {Promise<Upload> | null} */ (null));
  const action = useAction();
  const canAdd = !!project && !project.on_disk;

  /** @param {Promise<Upload>} upload @param {Project} [into] */
  const start = (upload, into) => action.run(async (signal) => send(await upload, signal, into).then(() => setPending(null)));
  /** @param {Promise<Upload>} upload */
  function take(upload) {
    setPending(upload);
    if (canAdd) action.run(() => upload);
    else start(upload);
  }
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const hover = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(event.type === "dragover");
      if (event.type === "drop") take(carried(event.dataTransfer).then(encode));
    };
    const paste = (/** @type {ClipboardEvent} */ { target, clipboardData }) => {
      if (!clipboardData || (target instanceof Element && target.closest("input, textarea, .cm-editor"))) return;
      const files = pastedFile(clipboardData.getData("text"));
      if (clipboardData.files.length) take(carried(clipboardData).then(encode));
      else if (files) take(Promise.resolve({ files }));
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, hover, options);
    document.addEventListener("paste", paste, options);
    addEventListener("offer", (event) => take(encode(/** @type {CustomEvent} */ (event).detail)), options);
    return () => listening.abort();
  }, [canAdd, project?.id]);

  const close = () => {
    action.cancel();
    setPending(null);
  };
  if (hovering) return html`<div class="drop-veil"><strong>Drop files, a folder or an archive</strong></div>`;
  if (!pending) return null;
  return html`<${Dialog} title="Upload" close=${close}>
    <header><h2>Upload</h2></header>
    <div class="content">
      ${failure(action.error)} ${action.busy && html`<p role="status" class="actions"><span class="spinner"></span>Uploading and reading…</p>`}
      <div class="actions">
        ${canAdd &&
        !action.busy &&
        html`<button class="primary" onClick=${() => start(pending)}>Start a new project</button>
          <button onClick=${() => start(pending, project)}>Add to ${project.name}</button>`}
        <span class="spacer"></span><button onClick=${close}>Cancel</button>
      </div>
    </div>
  <//>`;
}
