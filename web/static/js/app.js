// The frame around all pages.
import { html, render, useEffect, useRef, useState } from "../lib/preact.js";
import { refresh, usePolling } from "./api.js";
import { Explore } from "./explore/explore.js";
import { Help } from "./help.js";
import { icon } from "./icons.js";
import { useKeys } from "./keys.js";
import { LevelSwitch } from "./levels.js";
import { Criteria } from "./pages/criteria.js";
import { Gaps } from "./pages/gaps.js";
import { Overview } from "./pages/overview.js";
import { Problems } from "./pages/problems.js";
import { Projects } from "./pages/projects.js";
import { Runs } from "./pages/runs.js";
import { awaiting, empty, iconButton, submitting } from "./parts.js";
import { go, useRoute } from "./route.js";
import { Search } from "./search.js";
import { DropTarget } from "./upload.js";

const pages = [
  { name: "overview", title: "Overview", Body: Overview },
  { name: "gaps", title: "Gaps", Body: Gaps },
  { name: "code", title: "Code", Body: Explore },
  { name: "criteria", title: "Criteria", Body: Criteria },
  { name: "runs", title: "Runs", Body: Runs },
  { name: "problems", title: "Problems", Body: Problems },
];

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

function SignIn() {
  const enter = submitting(({ token }) => {
    localStorage.setItem("token", token.trim());
    refresh();
  });
  return html`<div class="page narrow">
    <form class="card" onSubmit=${enter}>
      <header><h2>This server needs its token</h2></header>
      <div class="content">
        <p class="muted">It is in the address that <code>erlflow serve</code> printed when it started.</p>
        <input name="token" type="password" aria-label="Token" placeholder="Token" autocomplete="off" autofocus required />
        <button class="primary">Continue</button>
      </div>
    </form>
  </div>`;
}

/** Follows a project, and keeps what it last knew while the server is away. @param {string | false} id */
function useProject(id) {
  /** @type {import("./api.js").Answer<Project>} */
  const answer = usePolling(id && `/projects/${id}`, 1000);
  const known = useRef(answer.data);
  if (answer.data || answer.error?.status === 404) known.current = answer.data;
  return { project: known.current?.id === id ? known.current : undefined, error: answer.error };
}

function App() {
  const route = useRoute();
  const listing = route.project === "projects";
  /** @type {import("./api.js").Answer<Page<ProjectEntry>>} */
  const all = usePolling(!route.project && "/projects", 5000, { limit: 5000 });
  const { project, error = all.error } = useProject(!listing && route.project);
  const [dialog, setDialog] = useState("");
  const page = pages.find(({ name }) => name === route.page) ?? pages[0];
  const close = () => setDialog("");

  useEffect(() => {
    if (all.data) go(`#/${all.data.items.find(({ home }) => home)?.id ?? "projects"}`, true);
  }, [all.data]);
  useEffect(() => {
    document.title = project ? `${page.title} · ${project.name} · erlflow` : "erlflow";
  }, [page, project?.name]);
  // A new page takes the focus, so that keys scroll it and Tab goes on from its top.
  useEffect(() => {
    const main = document.querySelector("main");
    if (!main?.contains(document.activeElement)) main?.focus();
  }, [route.page, route.project]);
  useKeys({
    "?": () => setDialog("help"),
    "/": project && (() => setDialog("search")),
    t: switchTheme,
    ...Object.fromEntries(pages.map(({ name }, i) => [i + 1, project && (() => go(route.to(name)))])),
  });

  const body = () => {
    if (error?.status === 401) return html`<${SignIn} />`;
    if (listing) return html`<${Projects} />`;
    if (project) return html`<${page.Body} key=${project.id} project=${project} route=${route} />`;
    if (error?.status === 404) return empty("There is no such project", html`It may have been deleted. <a href="#/projects">See all projects</a>.`);
    return html`<div class="page">${awaiting({ error, loading: true }, () => null, "Reading the project…")}</div>`;
  };
  return html`
    <header class="topbar">
      <a class="brand" href="#/projects"><img src="icon.svg" alt="" width="24" height="24" />erlflow</a>
      ${project &&
      html`<a class="button quiet switcher" href="#/projects" title="All projects, and uploads"><span>${project.name}</span>${icon("down")}</a>
        <nav class="tabs" aria-label="Pages">
          ${pages.map(
            ({ name, title }) => html`<a href=${route.to(name)} aria-current=${name === page.name ? "page" : undefined}>
              ${title}${name === "problems" && project.errors > 0 && html`<span class="badge bad">${project.errors}</span>`}
            </a>`,
          )}
        </nav>`}
      <span class="spacer"></span>
      ${project &&
      html`<${LevelSwitch} route=${route} />
        <button class="finder" onClick=${() => setDialog("search")}>${icon("search")}<span>Find a function</span><kbd>/</kbd></button>
        ${iconButton("upload", "Upload or paste code", () => go("#/projects"))}`}
      ${iconButton("theme", "Switch between light and dark", switchTheme)} ${iconButton("help", "Help and keys", () => setDialog("help"))}
    </header>
    ${project && error && error.status !== 401 && html`<p class="banner" role="alert">${error.message}</p>`}
    <main key=${route.page} tabindex="-1">${body()}</main>
    <${DropTarget} project=${project} />
    ${dialog === "help" && html`<${Help} close=${close} />`}
    ${dialog === "search" && project && html`<${Search} project=${project} route=${route} close=${close} />`}
  `;
}

render(html`<${App} />`, document.body);
