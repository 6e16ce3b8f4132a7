// The small parts that all pages are made of.
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { icon } from "./icons.js";

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun @param {string} [plural] */
export const counted = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

/** Lists a few of some names. @param {string[]} names */
export const some = (names) => names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${number(names.length - 6)} more` : "");

/** Returns the covered share of what is feasible, rounded down so that 100 means all, or undefined if there is none. @param {Count} [count] */
export function percent(count) {
  const feasible = count && !count.more_than ? count.required - (count.infeasible ?? 0) : 0;
  return count && feasible ? Math.floor((100 * count.covered) / feasible) : undefined;
}

/** @param {Count} [count] */
export function fraction(count = { required: 0, covered: 0 }) {
  const required = `${count.more_than ? "more than " : ""}${number(count.required)}`;
  return `${number(count.covered)} of ${required}${count.infeasible ? `, ${number(count.infeasible)} infeasible` : ""}`;
}

/** @param {Count} [count] */
export function meter(count) {
  const share = percent(count) ?? 0;
  return html`<span class="meter ${share < 50 ? "low" : share < 85 ? "middling" : ""}" style="--share: ${share}%"></span>`;
}

/** @param {Count} [count] */
export function share(count) {
  const value = percent(count);
  return html`<span class="share" title=${fraction(count)}>${value === undefined ? "–" : `${value}%`}</span>`;
}

/** Says, by sign and by colour, whether the tests met a requirement. @param {{covered: boolean, infeasible?: string}} requirement */
export function verdict({ covered, infeasible }) {
  if (covered) return html`<span class="verdict good" role="img" aria-label="covered" title="Covered">${icon("check")}</span>`;
  if (infeasible) return html`<span class="verdict" role="img" aria-label="infeasible" title="Infeasible: ${infeasible}">${icon("barred")}</span>`;
  return html`<span class="verdict bad" role="img" aria-label="not covered" title="Not covered">${icon("cross")}</span>`;
}

/** @param {import("./icons.js").IconName} name @param {string} label @param {() => unknown} act @param {boolean} [disabled] */
export function iconButton(name, label, act, disabled = false) {
  return html`<button type="button" class="quiet square" title=${label} aria-label=${label} disabled=${disabled} onClick=${act}>${icon(name)}</button>`;
}

/** @param {string} label @param {[text: string, address: string, current: boolean][]} choices */
export function segments(label, choices) {
  return html`<nav class="segments" aria-label=${label}>
    ${choices.map(([text, address, current]) => html`<a href=${address} aria-current=${current ? "true" : undefined}>${text}</a>`)}
  </nav>`;
}

/** @param {Error} [error] */
export function failure(error) {
  return error && html`<p class="notice bad" role="alert">${error.message}</p>`;
}

/** @param {string} title @param {Markup} [advice] */
export function empty(title, advice) {
  return html`<div class="empty"><strong>${title}</strong>${advice && html`<p>${advice}</p>`}</div>`;
}

/** Says that work is going on. Once it is long, says for how long, and offers to leave it, which stops it. @param {{what: string}} props */
export function Waiting({ what }) {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const clock = setInterval(() => setSeconds((n) => n + 1), 1000);
    return () => clearInterval(clock);
  }, []);
  return html`<div class="empty waiting" role="status">
    <span class="spinner"></span>${what}
    ${seconds > 2 && html`<span class="actions"><span aria-hidden="true">${seconds} s</span><button class="small" onClick=${() => history.back()}>Cancel</button></span>`}
  </div>`;
}

/**
 * Shows an answer once it has come, and until then that it is awaited.
 * @template T @param {import("./api.js").Answer<T>} answer @param {(data: T) => Markup} show @param {string} [waiting]
 */
export function awaiting(answer, show, waiting = "Analyzing…") {
  if (answer.error) return failure(answer.error);
  if (!answer.data) return html`<${Waiting} what=${waiting} />`;
  return html`<div class="answer" aria-busy=${answer.loading}>${show(answer.data)}</div>`;
}

/** Moves through the pages of a listing. @param {Page<unknown>} page @param {number} offset @param {number} limit @param {(offset: number) => void} move */
export function pager(page, offset, limit, move) {
  if (page.total <= limit && !offset) return null;
  return html`<footer class="pager">
    <span class="spacer">${number(Math.min(offset + 1, page.total))}–${number(offset + page.items.length)} of ${number(page.total)}</span>
    ${iconButton("back", "Previous page", () => move(Math.max(offset - limit, 0)), !offset)}
    ${iconButton("forward", "Next page", () => move(offset + limit), offset + limit >= page.total)}
  </footer>`;
}

/** @param {Extent} extent */
export const where = (extent) => `${extent.file.split("/").pop()}:${extent.line}`;

/** Quotes the line of a place, with the place itself marked and in sight. @param {PlaceRef} place @param {number} [room] for what comes before it */
export function quote(place, room = 40) {
  // These belong to all of a function's clauses, so no line of it would be the right one.
  const whole = place.node_kind === "return" ? "result" : place.var?.startsWith("~Arg") && place.text;
  if (whole) return html`<code class="quote"><mark>${whole}</mark> of ${place.function}</code>`;
  const line = [...place.code];
  const end = place.end_line > place.line ? line.length : place.end_column - 1;
  const before = line.slice(0, place.column - 1).join("").trimStart();
  const lead = before.length > room + 2 ? `…${before.slice(-room)}` : before;
  return html`<code class="quote">${lead}<mark>${line.slice(place.column - 1, end).join("")}</mark>${line.slice(end).join("")}</code>`;
}

/** @param {{title: string, close: () => void, children: Markup}} props */
export function Dialog({ title, close, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => ref.current?.showModal(), []);
  const outside = (/** @type {Event} */ event) => event.target === ref.current && ref.current?.close();
  return html`<dialog ref=${ref} class="card" aria-label=${title} onClose=${close} onMouseDown=${outside}>${children}</dialog>`;
}

/** Returns the text of the field that an event came from. @param {Event} event */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;

/** Returns a listener that takes a form's fields in place of the browser. @param {(fields: Record<string, string>) => unknown} take */
export function submitting(take) {
  return (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    take(Object.fromEntries([...form].map(([name, value]) => [name, String(value)])));
  };
}
