// Lines of code. Only those in sight are in the page, so the length of a file does not matter.
import { html, useLayoutEffect, useRef, useState } from "../../lib/preact.js";
import { onKeys } from "../keys.js";

const lineHeight = 20; // as in base.css
const margin = 20; // lines drawn beyond each edge

/** @type {Record<string, string>} */
const classes = { k: "keyword", v: "variable", s: "string", n: "number", c: "comment" };

/** @typedef {{state: string, title: string}} LineMark */
/** @typedef {[extent: Extent, name: string]} Highlight */

/** Cuts a line into runs that look alike. @param {CodeLine} line @param {number} number @param {Highlight[]} highlights */
function runs({ text, kinds }, number, highlights) {
  const touching = highlights.filter(([e]) => e.line <= number && number <= e.end_line);
  const indent = text.search(/\S/);
  /** @type {{column: number, name: string, text: string}[]} */
  const all = [];
  [...text].forEach((char, i) => {
    const on = touching.filter(([e]) => (e.line < number ? i >= indent : i + 1 >= e.column) && (number < e.end_line || i + 1 < e.end_column));
    const name = [classes[kinds[i]] ?? "", ...new Set(on.map(([, name]) => name))].join(" ");
    const last = all.at(-1);
    if (last?.name === name && (char === " ") === last.text.endsWith(" ")) last.text += char;
    else all.push({ column: i + 1, name, text: char });
  });
  return all;
}

/** The columns at which a line's variables start, or else that of its first word. @param {CodeLine} line */
function stops({ text, kinds }) {
  const variables = [...kinds.matchAll(/v+/g)].map(({ index }) => index + 1);
  return variables.length || !/^\s*[^\s%]/.test(text) ? variables : [text.search(/\S/) + 1];
}

/**
 * @param {object} props
 * @param {CodeLine[]} props.lines
 * @param {Map<number, LineMark>} [props.marks]
 * @param {Diagnostic[]} [props.diagnostics]
 * @param {Extent} [props.focus] is kept in sight
 * @param {Extent[]} [props.related]
 * @param {(line: number, column: number, byKey: boolean) => void} props.pick
 */
export function Listing({ lines, marks, diagnostics = [], focus, related = [], pick }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState({ line: 0, column: 0 });

  /** @param {number} line */
  function reveal(line) {
    const [box, y] = [ref.current, (line - 1) * lineHeight];
    if (box && (y < box.scrollTop || y + 2 * lineHeight > box.scrollTop + box.clientHeight)) box.scrollTop = y - box.clientHeight / 3;
    setTop(box?.scrollTop ?? 0);
  }
  useLayoutEffect(() => {
    if (!focus) return;
    reveal(focus.line);
    if (cursor.line < focus.line || cursor.line > focus.end_line || document.activeElement !== ref.current) setCursor(focus);
  }, [focus?.line, focus?.column]);

  /** @param {number} line @param {number} column @param {boolean} byKey */
  function choose(line, column, byKey) {
    setCursor({ line, column });
    reveal(line);
    pick(line, column, byKey);
  }
  /** Moves to the next stop in a direction, on this line too if sideways. @param {1 | -1} step @param {boolean} sideways */
  function move(step, sideways) {
    for (let line = cursor.line + (sideways && cursor.line ? 0 : step); lines[line - 1]; line += step) {
      const ahead = stops(lines[line - 1]).filter((column) => line !== cursor.line || (column - cursor.column) * step > 0);
      if (ahead.length) return choose(line, sideways && step < 0 ? ahead[ahead.length - 1] : ahead[0], true);
    }
  }
  const keys = onKeys({ ArrowLeft: () => move(-1, true), ArrowRight: () => move(1, true), ArrowUp: () => move(-1, false), ArrowDown: () => move(1, false) });

  /** @param {MouseEvent} event */
  function onClick({ target }) {
    const run = /** @type {HTMLElement} */ (target);
    const line = Number(/** @type {HTMLElement | null} */ (run.closest(".line"))?.dataset.line);
    if (line && getSelection()?.isCollapsed) choose(line, Number(run.dataset.column) || lines[line - 1].text.search(/\S/) + 1, false);
  }

  /** @type {Highlight[]} */
  const highlights = [
    ...diagnostics.map((d) => /** @type {Highlight} */ ([d, d.severity])),
    ...related.map((e) => /** @type {Highlight} */ ([e, "related"])),
    ...(focus ? [/** @type {Highlight} */ ([focus, focus.end_line > focus.line ? "related" : "picked"])] : []),
  ];
  const first = Math.max(Math.floor(top / lineHeight) - margin, 0);
  const visible = lines.slice(first, first + Math.ceil(innerHeight / lineHeight) + 2 * margin);
  /** @param {CodeLine} line @param {number} number */
  const draw = (line, number) => html`<div key=${number} class="line ${marks?.get(number)?.state ?? ""} ${number === (focus?.line ?? cursor.line) ? "current" : ""}" data-line=${number}>
    <span class="gutter" title=${marks?.get(number)?.title}>${number}</span>
    <span class="text">
      ${runs(line, number, highlights).map((run) => html`<span class=${run.name} data-column=${run.column}>${run.text}</span>`)}
      ${diagnostics.filter((d) => d.line === number).map((d) => html`<span class="badge ${d.severity === "error" ? "bad" : "warn"}" title=${d.message}>${d.message}</span>`)}
    </span>
  </div>`;

  return html`<div class="listing" ref=${ref} tabindex="0" role="group" aria-label="Code. The arrow keys move between variables."
    onScroll=${() => setTop(ref.current?.scrollTop ?? 0)} onClick=${onClick} onKeyDown=${keys}>
    <div style="height: ${(lines.length + 2) * lineHeight}px; padding-top: ${first * lineHeight + 6}px">
      ${visible.map((line, i) => draw(line, first + i + 1))}
    </div>
  </div>`;
}
