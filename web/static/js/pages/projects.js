import { html } from "../../lib/preact.js";
import { request, useAction, usePolling } from "../api.js";
import { icon } from "../icons.js";
import { awaiting, empty, failure, iconButton, submitting } from "../parts.js";
import { offer, pastedFile, send } from "../upload.js";

export function Projects() {
  /** @type {import("../api.js").Answer<Page<ProjectEntry>>} */
  const projects = usePolling("/projects", 5000, { limit: 5000 });
  const pasting = useAction();
  const deleting = useAction();

  const paste = submitting(({ text }) =>
    pasting.run(async (signal) => {
      const files = pastedFile(text);
      if (!files) throw new Error("The text needs a -module attribute.");
      await send({ files }, signal);
    }),
  );
  /** @param {ProjectEntry} project */
  const remove = (project) => confirm(`Delete ${project.name} with its runs?`) && deleting.run(() => request("DELETE", `/projects/${project.id}`));
  /** @param {ProjectEntry} project */
  const row = (project) => html`<tr key=${project.id}>
    <td><a href="#/${project.id}/overview"><strong>${project.name}</strong></a></td>
    <td><span class="badge">${project.on_disk ? "on disk" : "uploaded"}</span></td>
    <td class="muted">${new Date(project.created).toLocaleString()}</td>
    <td class="num">${!project.on_disk && iconButton("trash", `Delete ${project.name}`, () => remove(project))}</td>
  </tr>`;

  return html`<div class="page">
    <div>
      <h1>Projects</h1>
      <p class="lead">Uploaded code stays on this server. It runs only in the embedded interpreter, which has no files and no network.</p>
    </div>
    <div class="columns">
      <section class="dropzone">
        ${icon("upload")}
        <strong>Drop .erl and .hrl files, a folder or an archive</strong>
        <div class="actions">
          <label class="button">Choose files<input type="file" multiple onChange=${offer} /></label>
          <label class="button">Choose a folder<input type="file" webkitdirectory=${true} onChange=${offer} /></label>
        </div>
      </section>
      <form class="card" onSubmit=${paste}>
        <div class="content">
          <textarea name="text" rows="6" aria-label="A module" placeholder="-module(example).   % or paste a module here" spellcheck=${false} required></textarea>
          ${failure(pasting.error)}
          <div class="actions"><button class="primary" disabled=${pasting.busy}>Draw its graph</button></div>
        </div>
      </form>
    </div>
    ${failure(deleting.error)}
    <section class="card">
      <header><h2>On this server</h2></header>
      ${awaiting({ ...projects, loading: false }, ({ items }) =>
        items.length ? html`<table class="data"><tbody>${items.map(row)}</tbody></table>` : empty("No projects yet"),
      )}
    </section>
  </div>`;
}
