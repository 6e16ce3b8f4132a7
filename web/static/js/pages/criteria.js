import { html } from "../../lib/preact.js";
import { request, useAction, useQuery } from "../api.js";
import { MarkButton } from "../mark.js";
import { awaiting, empty, failure, fraction, iconButton, meter, number, pager, quote, segments, share, verdict, where } from "../parts.js";
import { go } from "../route.js";
import { caveats, narrowed, narrowing, needsUnit, units } from "./scope.js";
import { TestSet } from "./testset.js";

/** @typedef {import("../route.js").View} View */

/** @type {Record<string, string>} */
const familiar = {
  lines: "Every executable line runs, as OTP's cover counts them.",
  branches: "Every clause of every choice is taken.",
  functions: "Every named function is called.",
};

/** @param {View} view */
export function Criteria(view) {
  const { route } = view;
  if (needsUnit(view)) return units(view);
  const criterion = route.get("criterion");
  return html`<div class="page">
    <div>
      <h1>${criterion ? html`<a href=${route.with({ criterion: "", offset: 0 })}>Criteria</a> / ${criterion}` : "Criteria"} ${narrowed(route)}</h1>
      <p class="lead">
        Each criterion is a rule for what the tests must exercise. Those about paths and whole chains, and the counts per process, appear once a
        run has <a href=${route.to("runs")}>recorded them</a>.
      </p>
    </div>
    ${caveats(view)} ${criterion ? html`<${Requirements} ...${view} />` : html`<${Figures} ...${view} /><${Marks} ...${view} />`}
    <${TestSet} ...${view} />
  </div>`;
}

/** @param {View} view */
function Figures({ project, route }) {
  /** @type {import("../api.js").Answer<Summary>} */
  const summary = useQuery(project, "summary", { ...narrowing(route), criteria: true });
  /** @param {Figure} figure */
  const row = (figure) => html`<tr>
    <td class="name">
      ${figure.meaning ? html`<a href=${route.with({ criterion: figure.name })}><code>${figure.name}</code></a>` : html`<code>${figure.name}</code>`}
    </td>
    <td class="muted meaning">${figure.meaning ?? familiar[figure.name]}</td>
    <td class="num muted">${fraction(figure)}</td>
    <td class="num chosen">${meter(figure)}${share(figure)}</td>
  </tr>`;
  return awaiting(
    summary,
    ({ criteria, recommended, processes }) => html`
      <section class="card"><table class="data criteria"><tbody>${criteria.map(row)}</tbody></table></section>
      ${recommended &&
      html`<section class="card">
        <header><h2>Recommended levels</h2><span class="muted">For each module, the highest level at which its chains are few enough to count.</span></header>
        <div class="content actions">
          ${Object.entries(recommended).map(([module, level]) => html`<a class="chip" href=${route.to("overview", { module, level })}>${module} <b>${level}</b></a>`)}
        </div>
      </section>`}
      ${processes && processTable(processes)}
    `,
  );
}

/** @param {ProcessGroup[]} groups */
function processTable(groups) {
  const criteria = Object.keys(groups[0].criteria);
  return html`<section class="card">
    <header><h2>Processes</h2><span class="muted">What each kind of process covered by itself.</span></header>
    <table class="data">
      <thead>
        <tr><th>Initial function</th><th>Registered as</th>${["Processes", "Blocks run", ...criteria].map((title) => html`<th class="num">${title}</th>`)}</tr>
      </thead>
      <tbody>
        ${groups.map(
          (group) => html`<tr>
            <td><code>${group.initial || "unknown"}</code></td>
            <td><code>${group.name}</code></td>
            <td class="num">${number(group.processes)}</td>
            <td class="num">${number(group.blocks_run)}</td>
            ${criteria.map((name) => html`<td class="num">${share(group.criteria[name])}</td>`)}
          </tr>`,
        )}
      </tbody>
    </table>
  </section>`;
}

/** @param {View} view */
function Requirements({ project, route }) {
  const [criterion, offset, all, limit] = [route.get("criterion"), Number(route.get("offset")), !!route.get("all"), 50];
  /** @type {import("../api.js").Answer<Page<Requirement> & {too_many?: string[]}>} */
  const requirements = useQuery(project, "requirements", { ...narrowing(route), criterion, uncovered: !all, offset, limit });
  /** @param {Requirement} requirement */
  const row = (requirement) => html`<div class="requirement" key=${requirement.sites.map(({ id }) => id).join()}>
    ${verdict(requirement)}
    <div class="spacer">
      ${requirement.sites.map((place) => html`<a href=${route.toEntity(place.id)}>${quote(place)}<span class="where">${where(place)}</span></a>`)}
    </div>
    ${requirement.infeasible
      ? html`<span class="muted">${requirement.infeasible}</span>`
      : !requirement.covered && html`<${MarkButton} project=${project} criterion=${criterion} entities=${requirement.sites} />`}
  </div>`;
  return html`<section class="card">
    <header>
      <h2 class="spacer">Requirements</h2>
      ${segments("Which", [
        ["Not covered", route.with({ all: false, offset: 0 }), !all],
        ["All", route.with({ all: true, offset: 0 }), all],
      ])}
    </header>
    ${awaiting(
      requirements,
      (page) => html`${page.too_many?.map((excess) => html`<p class="notice warn">${excess}</p>`)}
        ${page.total ? page.items.map(row) : empty("Nothing to list")} ${pager(page, offset, limit, (to) => go(route.with({ offset: to })))}`,
    )}
  </section>`;
}

/** @type {Record<string, [tone: string, meaning: string]>} */
const standings = {
  holds: ["", "holds"],
  covered: ["bad", "wrong: a test covers it"],
  unmatched: ["warn", "matches nothing now"],
  unchecked: ["", "not measured here"],
};

/** @param {View} view */
function Marks({ project, route }) {
  /** @type {import("../api.js").Answer<Page<Mark>>} */
  const marks = useQuery(project, "marks", { limit: 5000 });
  const action = useAction();
  /** @param {Mark} mark */
  const row = ({ id, criterion, reason, standing, places = [] }) => html`<tr key=${id}>
    <td class="name"><code>${criterion}</code></td>
    <td>${reason}</td>
    <td>${places.map((place) => html`<a class="where" href=${route.toCode({ file: place.file, line: place.line })}>${where(place)} </a>`)}</td>
    <td><span class="badge ${standings[standing][0]}">${standings[standing][1]}</span></td>
    <td class="num">${iconButton("trash", "Take the mark away", () => action.run(() => request("DELETE", `/projects/${project.id}/marks/${id}`)))}</td>
  </tr>`;
  return html`<section class="card">
    <header><h2>Marked as infeasible</h2></header>
    ${failure(action.error)}
    ${awaiting(marks, ({ items }) =>
      items.length
        ? html`<table class="data marks"><tbody>${items.map(row)}</tbody></table>`
        : empty("No marks", "If no test can take a flow or meet a requirement, open it and mark it, with the reason."),
    )}
  </section>`;
}
