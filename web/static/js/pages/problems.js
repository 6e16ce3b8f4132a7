import { html } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { awaiting, empty, pager } from "../parts.js";
import { go } from "../route.js";

/** @param {import("../route.js").View} view */
export function Problems({ project, route }) {
  const [offset, limit] = [Number(route.get("offset")), 100];
  /** @type {import("../api.js").Answer<Page<Diagnostic>>} */
  const problems = useQuery(project, "diagnostics", { offset, limit });
  /** @param {Diagnostic} problem */
  const row = ({ file, line, column, severity, message }) => html`<a href=${route.toCode({ file, line })}>
    <span class="badge ${severity === "error" ? "bad" : "warn"}">${severity}</span>
    <span class="spacer">${message}</span><span class="where">${file}:${line}:${column}</span>
  </a>`;
  return html`<div class="page">
    <div>
      <h1>Problems</h1>
      <p class="lead">What the compiler of OTP ${project.otp} would refuse. A broken form costs only itself: the rest is still analyzed.</p>
    </div>
    <section class="card">
      ${awaiting(problems, (page) =>
        page.total
          ? html`<div class="rows">${page.items.map(row)}</div>${pager(page, offset, limit, (to) => go(route.with({ offset: to })))}`
          : empty("No problems in the source"),
      )}
    </section>
  </div>`;
}
