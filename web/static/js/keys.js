import { useLayoutEffect } from "../lib/preact.js";

/** @typedef {Record<string, (() => unknown) | undefined>} Keys actions by the name of a key */

/** Returns a listener that acts on plain keys, unless they are being typed into something. @param {Keys} keys */
export function onKeys(keys) {
  return (/** @type {KeyboardEvent} */ event) => {
    const act = keys[event.shiftKey && event.key.startsWith("Arrow") ? `Shift${event.key}` : event.key];
    const typing = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select, dialog, .cm-editor");
    if (act && !typing && !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      act();
    }
  };
}

/** Acts on keys anywhere on the page. @param {Keys} keys */
export function useKeys(keys) {
  useLayoutEffect(() => {
    const listener = onKeys(keys);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
