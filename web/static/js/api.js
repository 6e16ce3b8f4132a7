// The only way to the server.
import { useEffect, useState } from "../lib/preact.js";

// The token leaves the address at once, so that a link that is shared does not carry it.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Writes parameters as a query, leaving out the empty ones. @param {Params} params */
export function encode(params) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    for (const item of [value].flat()) if (item) query.append(name, String(item));
  }
  return query.toString();
}

/**
 * @param {string} method
 * @param {string} path below /api/v1
 * @param {{params?: Params, body?: object, signal?: AbortSignal}} [options]
 * @returns {Promise<any>}
 */
export async function request(method, path, { params = {}, body, signal } = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`api/v1${path}?${encode(params)}`, { method, headers, signal, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, "The server does not answer.");
  });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) {
    /** @type {{message: string, location: string}[]} */
    const causes = answer.errors ?? [];
    throw new ApiError(response.status, causes.map((cause) => `${cause.location}: ${cause.message}`).join("; ") || answer.detail);
  }
  return answer;
}

/**
 * @template T
 * @typedef {object} Answer
 * @property {T} [data] the latest that came; while loading it answers the question before, so that nothing flickers
 * @property {ApiError} [error]
 * @property {boolean} loading
 */

/**
 * Asks a question, and again whenever it or the version changes. Leaving the page cancels the server's work.
 * @param {string | false | undefined} path none to ask nothing
 * @param {Params} [params]
 * @param {unknown} [version]
 * @returns {Answer<any>}
 */
function useAnswer(path, params = {}, version = "") {
  const question = path ? `${path}?${encode(params)} ${version}` : "";
  const [last, setLast] = useState(/** @type {{question?: string, data?: unknown, error?: ApiError}} */ ({}));
  useEffect(() => {
    if (!path) return setLast({});
    const abort = new AbortController();
    request("GET", path, { params, signal: abort.signal }).then(
      (data) => abort.signal.aborted || setLast({ question, data }),
      (error) => abort.signal.aborted || setLast({ question, error }),
    );
    return () => abort.abort();
  }, [question]);
  const loading = !!path && last.question !== question;
  return path ? { data: last.data, error: loading ? undefined : last.error, loading } : { loading };
}

/**
 * Asks about a project, and again whenever that changes.
 * @param {Project} project @param {string | false | undefined} topic @param {Params} [params]
 */
export function useQuery(project, topic, params) {
  return useAnswer(topic && `/projects/${project.id}/${topic}`, params, project.revision);
}

/**
 * Asks again and again while the page is visible, each time a while after the last answer, and at once after refresh.
 * @param {string | false | undefined} path @param {number} milliseconds @param {Params} [params]
 * @returns {Answer<any>}
 */
export function usePolling(path, milliseconds, params) {
  const [round, setRound] = useState(0);
  const answer = useAnswer(path, params, round);
  const [error, setError] = useState(answer.error);
  useEffect(() => {
    const again = () => setRound((n) => n + 1);
    const timer = answer.loading ? undefined : setInterval(() => document.hidden || again(), milliseconds);
    if (!answer.loading) setError(answer.error);
    addEventListener("refresh", again);
    return () => {
      clearInterval(timer);
      removeEventListener("refresh", again);
    };
  }, [answer.loading, milliseconds]);
  return { ...answer, error: answer.loading ? error : answer.error };
}

/** Says that something on the server has changed. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/** Holds the state of a request that changes something. */
export function useAction() {
  const [state, setState] = useState(/** @type {{error?: Error, abort?: AbortController}} */ ({}));
  return {
    error: state.error,
    busy: !!state.abort,
    cancel: () => state.abort?.abort(),
    /** @param {(signal: AbortSignal) => Promise<unknown>} act */
    async run(act) {
      const abort = new AbortController();
      setState({ abort });
      try {
        await act(abort.signal);
        setState({});
      } catch (error) {
        setState(abort.signal.aborted ? {} : { error: /** @type {Error} */ (error) });
      }
      refresh();
    },
  };
}
