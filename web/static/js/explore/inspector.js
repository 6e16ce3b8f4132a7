// What is known of the entity that is picked: its edges if it is a node, its flows if it is a variable or a function.
import { html, useState } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { icon } from "../icons.js";
import { explain } from "../levels.js";
import { isSlow } from "../pages/scope.js";
import { awaiting, counted, empty, number, pager, quote, verdict, where } from "../parts.js";
import { functionOf, go, localName } from "../route.js";

/** @typedef {import("../route.js").View} View */

const signs = html`<span class="listing signs">
  <span class="line covered"><span class="gutter"></span>ran, with all its flows</span>
  <span class="line partial"><span class="gutter"></span>ran, but a flow to it is untested</span>
  <span class="line missed"><span class="gutter"></span>never ran</span>
</span>`;

/** @param {View & {entity?: import("../api.js").Answer<Entity>}} props */
export function Inspector({ project, route, entity }) {
  if (!entity) return empty("Pick a function, a node or a variable", html`A variable shows where its value comes from and where it goes.${project.has_coverage && signs}`);
  const view = { project, route };
  return awaiting({ ...entity, loading: false }, (at) => {
    const isFunction = at.id === `${at.function}#1`;
    const title = isFunction ? localName(at.function) : at.label;
    const lists = at.var
      ? html`<${Flows} ...${view} title="Comes from" ask=${{ into: at.id }} far="from" measured=${at.measured} /><${Flows} ...${view} title="Goes to" ask=${{ out_of: at.id }} far="to" measured=${at.measured} />`
      : html`${!isFunction && variables(route, at)}<${Edges} ...${view} entity=${at} />
          ${isFunction && at.measured && html`<${Flows} ...${view} title="Flows that end here" ask=${{ function: at.function }} measured />`}`;
    return html`
      <header>
        <code class="title clipped" title=${title}>${title}</code>
        <span class="muted spacer clipped">${{ def: "bound at ", use: "used at ", node: "", row: "" }[at.kind]}${where(at)}</span>
        ${!at.measured && html`<span class="badge">not measured</span>`}
        ${at.measured &&
        project.has_coverage &&
        html`<span class="badge ${at.hits ? "good" : "bad"}" title=${at.tests.join("\n")}>${at.hits ? `ran ${counted(at.hits, "time")}` : "never ran"}</span>`}
      </header>
      <div class="scrolls" key=${at.id}>${lists}</div>
      ${(at.var || isFunction) && at.measured && filters(view)}
    `;
  });
}

/** @param {View} view */
function filters({ project, route }) {
  /** @param {string} name @param {string} label */
  const option = (name, label) =>
    html`<label><input type="checkbox" checked=${!!route.get(name)} onChange=${() => go(route.with({ [name]: !route.get(name) }), true)} /> ${label}</label>`;
  return html`<footer>
    <span class="spacer clipped" title=${explain(route.level)}>At level <code>${route.level}</code></span>
    ${option("written", "Only named variables")} ${project.has_coverage && option("uncovered", "Only untested")}
  </footer>`;
}

/** @param {import("../route.js").Route} route @param {Entity} entity */
function variables(route, entity) {
  return (
    entity.variables.length > 0 &&
    html`<h3>Values</h3>
      <div class="actions chips">
        ${entity.variables.map((place) => html`<a class="chip" href=${route.toEntity(place.id)}><b>${/~d\d+$/.test(place.id) ? "binds" : "uses"}</b> ${place.text}</a>`)}
      </div>`
  );
}

/** @param {View & {title: string, ask: Params, measured: boolean, far?: "from" | "to"}} props far is the end that differs from row to row */
function Flows({ project, route, title, ask, measured, far }) {
  const [paged, setPaged] = useState({ question: "", offset: 0 });
  const params = { ...ask, level: route.level, written: route.get("written"), uncovered: measured && route.get("uncovered") };
  const question = JSON.stringify(params);
  const [offset, limit] = [paged.question === question ? paged.offset : 0, 50];
  const [patient, setPatient] = useState(false);
  const quick = !patient && (isSlow(project) || !measured);
  /** @type {import("../api.js").Answer<Page<Flow> & {partial: boolean}>} */
  const flows = useQuery(project, (far || !quick) && "flows", { ...params, offset, limit, quick });
  const more = html`<p class="none"><button class="small" onClick=${() => setPatient(true)}>Find them all</button> This analyzes the whole ${measured ? "application" : "module"}.</p>`;
  /** @param {Flow} flow */
  const row = (flow) => html`<a key=${flow.from.id + flow.to.id} href=${route.toFlow(flow)}>
    ${project.has_coverage && measured && verdict(flow)}
    ${quote(flow[far ?? "from"], 18)}<span class="spacer"></span>
    <span class="where">${where(flow[far ?? "from"])}</span>
    ${!far && html`${icon("forward")}<code class="end clipped">${flow.to.text}</code><span class="where">${flow.to.line}</span>`}
  </a>`;
  return html`<section aria-label=${title}>
    <h3>${title} ${flows.data && html`<span class="badge">${flows.data.partial && "nearest "}${number(flows.data.total)}</span>`}</h3>
    ${quick && !far
      ? more
      : awaiting(
          flows,
          (page) => html`<div class="rows">${page.items.map(row)}</div>
            ${pager(page, offset, limit, (to) => setPaged({ question, offset: to }))}
            ${page.partial ? more : !page.total && html`<p class="none">None at this level.</p>`}`,
        )}
  </section>`;
}

/** @type {Record<string, [outgoing: string, incoming: string]>} */
const verbs = { call: ["calls", "called by"], throw: ["caught in", "thrown in"], message: ["received in", "sent by"] };

/** @type {Record<string, string>} */
const openings = {
  leaves: "It also reaches code outside the project.",
  unknown: "Its target may come from outside the project.",
  widened: "It has too many targets to follow them all.",
  shared: "Code outside the project may take its messages too.",
  crowded: "Its destination also runs library code that would take any message.",
};

/** @param {View & {entity: Entity}} props */
function Edges({ project, route, entity }) {
  const [offset, setOffset] = useState(0);
  const limit = 20;
  /** @type {import("../api.js").Answer<Links>} */
  const links = useQuery(project, "edges", { site: entity.id, offset, limit });
  const root = route.get("fn") || functionOf(route.get("site"));
  /** @param {Link} link */
  function row({ kind, via, outgoing, loose, from, to }) {
    const far = outgoing ? to : from;
    const folded = far.function !== root && !route.all("open").includes(far.function);
    return html`<div>
      <span class="role ${kind}">${verbs[kind][outgoing ? 0 : 1]}</span>
      <a class="clipped" href=${route.toEntity(far.id)}><code>${far.function}</code></a>
      ${!["direct", "raise", "send"].includes(via) && html`<span class="badge">${via}</span>`}
      ${loose && html`<span class="badge" title="The destination of the send is unknown, and this receive can match its message.">perhaps</span>`}
      <span class="spacer"></span><span class="where">${where(far)}</span>
      ${folded && html`<a class="button quiet small" href=${route.toggling("open", far.function)}>Open in place</a>`}
    </div>`;
  }
  return awaiting(
    links,
    (page) =>
      (page.total > 0 || page.open) &&
      html`<section aria-label="Edges">
        <h3>Edges <span class="badge">${page.total}</span></h3>
        <div class="rows">${page.items.map(row)}</div>
        ${page.open?.map((why) => html`<p class="none">${openings[why]}</p>`)} ${pager(page, offset, limit, setOffset)}
      </section>`,
  );
}
