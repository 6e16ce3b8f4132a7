// Awareness levels, and the words that explain them.
import { html } from "../lib/preact.js";
import { useKeys } from "./keys.js";
import { defaultLevel, go } from "./route.js";

export const letters = [
  { letter: "a", name: "aliasing", meaning: "Follow a value from one variable to another, and from an argument to a parameter." },
  { letter: "s", name: "structure", meaning: "Follow it into a tuple, list, record or map, and out again." },
  { letter: "r", name: "result", meaning: "Follow it out of a call, when it is returned or thrown." },
  { letter: "f", name: "freeze", meaning: "Follow it into a fun that captures it, to where the fun uses it." },
  { letter: "m", name: "message", meaning: "Follow it from a send to a receive, gen_server requests included." },
];

/** The levels that reports show, each stronger than the last. @type {Record<string, [title: string, meaning: string]>} */
export const standardLevels = {
  pairs: ["Pairs", "Each variable reaches each of its own uses."],
  a: ["+ Aliases", "Also through other variables, and into the functions it is passed to."],
  as: ["+ Structures", "Also into tuples, lists, records and maps, and out again."],
  asf: ["+ Funs", "Also into the funs that capture it."],
  asrf: ["+ Results", "Also out of calls, returned or thrown."],
  asrfm: ["+ Messages", "Also from one process to another."],
};

/** @param {string} level @param {string} letter */
const has = (level, letter) => level !== "pairs" && (letter === "a" || level.includes(letter));

/** Says in a sentence what a level asks of the tests. @param {string} level */
export function explain(level) {
  const ways = { a: "variables and arguments", s: "structures", r: "results", f: "funs", m: "messages" };
  const through = Object.entries(ways).flatMap(([letter, way]) => (has(level, letter) ? [way] : []));
  return through.length
    ? `A flow is a value going from where it is bound to where it is used, through ${new Intl.ListFormat("en-GB").format(through)}.`
    : "A flow is a variable going from where it is bound to one of its own uses.";
}

/** The address of the view at a level. @param {import("./route.js").Route} route @param {string} level */
export const atLevel = (route, level) => route.with({ level: level !== defaultLevel && level, offset: 0, step: 0, chain: 0, sort: "" });

/** Every letter needs a, so taking that away takes all. @param {string} level @param {string} toggled */
function toggle(level, toggled) {
  if (toggled === "a") return level === "pairs" ? "a" : "pairs";
  return letters.flatMap(({ letter }) => (letter === "a" || has(level, letter) !== (letter === toggled) ? [letter] : [])).join("");
}

/** @param {{route: import("./route.js").Route}} props */
export function LevelSwitch({ route }) {
  const flip = (/** @type {string} */ letter) => () => go(atLevel(route, toggle(route.level, letter)), true);
  useKeys(Object.fromEntries(letters.map(({ letter }) => [letter, flip(letter)])));
  return html`<div class="letters" role="group" aria-label="Awareness level">
    <span class="muted">Follow</span>
    ${letters.map(
      ({ letter, name, meaning }) => html`<button aria-pressed=${has(route.level, letter)} aria-label=${name} onClick=${flip(letter)}>
        ${letter}<span class="tip" role="tooltip"><strong>${name}</strong>${meaning}</span>
      </button>`,
    )}
  </div>`;
}
