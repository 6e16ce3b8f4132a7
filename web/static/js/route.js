// All the state of a view is in the address, as #/PROJECT/PAGE?PARAMETERS.
import { useEffect, useState } from "../lib/preact.js";
import { encode } from "./api.js";

export const defaultLevel = "asrfm";

export class Route {
  constructor() {
    const [path, ...query] = location.hash.slice(2).split("?");
    this.project = path.split("/")[0];
    this.page = path.split("/")[1] || "overview";
    this.params = new URLSearchParams(query.join("?"));
    this.level = this.get("level") || defaultLevel;
  }

  /** @param {string} name */
  get(name) {
    return this.params.get(name) ?? "";
  }

  /** @param {string} name */
  all(name) {
    return this.params.getAll(name);
  }

  /** The address of a page of this project. The level and the unit carry over. @param {string} page @param {Params} [params] */
  to(page, params = {}) {
    const query = encode({ level: this.get("level"), unit: this.get("unit"), ...params });
    // These are legal in a fragment, and IDs are easier to read with them.
    return `#/${this.project}/${page}${query && "?"}${query.replace(/%(3A|2F|7E)/g, decodeURIComponent)}`;
  }

  /** The address of this view with some parameters changed. @param {Params} changes */
  with(changes) {
    const kept = Object.fromEntries([...this.params.keys()].map((name) => [name, this.all(name)]));
    return this.to(this.page, { ...kept, ...changes });
  }

  /** The address of this view with a value put into, or taken out of, a list. @param {string} name @param {string} value */
  toggling(name, value) {
    const values = this.all(name);
    return this.with({ [name]: values.includes(value) ? values.filter((other) => other !== value) : [...values, value] });
  }

  /**
   * The address of an entity in the code. The graph stays as it is if it has the entity's function.
   * @param {string} id @param {string[]} [drawn] the functions that are open in the graph
   */
  toEntity(id, drawn = [this.get("fn") || functionOf(this.get("site")), ...this.all("open")]) {
    const [root, ...open] = drawn;
    const graph = drawn.includes(functionOf(id)) ? { fn: root !== functionOf(id) && root, open, reveal: this.all("reveal") } : {};
    return this.toCode({ site: id, ...graph });
  }

  /** The address of a function in the code. One with errors has only its text. @param {NamedFunction} f */
  toFunction({ id, broken, extent: { file, line } }) {
    return this.toCode(broken ? { file, line } : { site: id });
  }

  /** The address of a flow in the code. @param {Flow} flow */
  toFlow(flow) {
    return this.toCode({ from: flow.from.id, to: flow.to.id });
  }

  /** The address of something in the code, with the settings of the view kept. @param {Params} params */
  toCode(params) {
    return this.to("code", { ...Object.fromEntries(["named", "hide", "written", "uncovered"].map((name) => [name, this.all(name)])), ...params });
  }
}

/** Returns the ID of the named function that has an entity. @param {string} id */
export function functionOf(id) {
  return id.replace(/[#~@][\du.+]+$|~d\d+$/, "");
}

/** Returns a function's ID without its module. @param {string} id */
export function localName(id) {
  return id.replace(/^('(\\.|[^'])*'|[^:]*):/, "");
}

/** @param {string} address @param {boolean} [replace] whether Back is to pass over the present view */
export function go(address, replace = false) {
  if (replace) location.replace(address);
  else location.assign(address);
}

export function useRoute() {
  const [route, setRoute] = useState(() => new Route());
  useEffect(() => {
    const follow = () => setRoute(new Route());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** @typedef {{project: Project, route: Route}} View what each part of a project's page is given */
