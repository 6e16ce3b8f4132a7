import { html } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { icon } from "../icons.js";
import { atLevel, explain, standardLevels } from "../levels.js";
import { awaiting, counted, fraction, meter, number, pager, percent, segments, share, some } from "../parts.js";
import { go, localName } from "../route.js";
import { gapRow } from "./gaps.js";
import { RunButton } from "./runs.js";
import { caveats, narrowed, narrowing, needsUnit, noCoverage, units } from "./scope.js";

/** @typedef {import("../route.js").View} View */

/** @param {View} view */
export function Overview(view) {
  return needsUnit(view) ? units(view) : html`<${Figures} ...${view} />`;
}

/** @param {View} view */
function Figures(view) {
  const { project, route } = view;
  /** @type {import("../api.js").Answer<Summary>} */
  const summary = useQuery(project, "summary", narrowing(route));
  /** @type {import("../api.js").Answer<Page<GapGroup>>} */
  const gaps = useQuery(project, project.has_coverage && "gaps", { ...narrowing(route), limit: 3 });
  const find = (/** @type {string} */ name) => summary.data?.levels.concat(summary.data.criteria).find((figure) => figure.name === name);
  const [lines, flows] = [percent(find("lines")), percent(find(route.level))];

  return html`<div class="page">
    <div class="heading">
      <div class="spacer">
        <h1>${project.name} ${narrowed(route)}</h1>
        <p class="lead">
          ${project.has_coverage && lines !== undefined && flows !== undefined
            ? html`The tests run <strong>${lines}% of the lines</strong> and take <strong>${flows}% of the flows</strong>. `
            : ""}
          ${explain(route.level)}
        </p>
      </div>
      <${RunButton} ...${view} />
    </div>
    ${caveats(view)}
    ${awaiting(
      summary,
      ({ levels, limited, unpredicted }) => html`
        <div class="stats levels">${levels.map((level) => levelCard(view, level))}</div>
        ${limited && html`<p class="notice warn">The analysis reached its budget, so flows are missing in ${some(limited)}.</p>`}
        ${unpredicted > 0 && html`<p class="notice warn">${counted(unpredicted, "flow")} happened that the analysis did not predict.</p>`}
      `,
      "Counting the flows…",
    )}
    ${!project.has_coverage && html`<section class="card">${noCoverage(view)}</section>`}
    ${!!gaps.data?.total &&
    html`<section class="card">
      <header>
        <h2>Test these next</h2>
        <span class="muted spacer">Both lines ran, but no value went from the first to the second.</span>
        <a href=${route.to("gaps", { module: route.get("module") })}>All ${counted(gaps.data.total, "gap")}</a>
      </header>
      ${gaps.data.items.map((group) => gapRow(route, group.gaps[0]))}
    </section>`}
    ${summary.data && html`<${Table} ...${view} />`}
    ${project.omitted && html`<p class="muted">Generated or excluded, and so not counted: ${some(project.omitted)}.</p>`}
  </div>`;
}

/** @param {View} view @param {Figure} level */
function levelCard({ project, route }, level) {
  const [title, meaning] = standardLevels[level.name] ?? ["Your level", explain(level.name)];
  return html`<a class="stat" href=${atLevel(route, level.name)} aria-current=${level.name === route.level ? "true" : undefined}>
    <span class="label">${title}<code class="muted">${level.name}</code></span>
    ${project.has_coverage
      ? html`<span class="value">${share(level)}</span>${meter(level)}<span class="fraction">${fraction(level)}</span>`
      : html`<span class="value">${level.required < 1e6 ? number(level.required) : level.required.toLocaleString("en", { notation: "compact" })}</span><span class="fraction">${level.required === 1 ? "flow" : "flows"}</span>`}
    <span class="note">${meaning}</span>
  </a>`;
}

/** @param {View} view */
function Table({ project, route }) {
  const limit = 50;
  const [module, offset, reverse] = [route.get("module"), Number(route.get("offset")), !!route.get("reverse")];
  const of = module ? "functions" : route.get("of") || "modules";
  const sort = route.get("sort") || route.level;
  /** @type {import("../api.js").Answer<Page<Figures>>} */
  const rows = useQuery(project, "figures", { ...narrowing(route), of, sort, reverse, offset, limit });
  const columns = [...new Set(["lines", ...Object.keys(standardLevels), route.level])];

  /** @param {string} key @param {string} title */
  const heading = (key, title = key) => html`<th class=${key === "name" ? "" : "num"} aria-sort=${key === sort ? (reverse ? "descending" : "ascending") : undefined}>
    <a href=${route.with({ sort: key, reverse: key === sort && !reverse, offset: 0 })} title=${standardLevels[key]?.[1]}>
      ${title}${key === sort && icon(reverse ? "up" : "down")}
    </a>
  </th>`;
  /** @param {Figures} row */
  const line = (row) => html`<tr>
    <td class="name">
      ${row.function
        ? html`<a href=${route.toCode({ site: row.function })}><code><span class="muted">${row.module}:</span>${localName(row.function)}</code></a>`
        : html`<a href=${route.with({ module: row.module, offset: 0 })}><code>${row.module}</code></a>
            <a class="where" href=${route.toCode({ file: row.file })} title=${row.file}>${row.file}</a>`}
    </td>
    ${columns.map((key) => {
      const count = row.counts[key];
      if (!project.has_coverage) return html`<td class="num">${number(count?.required ?? 0)}</td>`;
      return html`<td class="num ${key === route.level ? "chosen" : "muted"}">${key === route.level && meter(count)}${share(count)}</td>`;
    })}
    ${project.has_coverage &&
    html`<td class="num">
      ${row.gaps
        ? html`<a class="badge warn" href=${route.to("gaps", { module: row.module, function: row.function })}>${counted(row.gaps, "gap")}</a>`
        : html`<span class="muted">–</span>`}
    </td>`}
  </tr>`;

  return html`<section class="card">
    <header>
      <h2 class="spacer">${project.has_coverage ? "Coverage" : "Flows"} by ${of === "modules" ? "module" : "function"}</h2>
      ${segments("Rows", [
        ["Modules", route.with({ of: "", module: "", offset: 0 }), of === "modules"],
        ["Functions", route.with({ of: "functions", offset: 0 }), of === "functions"],
      ])}
    </header>
    ${awaiting(
      rows,
      (page) => html`<div class="scrolls"><table class="data figures">
          <thead><tr>${heading("name", "Name")}${columns.map((key) => heading(key))}${project.has_coverage && heading("gaps", "Gaps")}</tr></thead>
          <tbody>${page.items.map(line)}</tbody>
        </table></div>
        ${pager(page, offset, limit, (to) => go(route.with({ offset: to })))}`,
    )}
  </section>`;
}
