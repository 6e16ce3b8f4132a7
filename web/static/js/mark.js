import { html, useState } from "../lib/preact.js";
import { request, useAction } from "./api.js";
import { icon } from "./icons.js";
import { Dialog, failure, submitting } from "./parts.js";

/** Asks why no test can meet a requirement, and marks it. @param {{project: Project, criterion: string, entities: PlaceRef[]}} props */
export function MarkButton({ project, criterion, entities }) {
  const [asking, setAsking] = useState(false);
  const action = useAction();
  const close = () => setAsking(false);
  const save = submitting(({ reason }) => {
    const body = { criterion, reason, sites: entities.map(({ id }) => id) };
    action.run(() => request("POST", `/projects/${project.id}/marks`, { body }).then(close));
  });
  return html`<button class="quiet small" onClick=${() => setAsking(true)}>${icon("barred")}Mark infeasible</button>
    ${asking &&
    html`<${Dialog} title="Mark as infeasible" close=${close}>
      <header><h2>Why can no test meet this?</h2></header>
      <form class="content" onSubmit=${save}>
        <p class="muted">The mark goes in the project's <code>erlflow.infeasible</code>, and the requirement stops counting against the tests.</p>
        <input name="reason" aria-label="Reason" placeholder="The reason" autocomplete="off" maxlength="1000" autofocus required />
        ${failure(action.error)}
        <div class="actions"><button class="primary" disabled=${action.busy}>Mark</button><button type="button" onClick=${close}>Cancel</button></div>
      </form>
    <//>`}`;
}
