import { html, useEffect, useRef, useState } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { icon } from "../icons.js";
import { meter, valueOf } from "../parts.js";

/**
 * The project's files, with the functions of the one that is open.
 * @param {import("../route.js").View & {files: ProjectFile[], file?: ProjectFile, functions: import("../api.js").Answer<Page<NamedFunction>>, current?: string}} props
 */
export function Outline({ project, route, files, file, functions, current }) {
  const [filter, setFilter] = useState("");
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  /** @type {import("../api.js").Answer<Page<Figures>>} */
  const figures = useQuery(project, project.has_coverage && file?.unit && "figures", { of: "functions", module: file?.module, level: route.level, limit: 5000 });
  const counts = new Map(figures.data?.items.map((row) => [row.function, row.counts[route.level]]));
  useEffect(() => {
    const link = [...(list.current?.querySelectorAll("[aria-current]") ?? [])].pop();
    const [box, view] = [link?.getBoundingClientRect(), list.current?.getBoundingClientRect()];
    if (box && view && (box.top < view.top || box.bottom > view.bottom)) list.current?.scrollBy(0, box.top - view.top - view.height / 3);
  }, [current, file?.path, functions.loading]);

  const matches = (/** @type {string} */ text) => text.toLowerCase().includes(filter.toLowerCase());
  const folders = new Map();
  for (const f of files.filter((f) => f === file || matches(f.path))) {
    const folder = project.units.length > 1 && f.unit ? f.unit : (f.path.split("/").at(-2) ?? "");
    folders.set(folder, folders.get(folder) ?? []).get(folder).push(f);
  }
  /** @param {NamedFunction} f */
  const functionLink = (f) => html`<a key=${f.id} class="function ${f.exported ? "" : "muted"}" href=${route.toFunction(f)} aria-current=${f.id === current ? "true" : undefined}>
    <span class="spacer clipped">${f.name}</span>${counts.get(f.id) && meter(counts.get(f.id))}
  </a>`;
  /** @param {ProjectFile} f */
  const fileLink = (f) => html`<a key=${f.path} class="file" href=${route.toCode({ file: f.path })} title=${f.path} aria-current=${f === file ? "location" : undefined}>
      ${f.module ? icon(f === file ? "down" : "right") : html`<span class="icon"></span>`}
      <span class="spacer clipped">${f.path.split("/").pop()}</span>${f.omitted && html`<span class="badge">${f.omitted}</span>`}
    </a>
    ${f === file && functions.data?.items.filter(({ module, id }) => module === f.module && matches(id)).map(functionLink)}`;

  return html`<nav class="pane outline" aria-label="Files and functions">
    <header><input type="search" aria-label="Filter the files" placeholder="Filter" onInput=${(/** @type {Event} */ event) => setFilter(valueOf(event))} /></header>
    <div class="scrolls" ref=${list}>
      ${[...folders].map(([folder, members]) => html`${folder && html`<h3>${folder}</h3>`}${members.map(fileLink)}`)}
    </div>
  </nav>`;
}
