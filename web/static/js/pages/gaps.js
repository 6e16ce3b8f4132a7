import { html } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { icon } from "../icons.js";
import { awaiting, counted, empty, pager, quote, where } from "../parts.js";
import { go } from "../route.js";
import { caveats, narrowed, narrowing, needsUnit, noCoverage, units } from "./scope.js";

/** @param {import("../route.js").Route} route @param {Flow} gap */
export function gapRow(route, gap) {
  /** @param {string} role @param {PlaceRef} place */
  const end = (role, place) => html`<span class="role">${role}</span>${quote(place)}<span class="where">${place.function} · ${where(place)}</span>`;
  return html`<a class="gap" href=${route.toFlow(gap)}>
    <span class="ends">${end("bound", gap.from)}${end("used", gap.to)}</span>${icon("right")}
  </a>`;
}

/** @param {import("../route.js").View} view */
export function Gaps(view) {
  const { project, route } = view;
  const [offset, limit] = [Number(route.get("offset")), 25];
  /** @type {import("../api.js").Answer<Page<GapGroup>>} */
  const groups = useQuery(project, !needsUnit(view) && "gaps", { ...narrowing(route), function: route.get("function"), offset, limit });
  if (needsUnit(view)) return units(view);

  /** @param {GapGroup} group @param {number} i */
  const card = ({ gaps: [first, ...rest], total }, i) => html`<section class="card" key=${first.from.id + first.to.id}>
    <header>
      <span class="rank">${offset + i + 1}</span>
      <h2>
        <code>${first.from.text}</code> in ${first.from.function} never reaches <code>${first.to.text}</code>
        ${first.to.function === first.from.function ? ` on line ${first.to.line}` : ` in ${first.to.function}`}
      </h2>
    </header>
    ${gapRow(route, first)}
    ${total > 1 &&
    html`<details><summary>${counted(total - 1, "more flow")} that the same test is likely to take</summary>${rest.map((gap) => gapRow(route, gap))}</details>`}
  </section>`;

  return html`<div class="page">
    <div>
      <h1>Gaps ${narrowed(route)}</h1>
      <p class="lead">
        In each of these the tests ran both lines, yet the value bound on the first never got to the second. Line coverage calls them done. Open
        one to step along the route that a new test must take.
      </p>
    </div>
    ${caveats(view)}
    ${project.has_coverage
      ? awaiting(groups, (page) =>
          page.total
            ? html`<div class="stack">${page.items.map(card)}${pager(page, offset, limit, (to) => go(route.with({ offset: to })))}</div>`
            : html`<div class="card">${empty("No gaps at this level", "Wherever the tests ran both ends of a flow, they took it.")}</div>`,
        )
      : html`<div class="card">${noCoverage(view)}</div>`}
  </div>`;
}
