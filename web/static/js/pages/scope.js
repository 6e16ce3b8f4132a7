// What the pages of figures share: which code they are about, and what to know before trusting them.
import { html } from "../../lib/preact.js";
import { icon } from "../icons.js";
import { counted, empty, number, some } from "../parts.js";

/** The source, in bytes, past which a project's applications are analyzed one at a time. */
const large = 4 << 20;

/** Whether finding all of an application's flows may take seconds, and no figure needs them. @param {Project} project */
export const isSlow = (project) => !project.has_coverage && project.units.some(({ bytes }) => bytes > large / 10);

/** The parameters that narrow a question as the address does. @param {import("../route.js").Route} route */
export const narrowing = (route) => ({ level: route.level, unit: route.get("unit"), module: route.get("module") });

/** Whether an application must be chosen before there are figures. @param {import("../route.js").View} view */
export function needsUnit({ project, route }) {
  const many = project.units.length > 1 && project.units.reduce((sum, unit) => sum + unit.bytes, 0) > large;
  return !route.get("unit") && !route.get("module") && (many || isSlow(project));
}

/** @param {import("../route.js").View} view */
export function units({ project, route }) {
  return html`<div class="page">
    <div class="heading">
      <div class="spacer">
        <h1>${project.name}</h1>
        <p class="lead">
          ${counted(project.modules, "module")} in ${counted(project.units.length, "application")}. The code and its graphs are ready. Counting all
          the flows of a large application takes a while, so choose the one that you want counted.
        </p>
      </div>
      <a class="button primary" href=${route.to("code")}>Browse the code</a>
    </div>
    <div class="stats">
      ${project.units.map(
        ({ name, modules, bytes }) => html`<a class="stat" href=${route.with({ unit: name })}>
          <span class="label">${name}</span><span class="note">${counted(modules, "module")} · ${number(Math.ceil(bytes / 1024))} KiB</span>
        </a>`,
      )}
    </div>
  </div>`;
}

/** Names what a page is narrowed to, each with a way out. @param {import("../route.js").Route} route */
export function narrowed(route) {
  return ["unit", "module", "function"].map(
    (name) =>
      route.get(name) &&
      html`<a class="badge accent" href=${route.with({ [name]: "", offset: 0 })} title="Show more than this">${route.get(name)}${icon("cross")}</a>`,
  );
}

/** @param {import("../route.js").View} view */
export function caveats({ project, route }) {
  const stale = (project.stale ?? []).filter(({ partial }) => !partial).map(({ module }) => module);
  return html`
    ${project.errors > 0 &&
    html`<p class="notice bad">The source has <a href=${route.to("problems")}>${counted(project.errors, "error")}</a>. What is broken is left out.</p>`}
    ${stale.length > 0 &&
    html`<p class="notice warn">
      Changed since the tests ran, and so without coverage: ${some(stale)}. <a href=${route.to("runs")}>Run the tests again</a>.
    </p>`}
    ${project.notices?.map((notice) => html`<p class="notice warn">Coverage may be missing: ${notice}</p>`)}
  `;
}

/** @param {import("../route.js").View} view */
export function noCoverage({ project, route }) {
  const onDisk = project.on_disk && html`, or run <code>erlflow cover -- rebar3 eunit</code> in the project: this page will follow`;
  return empty("No tests have run yet", html`<a href=${route.to("runs")}>Run EUnit or a call here</a>${onDisk}.`);
}
