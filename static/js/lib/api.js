// Requests to the server. Fits go through jobs.js.
import { during } from "./activity.js";
import { plainly } from "./wording.js";

export const ROOT = document.documentElement.dataset.root ?? "";
/** Whether the server asks for a token. */
export const GUARDED = "guarded" in document.documentElement.dataset;
const RETRIES = 4;
const BUSY = "Batten is busy with other work. Try again in a moment.";
const UNREACHABLE = "Batten did not answer. Check that it is still running, then try again.";

/** The server's "no". */
export class Refusal extends Error {
  /** @param {string} detail @param {string | undefined} code @param {FormulaPlace} [place] */
  constructor(detail, code, place) {
    super(detail);
    this.code = code;
    this.place = place;
  }
}

/** A failure that is no fault of the request, which may well succeed if it is sent again. */
export class Interruption extends Refusal {}

/** A refusal comes in the page's words. @param {unknown} error */
export function detailOf(error) {
  if (error instanceof Refusal) return plainly(error.message);
  return error instanceof Error ? error.message : String(error);
}

/** @param {Response} reply */
async function refusalOf(reply) {
  // A proxy's error page is not problem JSON, and the status is all there is to tell.
  const { detail, code, place } = (await reply.json().catch(() => null)) ?? {};
  if (reply.status === 429) return new Interruption(BUSY, code);
  return new Refusal(detail ?? `The server answered with status ${reply.status}.`, code, place ?? undefined);
}

/** @param {number} seconds @param {AbortSignal | null} [signal] */
const pause = (seconds, signal) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason));
    setTimeout(resolve, 1000 * seconds);
  });

/** A successful reply. A busy server is tried again, and one that does not know the user gets them to sign in.
 * @param {() => Promise<Response>} attempt @param {AbortSignal | null} [signal]
 */
async function accepted(attempt, signal) {
  let reply = await attempt();
  for (let tries = 0; reply.status === 429 && tries < RETRIES; tries++) {
    const seconds = Math.min(Number(reply.headers.get("Retry-After")) || 1, 30);
    await during({ state: "refused", started: performance.now() }, () => pause(seconds, signal));
    reply = await attempt();
  }
  if (reply.status === 401)
    location.assign(`${ROOT}/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
  if (!reply.ok) throw await refusalOf(reply);
  return reply;
}

/** @param {string} route */
export const urlOf = (route) => `${location.origin}${ROOT}/api/v1/${route}`;

/** A reply whose body is still to be read. @param {string} route @param {RequestInit} [options] */
export function exchange(route, options = {}) {
  const attempt = () =>
    fetch(urlOf(route), options).catch(() => {
      options.signal?.throwIfAborted();
      throw new Interruption(UNREACHABLE, "unreachable");
    });
  return accepted(attempt, options.signal);
}

/** @param {string} route @param {RequestInit} options */
async function send(route, options) {
  const text = await (await exchange(route, options)).text();
  options.signal?.throwIfAborted();
  return text ? JSON.parse(text) : null;
}

/** @param {object} body @param {Record<string, string>} [headers] @returns {RequestInit} */
export const asJson = (body, headers) => ({
  method: "POST",
  headers: { "Content-Type": "application/json", ...headers },
  body: JSON.stringify(body),
});

/** @param {string} route @param {AbortSignal} [signal] */
export const get = (route, signal) => send(route, { signal });

/** @param {string} route */
export const remove = (route) => send(route, { method: "DELETE" });

/** @param {string} route @param {object} body @param {AbortSignal} [signal] */
export const post = (route, body, signal) => send(route, { ...asJson(body), signal });

/** @param {string} route @param {object} body */
export const patch = (route, body) => send(route, { ...asJson(body), method: "PATCH" });

/** @param {string} route @param {File} file @param {string} type @param {AbortSignal} [signal] */
export const postFile = (route, file, type, signal) =>
  send(route, { method: "POST", headers: { "Content-Type": type }, body: file, signal });

/** @param {string} key An id or a name. */
export const modelRoute = (key) => `models/${encodeURIComponent(key)}`;

/** @param {string} id */
export const datasetRoute = (id) => `datasets/${encodeURIComponent(id)}`;

/**
 * Uses XMLHttpRequest because fetch cannot report an upload's progress.
 * @param {File} file @param {State} options Those that are empty are detected. `skip_lines` has spaces between.
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Dataset>}
 */
export async function upload(file, options, onProgress) {
  const query = new URLSearchParams({ name: file.name.slice(0, 255) });
  for (const [key, value] of Object.entries(options))
    for (const one of key === "skip_lines" && value ? value.split(" ") : [value]) if (one) query.append(key, one);
  /** @returns {Promise<Response>} */
  const attempt = () =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("POST", urlOf(`datasets?${query}`));
      request.setRequestHeader("Content-Type", "application/octet-stream");
      request.upload.onprogress = (event) => onProgress(event.total ? event.loaded / event.total : 1);
      request.onload = () => {
        const headers = { "Retry-After": request.getResponseHeader("Retry-After") ?? "" };
        resolve(new Response(request.responseText, { status: request.status, headers }));
      };
      request.onerror = () =>
        reject(
          new Error(
            "The upload did not get through. Check that this is a file and not a folder, and that Batten is running.",
          ),
        );
      request.send(file);
    });
  return (await accepted(attempt)).json();
}

export const isCompiling = () =>
  fetch(`${ROOT}/healthz`, { method: "HEAD" }).then(
    (reply) => reply.status === 503 && reply.headers.has("Retry-After"),
    () => false,
  );
