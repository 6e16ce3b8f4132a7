import { html, useLayoutEffect, useRef, useState } from "../../lib/preact.js";
import { onKeys } from "../keys.js";

/**
 * The line between two panes, which can be dragged. It gives its parent their shares as the CSS variables --before and --after.
 * @param {{name: string, label: string, across?: boolean}} props across is for panes that lie side by side
 */
export function Splitter({ name, label, across = false }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const [share, setShare] = useState(() => Number(localStorage.getItem(name)) || (across ? 46 : 58));
  const resize = (/** @type {number} */ to) => setShare(Math.min(Math.max(to, 15), 85));
  useLayoutEffect(() => {
    ref.current?.parentElement?.style.setProperty("--before", `${share}fr`);
    ref.current?.parentElement?.style.setProperty("--after", `${100 - share}fr`);
    localStorage.setItem(name, String(share));
  }, [share]);

  /** @param {PointerEvent} event */
  function drag({ pointerId, x, y }) {
    const [before, after] = [ref.current?.previousElementSibling, ref.current?.nextElementSibling].map((pane) => pane?.getBoundingClientRect());
    if (!before || !after || !ref.current?.hasPointerCapture(pointerId)) return;
    resize(100 * (across ? (x - before.left) / (after.right - before.left) : (y - before.top) / (after.bottom - before.top)));
  }
  /** @param {PointerEvent} event */
  function grab(event) {
    event.preventDefault();
    ref.current?.setPointerCapture(event.pointerId);
  }
  const [less, more] = [() => resize(share - 5), () => resize(share + 5)];
  return html`<div class="splitter" ref=${ref} role="separator" tabindex="0" aria-label=${label} aria-orientation=${across ? "vertical" : "horizontal"}
    aria-valuenow=${Math.round(share)} onPointerDown=${grab} onPointerMove=${drag}
    onKeyDown=${onKeys({ ArrowLeft: less, ArrowUp: less, ArrowRight: more, ArrowDown: more })}></div>`;
}
