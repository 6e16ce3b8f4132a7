// A file with its coverage and diagnostics, or one function in the named-definition form.
import { html, useMemo, useRef } from "../../lib/preact.js";
import { request, useQuery } from "../api.js";
import { icon } from "../icons.js";
import { useKeys } from "../keys.js";
import { awaiting, counted, empty, fraction, segments } from "../parts.js";
import { go } from "../route.js";
import { Editor } from "./editor.js";
import { Listing } from "./listing.js";

/** @typedef {import("../route.js").View & {path: string, file?: ProjectFile, functions: NamedFunction[], focus?: PlaceRef, related: PlaceRef[]}} Props */

/** @param {Props} props */
export function SourcePane(props) {
  const { project, route, path, file, focus } = props;
  const isBeam = !!file?.path.endsWith(".beam");
  const named = !!route.get("named") || isBeam;
  /** @type {import("../api.js").Answer<Source>} */
  const source = useQuery(project, !isBeam && "source", { file: path });
  const shown = source.data?.path === path ? source.data : undefined;
  const edit = shown?.editable ? () => go(route.toCode({ file: path, edit: true, line: focus?.line ?? route.get("line") })) : undefined;
  useKeys({ e: edit });

  if (route.get("edit") && shown?.editable) return html`<${Editor} key=${path} project=${project} route=${route} source=${shown} />`;
  const body = () => {
    if (!named) return awaiting({ ...source, data: shown, loading: false }, (data) => html`<${Written} key=${path} ...${props} source=${data} />`, "Loading…");
    if (focus) return html`<${Form} ...${props} focus=${focus} />`;
    return empty("Pick a function", "The named-definition form gives every expression a variable, and every function one clause.");
  };
  return html`<section class="pane source" aria-label="Source">
    <header>
      <code class="spacer clipped" title=${path}>${path.split("/").slice(-3).join("/")}</code>
      ${isBeam
        ? html`<span class="badge" title="This module is read from its beam, so it is shown in the named form.">no source</span>`
        : segments("Form", [
            ["Source", route.with({ named: false }), !named],
            ["Named form", route.with({ named: true }), named],
          ])}
      ${edit && html`<button class="quiet" onClick=${edit}>${icon("edit")}Edit</button>`}
    </header>
    ${body()}
  </section>`;
}

/** @param {LineCoverage} line @returns {import("./listing.js").LineMark} */
function markOf({ executable, hits, flows }) {
  const lacking = flows.required - flows.covered - (flows.infeasible ?? 0);
  const title = [executable && `Ran ${counted(hits, "time")}`, flows.required && `Flows to this line: ${fraction(flows)}`].filter(Boolean).join(". ");
  return { state: executable && !hits ? "missed" : lacking ? "partial" : executable ? "covered" : "", title };
}

/** @param {Props & {source: Source}} props */
function Written({ project, route, path, file, functions, focus, related, source }) {
  const measured = project.has_coverage && file?.unit && file.path === path;
  /** @type {import("../api.js").Answer<Page<LineCoverage>>} */
  const lines = useQuery(project, measured && "lines", { module: file?.module, level: route.level, limit: 100_000 });
  /** @type {import("../api.js").Answer<Page<Diagnostic>>} */
  const diagnostics = useQuery(project, project.errors + project.warnings > 0 && "diagnostics", { file: path, limit: 1000 });
  const marks = useMemo(() => new Map(lines.data?.items.map((line) => [line.line, markOf(line)])), [lines.data]);
  const latest = useRef(0);

  /** @param {number} line @param {number} column @param {boolean} byKey */
  async function pick(line, column, byKey) {
    const inside = (/** @type {Extent} */ e) =>
      e.file === path && (e.line < line || (e.line === line && e.column <= column)) && (line < e.end_line || (line === e.end_line && column < e.end_column));
    if (!functions.some(({ extent, broken }) => !broken && inside(extent))) return;
    const asked = ++latest.current;
    /** @type {Entity | undefined} */
    const entity = await request("GET", `/projects/${project.id}/site`, { params: { file: path, line, column } }).catch(() => undefined); // it may have just been edited away
    if (entity && asked === latest.current) go(route.toEntity(entity.id), byKey);
  }
  const line = Number(route.get("line"));
  const here = (/** @type {Extent} */ extent) => extent.file === path;
  return html`<${Listing}
    lines=${source.lines}
    marks=${marks}
    diagnostics=${diagnostics.data?.items}
    focus=${focus ?? (line ? { file: path, line, column: 1, end_line: line, end_column: 1 } : undefined)}
    related=${related.filter(here)}
    pick=${pick}
  />`;
}

/** @param {Props & {focus: PlaceRef}} props */
function Form({ project, route, focus }) {
  /** @type {import("../api.js").Answer<Source>} */
  const form = useQuery(project, "form", { function: focus.function });
  return awaiting(form, ({ lines }) => {
    const line = lines.findIndex(({ site }) => site === focus.node) + 1;
    /** @param {number} line @param {number} _ @param {boolean} byKey */
    const pick = (line, _, byKey) => lines[line - 1].site && go(route.toEntity(lines[line - 1].site ?? ""), byKey);
    return html`<${Listing} lines=${lines} focus=${line ? { line, column: 1, end_line: line, end_column: 1 } : undefined} pick=${pick} />`;
  });
}
