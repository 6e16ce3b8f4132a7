import { html } from "../../lib/preact.js";
import { useQuery } from "../api.js";
import { awaiting, empty, meter, number, pager, segments, share } from "../parts.js";
import { go } from "../route.js";

/** @typedef {{name: string, seconds: number, added: number, total: number}} PickedTest */

/**
 * The tests by what each adds, to the route's criterion or else to everything.
 * @param {import("../route.js").View} view
 */
export function TestSet({ project, route }) {
  const [ranked, offset, limit] = [!!route.get("ranked"), Number(route.get("from_test")), 20];
  const params = { unit: route.get("unit"), by: route.get("criterion"), minimize: !ranked, offset, limit };
  /** @type {import("../api.js").Answer<Page<PickedTest> & {met: number, unowned: number}>} */
  const tests = useQuery(project, "tests", params);
  /** @param {PickedTest} test @param {Count} sofar */
  const row = (test, sofar) => html`<tr>
    <td class="name"><code>${test.name}</code></td>
    <td class="num muted">${(test.seconds * 1000).toFixed(1)} ms</td>
    <td class="num">+${number(test.added)}</td>
    <td class="num">${meter(sofar)}${share(sofar)}</td>
  </tr>`;
  return html`<section class="card">
    <header>
      <h2>Tests</h2>
      <span class="muted spacer">What each adds to those before it, of all that the tests cover.</span>
      ${segments("Which tests", [
        ["Minimized", route.with({ ranked: false, from_test: 0 }), !ranked],
        ["Ranked", route.with({ ranked: true, from_test: 0 }), ranked],
      ])}
    </header>
    ${awaiting(tests, (page) =>
      page.total
        ? html`<table class="data picks"><tbody>${page.items.map((test) => row(test, { required: page.met, covered: test.total }))}</tbody></table>
            ${page.unowned > 0 && html`<p class="notice warn">${number(page.unowned)} more were met only outside any test, and fewer tests may lose them.</p>`}
            ${pager(page, offset, limit, (to) => go(route.with({ from_test: to })))}`
        : empty("No test covers anything"),
    )}
  </section>`;
}
