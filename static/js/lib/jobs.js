// Fits and comparisons. One that takes over a second becomes a job on the server, which is followed to its end.
/** @import { Activity } from "./activity.js" */
import { cancelAll, during } from "./activity.js";
import { asJson, exchange, get, Interruption, Refusal, urlOf } from "./api.js";

addEventListener("pagehide", cancelAll);

/** @param {Job} job @param {Activity} activity @param {AbortSignal} signal */
async function follow(job, activity, signal) {
  const route = `jobs/${encodeURIComponent(job.id)}`;
  // This cancels a job or forgets it. If it fails there is nobody to tell, and the server drops old jobs itself.
  // Chromium holds a no-store request open until its reply is read.
  const discard = () =>
    fetch(urlOf(route), { method: "DELETE", keepalive: true })
      .then((reply) => reply.text())
      .catch(() => {});
  // A page that is being left runs its listeners, but may never reach the `finally`.
  signal.addEventListener("abort", discard);
  try {
    while (job.status === "queued" || job.status === "running") {
      Object.assign(activity, { state: job.status, share: job.progress });
      job = await get(`${route}?wait=0.5`, signal);
    }
  } finally {
    signal.removeEventListener("abort", discard);
    if (!signal.aborted) discard();
  }
  if (job.status === "succeeded") return job.result;
  const { detail = `The work was ${job.status}.`, code } = job.error ?? {};
  throw job.status === "failed" ? new Refusal(detail, code) : new Interruption(detail, job.status);
}

/** The reply to a fit or a comparison, however long it takes.
 * @param {string} route @param {object} body @param {AbortSignal} [wanted]
 */
export function compute(route, body, wanted) {
  const stop = new AbortController();
  const signal = AbortSignal.any(wanted ? [wanted, stop.signal] : [stop.signal]);
  const cancel = () => stop.abort(new Interruption("The work was cancelled before it ended.", "cancelled"));
  /** @type {Activity} */
  const activity = { state: "running", started: performance.now(), cancel };
  /** @param {Record<string, string>} [headers] */
  const send = async (headers) => {
    const reply = await exchange(route, { ...asJson(body, headers), signal });
    const content = await reply.json().finally(() => signal.throwIfAborted());
    return reply.status === 202 ? follow(content, activity, signal) : content;
  };
  // A full data directory cannot keep a job's result, but a plain call needs no room. Saving must not happen twice.
  const plainly = (/** @type {unknown} */ error) =>
    error instanceof Refusal && error.code === "store-failed" && !("save_as" in body) ? send() : Promise.reject(error);
  return during(activity, () => send({ Prefer: "respond-async, wait=1" }).catch(plainly));
}
