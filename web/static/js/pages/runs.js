import { html, useEffect, useState } from "../../lib/preact.js";
import { refresh, request, useAction, usePolling, useQuery } from "../api.js";
import { icon } from "../icons.js";
import { awaiting, counted, empty, failure, fraction, iconButton, meter, share, submitting } from "../parts.js";
import { go } from "../route.js";
import { narrowing, needsUnit } from "./scope.js";

/** @typedef {import("../route.js").View} View */

const tones = { waiting: "", running: "accent", passed: "good", failed: "bad", cancelled: "warn", skipped: "" };

/** @param {string} state */
const badge = (state) => html`<span class="badge ${tones[/** @type {keyof typeof tones} */ (state)]}">${state}</span>`;

/** @param {Run} run */
const isLive = (run) => run.state === "waiting" || run.state === "running";

/** @param {Run} run */
const title = ({ request }) => [...(request.calls ?? []), ...(request.eunit ? ["EUnit"] : [])].join(", ");

/** @param {View} view */
function useStart({ project, route }) {
  const action = useAction();
  /** @param {object} body */
  const start = (body) =>
    action.run(async () => go(route.to("runs", { run: (await request("POST", `/projects/${project.id}/runs`, { body })).id })));
  return { ...action, start };
}

/** @param {View} view */
export function RunButton(view) {
  const { start, busy, error } = useStart(view);
  return html`${failure(error)}<button class="primary" disabled=${busy} onClick=${() => start({ eunit: true })}>${icon("play")}Run EUnit</button>`;
}

/** @param {View} view */
export function Runs(view) {
  const { project, route } = view;
  /** @type {import("../api.js").Answer<Page<Run>>} */
  const runs = usePolling(`/projects/${project.id}/runs`, 1000, { limit: 1000 });
  const { start, busy, error } = useStart(view);
  const deleting = useAction();
  const [deleted, setDeleted] = useState("");
  const items = runs.data?.items.filter(({ id }) => id !== deleted) ?? [];
  const chosen = (route.get("run") !== deleted && route.get("run")) || items[0]?.id;
  const listed = items.find(({ id }) => id === chosen);

  function remove() {
    setDeleted(chosen);
    go(route.with({ run: "" }), true);
    deleting.run(() => request("DELETE", `/projects/${project.id}/runs/${chosen}`));
  }

  const submit = (/** @type {SubmitEvent} */ event) =>
    submitting(({ call, criteria }) => {
      const what = event.submitter?.id === "eunit" ? { eunit: true } : { calls: [call] };
      start({ ...what, criteria: criteria ? ["all"] : [] });
    })(event);
  /** @param {Run} run */
  const row = (run) => html`<a key=${run.id} href=${route.with({ run: run.id })} aria-current=${run.id === chosen ? "true" : undefined}>
    ${badge(run.state)}<code class="spacer clipped">${title(run)}</code><span class="where">${new Date(run.started).toLocaleTimeString()}</span>
  </a>`;

  return html`<div class="page">
    <div>
      <h1>Runs</h1>
      <p class="lead">Calls and tests run in the embedded interpreter, with no files, ports or network. What each covers is added to the project's coverage.</p>
    </div>
    <form class="card" onSubmit=${submit}>
      <div class="content">
        <div class="actions">
          <input class="spacer code" name="call" aria-label="A call" placeholder="module:function(Arguments)" autocomplete="off" spellcheck=${false} required />
          <button class="primary" disabled=${busy}>${icon("play")}Run the call</button>
          <button id="eunit" formnovalidate disabled=${busy}>Run EUnit</button>
        </div>
        <label class="muted"><input type="checkbox" name="criteria" /> Also record paths, whole chains and processes, which takes longer</label>
        ${failure(error ?? deleting.error)}
      </div>
    </form>
    ${!needsUnit(view) && html`<${Progress} ...${view} />`}
    <div class="columns runs">
      <section class="card">
        <header><h2>History</h2></header>
        ${awaiting({ ...runs, loading: false }, () => (items.length ? html`<div class="rows">${items.map(row)}</div>` : empty("No runs yet")), "Loading…")}
      </section>
      ${chosen && html`<${Report} key=${chosen} ...${view} id=${chosen} live=${!listed || isLive(listed)} remove=${remove} />`}
    </div>
  </div>`;
}

/** The figures that a run changes. @param {View} view */
function Progress({ project, route }) {
  /** @type {import("../api.js").Answer<Summary>} */
  const { data } = useQuery(project, "summary", narrowing(route));
  /** @type {import("../api.js").Answer<Page<GapGroup>>} */
  const gaps = useQuery(project, "gaps", { ...narrowing(route), limit: 1 });
  /** @param {string} label @param {Figure} [figure] */
  const stat = (label, figure) => html`<div class="stat">
    <span class="label">${label}<span class="fraction">${fraction(figure)}</span></span><span class="value">${share(figure)}</span>${meter(figure)}
  </div>`;
  return (
    data &&
    html`<div class="stats">
      ${stat("Lines", data.criteria[0])} ${stat(`Flows at ${route.level}`, data.levels.find(({ name }) => name === route.level))}
      <a class="stat" href=${route.to("gaps")}><span class="label">Gaps</span><span class="value">${gaps.data?.total}</span></a>
    </div>`
  );
}

/** @param {View & {id: string, live: boolean, remove: () => void}} props */
function Report({ project, id, live, remove }) {
  const path = `/projects/${project.id}/runs/${id}`;
  const action = useAction();
  /** @type {import("../api.js").Answer<Run>} */
  const answer = usePolling(path, live ? 250 : 3_600_000);
  useEffect(() => void (answer.data && !isLive(answer.data) && refresh()), [answer.data?.state]);

  return html`<section class="card report">
    ${awaiting({ ...answer, loading: false }, (run) => html`
      <header>
        ${isLive(run) && html`<span class="spinner"></span>`}${badge(run.state)}
        <span class="spacer" role="status">
          ${counted(run.finished, "test")} done${run.failures ? `, ${run.failures} failed` : ""} <span class="muted">in ${run.seconds.toFixed(2)} s</span>
        </span>
        ${isLive(run)
          ? html`<button onClick=${() => action.run(() => request("POST", `${path}/cancel`))}>Cancel</button>`
          : iconButton("trash", "Delete this run and its coverage", remove)}
      </header>
      ${failure(action.error)} ${run.problem && html`<p class="notice bad">${run.problem}</p>`}
      ${run.results?.map(
        (test) => html`<div class="result">
          ${badge(test.outcome)}<code>${test.name}</code>${(test.message || test.value) && html`<pre>${test.message || test.value}</pre>`}
        </div>`,
      )}
      ${run.output && html`<div class="content"><h3>Output</h3><pre class="output">${run.output}</pre></div>`}
    `, "Loading…")}
  </section>`;
}
