// One flow, step by step along a chain.
import { html, useEffect, useRef } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { icon } from "../icons.js";
import { useKeys } from "../keys.js";
import { atLevel } from "../levels.js";
import { MarkButton } from "../mark.js";
import { isSlow } from "../pages/scope.js";
import { awaiting, counted, iconButton, quote, valueOf, verdict, where } from "../parts.js";
import { go } from "../route.js";

/** How a value gets to a step, and the letter that allows it. @type {Record<string, [label: string, letter?: string]>} */
const ways = {
  start: ["bound"],
  use: ["used"],
  carrier: ["carried along"],
  copy: ["copied", "a"],
  argument: ["passed as argument", "a"],
  element: ["out of a structure", "s"],
  return: ["returned", "r"],
  throw: ["thrown and caught", "r"],
  capture: ["captured by a fun", "f"],
  send: ["received", "m"],
  state: ["kept as state", "r"],
};

/** What a node of some kinds does to the structure or the fun that holds the value. @type {typeof ways} */
const carriers = {
  return: ["returned inside", "r"],
  throw: ["thrown inside", "r"],
  send: ["sent inside", "m"],
  call: ["passed inside", "a"],
};

/**
 * @typedef {object} Walk
 * @property {import("../api.js").Answer<FlowDetail>} answer
 * @property {Chains} [chains]
 * @property {Step[]} steps of the chain that is chosen, or else of a shortest
 * @property {number} index of the current step
 */

/** Returns the flow that the address names, if it names one. @param {import("../route.js").View} view @returns {Walk | undefined} */
export function useFlow({ project, route }) {
  const params = { from: route.get("from"), to: route.get("to"), level: route.level };
  /** @type {import("../api.js").Answer<FlowDetail>} */
  const answer = useQuery(project, params.from && "flow", params);
  /** @type {import("../api.js").Answer<Chains>} */
  const chains = useQuery(project, params.from && answer.data?.measured && !isSlow(project) && "chains", { ...params, limit: 50 });
  if (!params.from) return undefined;
  const flow = answer.data;
  const ends = flow ? [{ how: "start", at: flow.from }, { how: "use", at: flow.to }] : [];
  const steps = chains.data?.items[Number(route.get("chain")) - 1]?.steps ?? (flow?.steps.length ? flow.steps : ends);
  return { answer, chains: chains.data, steps, index: Math.max(Math.min(Number(route.get("step")) || 0, steps.length - 1), 0) };
}

/** @param {import("../route.js").View & {flow: Walk}} props */
export function FlowPanel({ project, route, flow: { answer, chains, steps, index } }) {
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  const stepTo = (/** @type {number} */ step) => () => steps[step] && go(route.with({ step }), true);
  useKeys({ j: stepTo(index + 1), k: stepTo(index - 1) });
  useEffect(() => list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }), [index]);

  /** @param {Step} step @param {number} i */
  function row({ how, at }, i) {
    const [label, letter] = (how === "carrier" && carriers[at.node_kind]) || ways[how];
    return html`<button class="step ${how}" aria-current=${i === index ? "step" : undefined} onClick=${stepTo(i)}>
      <span class="rank">${i + 1}</span><span class="how">${label}${letter && html`<kbd>${letter}</kbd>`}</span>
      ${quote(at, 18)}<span class="where">${where(at)}</span>
    </button>`;
  }
  /** @param {FlowDetail} flow */
  function story(flow) {
    if (!flow.steps.length && !flow.covered) {
      const levels = flow.needs.map((level) => html` <a href=${atLevel(route, level)}><code>${level}</code></a>`);
      return html`This is no flow at level <code>${route.level}</code>.${levels.length > 0 && html` It needs${levels}.`}`;
    }
    if (!flow.measured) return "This code is not measured.";
    if (flow.covered) return html`<span title=${flow.tests.join("\n")}>Taken ${counted(flow.hits, "time")}${flow.tests.length > 0 && `, by ${flow.tests.length > 1 ? counted(flow.tests.length, "test") : flow.tests[0]}`}.</span>`;
    return flow.infeasible ? `Infeasible: ${flow.infeasible}` : "No test takes this route.";
  }
  const chooser = () =>
    chains &&
    chains.total > 1 &&
    html`<select aria-label="Chain" value=${route.get("chain")} onChange=${(/** @type {Event} */ event) => go(route.with({ chain: valueOf(event), step: 0 }), true)}>
      <option value="">Shortest of ${chains.more && "more than "}${chains.total} chains</option>
      ${chains.items.map(
        (chain, i) => html`<option value=${i + 1}>Chain ${i + 1}: ${chain.steps.length} steps${chains.recorded && (chain.covered ? ", covered" : ", not covered")}</option>`,
      )}
    </select>`;

  return awaiting(answer, (flow) => html`
    <header>
      ${project.has_coverage && flow.measured && verdict(flow)}
      <code class="title clipped">${flow.from.text}</code>${icon("forward")}<code class="title clipped">${flow.to.text}</code>
      <span class="spacer"></span>
      <span class="where" role="status">step ${index + 1} of ${steps.length}</span>
      ${iconButton("up", "Previous step (k)", stepTo(index - 1), !index)} ${iconButton("down", "Next step (j)", stepTo(index + 1), index + 1 >= steps.length)}
      ${iconButton("cross", "Leave the flow", () => go(route.toEntity(steps[index].at.id)))}
    </header>
    <div class="scrolls steps" ref=${list}>${steps.map(row)}</div>
    <footer>
      <span class="spacer clipped">${story(flow)}</span>${chooser()}
      ${flow.measured && !flow.covered && !flow.infeasible && flow.steps.length > 0 && html`<${MarkButton} project=${project} criterion="flow" entities=${[flow.from, flow.to]} />`}
    </footer>
  `);
}
