// The only module that talks to the server.

export const ROOT = document.documentElement.dataset.root ?? "";
const UNREACHABLE = "Batten did not answer. Check that it is still running, then try again.";

/** The server's "no". */
export class Refusal extends Error {
  /** @param {string} detail @param {string | undefined} code */
  constructor(detail, code) {
    super(detail);
    this.code = code;
  }
}

/** @param {unknown} error */
export const detailOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} status @param {string} text */
function parse(status, text) {
  if (status >= 200 && status < 300) return text ? JSON.parse(text) : null;
  let detail = `The server answered with status ${status}.`;
  let code;
  try {
    ({ detail = detail, code } = JSON.parse(text));
  } catch {
    // A proxy's error page is not problem JSON, and the status is all there is to tell.
  }
  throw new Refusal(detail, code);
}

/** @param {string} route */
export const urlOf = (route) => `${location.origin}${ROOT}/api/v1/${route}`;

/** @param {string} route @param {RequestInit} options */
async function send(route, options) {
  const reply = await fetch(urlOf(route), options).catch(() => {
    options.signal?.throwIfAborted();
    throw new Error(UNREACHABLE);
  });
  const text = await reply.text();
  options.signal?.throwIfAborted();
  return parse(reply.status, text);
}

/** @param {string} route @param {AbortSignal} [signal] */
export const get = (route, signal) => send(route, { signal });

/** @param {string} route */
export const remove = (route) => send(route, { method: "DELETE" });

/** @param {string} route @param {object} body @param {AbortSignal} [signal] */
export const post = (route, body, signal) =>
  send(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

/** @param {string} id */
export const datasetRoute = (id) => `datasets/${encodeURIComponent(id)}`;

/**
 * Uses XMLHttpRequest because fetch cannot report an upload's progress.
 * @param {File} file @param {import("../types.js").State} options Those that are empty are detected.
 * @param {(share: number) => void} onProgress
 * @returns {Promise<import("../types.js").Dataset>}
 */
export async function upload(file, options, onProgress) {
  const query = new URLSearchParams({ name: file.name.slice(0, 255) });
  for (const [key, value] of Object.entries(options)) if (value) query.set(key, value);
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.open("POST", urlOf(`datasets?${query}`));
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = (event) => onProgress(event.total ? event.loaded / event.total : 1);
    request.onload = resolve;
    request.onerror = () =>
      reject(
        new Error(
          "The upload did not get through. Check that this is a file and not a folder, and that Batten is running.",
        ),
      );
    request.send(file);
  });
  return parse(request.status, request.responseText);
}

export const isCompiling = () =>
  fetch(`${ROOT}/healthz`).then(
    (reply) => reply.status === 503,
    () => false,
  );
