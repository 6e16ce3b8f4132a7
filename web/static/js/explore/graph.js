// The flow graph. The server draws it; this marks what is picked, and turns clicks and keys into addresses.
import { html, useLayoutEffect, useRef, useState } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { onKeys } from "../keys.js";
import { counted, empty, failure, iconButton, valueOf, Waiting } from "../parts.js";
import { functionOf, go, localName } from "../route.js";
import { nearest, Viewport } from "./viewport.js";

const edgeKinds = {
  call: "A call, and the return from it",
  throw: "From a throw to a catch that can take it",
  message: "From a send to a receive that can match it",
};

/** The most that the API reveals at once, less what a chain may need. */
const mostRevealed = 30;

/** @param {Element} element */
const idOf = (element) => element.getAttribute("data-id") ?? "";

/** @param {string} svg @param {string} name */
function download(svg, name) {
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: `${name.replace(/\W+/g, "-")}.svg` }).click();
  URL.revokeObjectURL(href);
}

/** Puts a numbered disc on a cell. @param {Element} cell @param {number} number */
function number(cell, number) {
  const rect = /** @type {SVGRectElement} */ (cell.querySelector("rect"));
  const y = rect.y.baseVal.value + rect.height.baseVal.value / 2;
  cell.insertAdjacentHTML("beforeend", `<g class="order"><circle cx="-1" cy="${y}" r="9"/><text x="-1" y="${y + 3.5}">${number}</text></g>`);
}

/**
 * @param {import("../route.js").View & {functions: string[], module?: string, focus?: PlaceRef, chain: PlaceRef[], steps?: Step[]}} props
 * functions are drawn open, or else the module's folded; chain is the part of the steps that must be in sight
 */
export function GraphPane({ project, route, functions, module, focus, chain, steps = [] }) {
  const reveal = [...new Set([...chain.map(({ node }) => node), ...route.all("reveal")])];
  /** @type {import("../api.js").Answer<Graph>} */
  const answer = useQuery(project, (functions.length > 0 || module) && "graph", {
    function: functions.slice(0, 32), module, reveal, hide: route.all("hide"), named: route.get("named"),
  });
  const graph = answer.data;
  const subject = module || functions[0];
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const sheet = useRef(/** @type {HTMLElement | null} */ (null));
  const viewport = useRef(/** @type {Viewport | null} */ (null));
  const last = useRef({ subject: "", functions, anchor: "" }); // of the picture that is shown
  const [search, setSearch] = useState("");
  const [cursor, setCursor] = useState(""); // the cell that keys act on: a fold or a folded function, which cannot be picked

  const cells = () => [...(sheet.current?.querySelectorAll(".cell") ?? [])];
  const cell = (/** @type {string | undefined} */ id) => cells().find((element) => idOf(element) === id);
  const current = () => cell(cursor) ?? cell(focus?.node);
  const matches = () => (search ? cells().filter((element) => element.firstChild?.textContent?.toLowerCase().includes(search.toLowerCase())) : []);
  const revealing = (/** @type {string} */ id) => route.with({ reveal: [...route.all("reveal"), id].slice(-mostRevealed) });

  useLayoutEffect(() => {
    if (!frame.current || !sheet.current) return;
    const view = (viewport.current ??= new Viewport(frame.current, sheet.current));
    const before = cell(last.current.anchor)?.getBoundingClientRect();
    // The server escapes all text. The page has the picture's styles already, in its own colours.
    sheet.current.innerHTML = graph?.svg.replace(/<style>[^<]*<\/style>/, "") ?? "";
    // What was used last stays where it is, so that the eye does not lose its place. A fold gives way to its first cell.
    const { anchor } = last.current;
    const after = last.current.subject === subject && (cell(anchor) ?? cell(anchor.replace(/\+$/, "")));
    if (before && after) view.pan(before.x - after.getBoundingClientRect().x, before.y - after.getBoundingClientRect().y);
    else view.start();
    const added = last.current.subject === subject ? cell(`${functions.find((id) => !last.current.functions.includes(id))}#1`) : undefined;
    const sought = added ?? (after ? undefined : (current() ?? cells()[0]));
    if (sought) view.reveal(sought);
    last.current = { subject: graph ? subject : "", functions, anchor: idOf(current() ?? cells()[0] ?? frame.current) };
  }, [graph?.svg]);

  useLayoutEffect(() => {
    setCursor("");
    const picked = cell(focus?.node);
    if (picked) viewport.current?.reveal(picked);
    const drawable = graph && !answer.loading && focus && functions.includes(focus.function);
    if (drawable && !picked && !reveal.includes(focus.node)) go(revealing(focus.node), true);
  }, [focus?.node, answer.loading]);

  useLayoutEffect(() => {
    const [found, picked] = [new Set(matches()), current()];
    sheet.current?.querySelectorAll(".order").forEach((disc) => disc.remove());
    for (const element of cells()) {
      const here = (/** @type {Step} */ { at }) => at.node === idOf(element);
      const index = element === picked && steps.some(here) ? steps.findIndex(({ at }) => at === focus) : steps.findIndex(here);
      element.classList.toggle("picked", element === picked);
      element.classList.toggle("related", index >= 0);
      element.classList.toggle("found", found.has(element));
      if (index >= 0) number(element, index + 1);
    }
    for (const element of sheet.current?.querySelectorAll(".edge") ?? []) {
      const edge = graph?.edges[Number(element.getAttribute("data-edge"))];
      element.classList.toggle("near", !!picked && [edge?.from, edge?.to].includes(idOf(picked)));
    }
  });

  /** Unfolds a fold, opens a folded function, or picks a node. @param {Element} element @param {boolean} [byKey] */
  function use(element, byKey = false) {
    const id = idOf(element);
    if (!element.closest(".node.function")) last.current.anchor = id;
    if (id.endsWith("+")) go(revealing(id));
    else if (!element.matches(".folded")) go(route.toEntity(id, functions), byKey);
    else go(module ? route.toCode({ site: functionOf(id) }) : route.toggling("open", functionOf(id)));
  }
  /** Goes to the far end of an edge. @param {GraphEdge} [edge] */
  function follow(edge) {
    const inward = edge && (edge.to === focus?.node || (!module && !functions.includes(functionOf(edge.from))));
    const far = inward ? edge.source : edge?.target;
    if (far) go(route.toEntity(far, functions));
  }
  /** @param {MouseEvent} event */
  function onClick({ target }) {
    const part = /** @type {Element} */ (target).closest(".cell, .edge");
    if (part?.matches(".cell")) use(part);
    else if (part) follow(graph?.edges[Number(part.getAttribute("data-edge"))]);
  }
  /** @param {Element | undefined} element */
  function point(element) {
    if (!element) return;
    setCursor(idOf(element));
    viewport.current?.reveal(element);
    if (!element.matches(".folded")) use(element, true);
  }
  const move = (/** @type {number} */ dx, /** @type {number} */ dy) => () => {
    const from = current();
    point(from ? nearest(from, cells(), dx, dy) : cells()[0]);
  };
  const pan = (/** @type {number} */ dx, /** @type {number} */ dy) => () => viewport.current?.pan(-80 * dx, -80 * dy);
  const [zoomIn, zoomOut, fit] = [() => viewport.current?.scale(1.25), () => viewport.current?.scale(0.8), () => viewport.current?.fit()];
  const keys = onKeys({
    ArrowLeft: move(-1, 0), ArrowRight: move(1, 0), ArrowUp: move(0, -1), ArrowDown: move(0, 1),
    ShiftArrowLeft: pan(-1, 0), ShiftArrowRight: pan(1, 0), ShiftArrowUp: pan(0, -1), ShiftArrowDown: pan(0, 1),
    "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit,
    Enter() {
      const element = current();
      if (element?.matches(".folded")) use(element);
      else if (element) follow(graph?.edges.find(({ from, target }) => target && from === idOf(element)));
    },
  });
  /** @param {KeyboardEvent} event */
  function nextMatch({ key }) {
    const found = matches();
    if (key === "Enter") point(found[(found.findIndex((element) => element === current()) + 1) % found.length]);
  }

  const { functions: lessFunctions = 0, edges: lessEdges = 0 } = graph?.omitted ?? {};
  const omitted = [lessFunctions && counted(lessFunctions, "function"), lessEdges && counted(lessEdges, "edge")].filter(Boolean).join(" and ");
  return html`<section class="pane graph" aria-label="Flow graph">
    <header>
      ${iconButton("back", "Come back", () => history.back())}
      <code class="clipped">${subject}</code>
      <span class="spacer actions clipped">
        ${route.all("open").map((id) => html`<a class="badge accent" href=${closing(route, id)} title="Fold ${id}">${localName(id)} ×</a>`)}
      </span>
      <input type="search" aria-label="Search the graph" placeholder="Search the graph" onInput=${(/** @type {Event} */ e) => setSearch(valueOf(e))} onKeyDown=${nextMatch} />
      ${iconButton("link", "Copy a link to this view", () => navigator.clipboard?.writeText(location.href))}
      ${iconButton("download", "Download as SVG", () => graph && download(graph.svg, subject), !graph)}
    </header>
    <div class="stage" aria-busy=${answer.loading}>
      <div class="canvas" ref=${frame} tabindex="0" role="group" aria-label="Graph. The arrow keys move between nodes." onClick=${onClick} onKeyDown=${keys}>
        <div class="sheet" ref=${sheet}></div>
      </div>
      <div class="overlay">
        ${failure(answer.error)} ${answer.loading && html`<${Waiting} what="Drawing…" />`}
        ${!answer.loading && !answer.error && !graph?.nodes.length && empty("Nothing to draw", "This file has no functions, or only broken ones.")}
        ${omitted && html`<p class="badge">${omitted} not drawn</p>`}
      </div>
      <div class="tools legend" role="group" aria-label="Kinds of edge">
        ${Object.entries(edgeKinds).map(
          ([kind, meaning]) => html`<button class="quiet small ${kind}" title=${meaning} aria-pressed=${!route.all("hide").includes(kind)} onClick=${() => go(route.toggling("hide", kind), true)}>
            <svg class="flowgraph" width="24" height="8" aria-hidden="true"><g class="edge ${kind}"><path d="M1 4h22" /></g></svg>${kind}
          </button>`,
        )}
      </div>
      <div class="tools zoom">${iconButton("minus", "Zoom out", zoomOut)}${iconButton("plus", "Zoom in", zoomIn)}${iconButton("fit", "Fit", fit)}</div>
    </div>
  </section>`;
}

/** The address of the view with a function folded again. @param {import("../route.js").Route} route @param {string} id */
function closing(route, id) {
  const open = route.all("open").filter((other) => other !== id);
  return route.with(functionOf(route.get("site")) === id ? { open, site: route.get("fn"), fn: "" } : { open });
}
