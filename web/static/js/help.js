import { html } from "../lib/preact.js";
import { letters } from "./levels.js";
import { Dialog, iconButton } from "./parts.js";

const terms = [
  ["Flow", "A place where a value is bound, and a place where that same value can be used. It is covered once a test has really taken it there."],
  ["Gap", "A flow that no test took, although the tests ran both of its ends. Line coverage cannot see it."],
  ["Chain", "One route of a flow, variable by variable."],
];

const keys = [
  ["1 – 6", "Go to a page"],
  ["/", "Find a function"],
  ["a s r f m", "Switch a letter of the level"],
  ["c  g", "Go to the code, or to the graph"],
  ["← ↑ → ↓", "Move between variables, or between nodes"],
  ["Enter", "In the graph: unfold, or follow an edge"],
  ["Backspace", "Come back"],
  ["+ − 0", "Zoom in, out, or to fit; Shift and arrows pan"],
  ["j  k", "Next and previous step of a chain"],
  ["n", "Source or named-definition form"],
  ["e", "Edit an uploaded file"],
  ["t", "Light or dark"],
];

/** @param {{close: () => void}} props */
export function Help({ close }) {
  return html`<${Dialog} title="Help" close=${close}>
    <header><h2 class="spacer">Help</h2>${iconButton("cross", "Close", close)}</header>
    <div class="content help">
      <h3>Words</h3>
      <dl>${terms.map(([term, meaning]) => html`<dt>${term}</dt><dd>${meaning}</dd>`)}</dl>
      <h3>How far a value is followed</h3>
      <dl>${letters.map(({ letter, name, meaning }) => html`<dt><kbd>${letter}</kbd> ${name}</dt><dd>${meaning}</dd>`)}</dl>
      <h3>Keys</h3>
      <dl>${keys.map(([key, effect]) => html`<dt><kbd>${key}</kbd></dt><dd>${effect}</dd>`)}</dl>
    </div>
  <//>`;
}
