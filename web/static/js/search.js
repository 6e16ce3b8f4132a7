import { html, useState } from "../lib/preact.js";
import { useQuery } from "./api.js";
import { icon } from "./icons.js";
import { awaiting, Dialog, empty, valueOf, where } from "./parts.js";
import { go } from "./route.js";

/** @param {import("./route.js").View & {close: () => void}} props */
export function Search({ project, route, close }) {
  const [search, setSearch] = useState("");
  const [chosen, choose] = useState(0);
  /** @type {import("./api.js").Answer<Page<NamedFunction>>} */
  const found = useQuery(project, "functions", { search, limit: 12 });
  const items = found.data?.items ?? [];

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      choose((chosen + (event.key === "ArrowUp" ? items.length - 1 : 1)) % items.length || 0);
    } else if (event.key === "Enter" && items[chosen] && !found.loading) {
      go(route.toFunction(items[chosen]));
      close();
    }
  }
  /** @param {Event} event */
  function onInput(event) {
    setSearch(valueOf(event));
    choose(0);
  }
  return html`<${Dialog} title="Find a function" close=${close}>
    <header class="search">
      ${icon("search")}
      <input aria-label="Function" placeholder="module:function/arity, or any parts of it" autofocus onInput=${onInput} onKeyDown=${onKeyDown} />
    </header>
    ${awaiting(found, () =>
      items.length
        ? html`<div class="rows">
            ${items.map(
              (f, i) => html`<a href=${route.toFunction(f)} aria-current=${i === chosen ? "true" : undefined} onClick=${close}>
                <code class="spacer"><span class="muted">${f.module}:</span>${f.name}</code><span class="where">${where(f.extent)}</span>
              </a>`,
            )}
          </div>`
        : empty("No function matches"),
    )}
  <//>`;
}
