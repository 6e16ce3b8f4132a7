// The source and the graph side by side. Both show the focus: the entity that is picked, or the current step of a flow.
import { html } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { useKeys } from "../keys.js";
import { awaiting } from "../parts.js";
import { functionOf, go } from "../route.js";
import { FlowPanel, useFlow } from "./flow.js";
import { GraphPane } from "./graph.js";
import { Inspector } from "./inspector.js";
import { Outline } from "./outline.js";
import { SourcePane } from "./source.js";
import { Splitter } from "./splitter.js";

/** How many steps of a chain are drawn at a time. */
const stretch = 30;

/** @param {import("../route.js").View} view */
export function Explore(view) {
  /** @type {import("../api.js").Answer<Page<ProjectFile>>} */
  const files = useQuery(view.project, "files", { limit: 5000 });
  return files.data ? html`<${Panes} ...${view} files=${files.data.items} />` : awaiting(files, () => null, "Loading…");
}

/** @param {import("../route.js").View & {files: ProjectFile[]}} props */
function Panes({ project, route, files }) {
  const view = { project, route };
  const flow = useFlow(view);
  const picked = flow ? "" : route.get("site");
  /** @type {import("../api.js").Answer<Entity>} */
  const entity = useQuery(project, picked && "site", { id: picked });
  const focus = flow ? flow.steps[flow.index]?.at : entity.data;
  const settled = !!focus || !(flow ? flow.answer.loading : entity.loading);

  const home = files.find(({ unit }) => unit && (!route.get("unit") || unit === route.get("unit"))) ?? files[0];
  // An entity may lie in a header, or be gone after an edit, and still name its module.
  const owner = files.find(({ module }) => (focus?.function || picked || route.get("from")).startsWith(`${module}:`));
  const path = focus?.file ?? (settled ? route.get("file") || (owner ?? home)?.path : undefined);
  const file = files.find((f) => f.path === path && (f.module || !owner)) ?? owner;
  /** @type {import("../api.js").Answer<Page<NamedFunction>>} */
  const functions = useQuery(project, file?.module && "functions", { module: file?.module, limit: 5000 });

  const first = flow ? flow.index - (flow.index % stretch) : 0;
  const near = flow?.steps.slice(first, first + stretch).map(({ at }) => at) ?? [];
  const roots = flow ? near.map((place) => place.function) : [route.get("fn") || (entity.error ? "" : functionOf(picked))];
  const drawn = [...new Set([...roots, ...route.all("open")])].filter(Boolean);
  const related = flow ? flow.steps.map(({ at }) => at) : entity.data?.var ? entity.data.variables : [];

  const pane = (/** @type {string} */ name) => () => /** @type {HTMLElement | null} */ (document.querySelector(name))?.focus();
  useKeys({
    n: () => go(route.with({ named: !route.get("named") }), true),
    c: pane(".listing"),
    g: pane(".canvas"),
    Backspace: () => history.back(),
  });

  return html`<div class="explore">
    <${Outline} ...${view} files=${files} file=${file} functions=${functions} current=${focus?.function} />
    <div class="middle">
      ${path ? html`<${SourcePane} ...${view} path=${path} file=${file} functions=${functions.data?.items ?? []} focus=${focus} related=${related} />` : html`<div class="pane"></div>`}
      <${Splitter} name="upper" label="Height of the source" />
      <section class="pane inspector" aria-label="Details">
        ${flow ? html`<${FlowPanel} ...${view} flow=${flow} />` : html`<${Inspector} ...${view} entity=${picked && entity} />`}
      </section>
    </div>
    <${Splitter} name="left" label="Width of the source" across />
    <${GraphPane} ...${view} functions=${drawn} module=${!drawn.length && file?.module} focus=${focus} chain=${near} steps=${flow?.steps} />
  </div>`;
}
