// What the page is waiting for. Each start and end is announced by an "activity" event on the window.

/**
 * @typedef {object} Activity
 * @property {"running" | "queued" | "refused"} state The last is a pause before trying a busy server again.
 * @property {number} started By `performance.now`.
 * @property {number} [share] How much is done, if the server has said.
 * @property {() => void} [cancel]
 */

/** @type {Set<Activity>} */
export const activities = new Set();

/** @template Result @param {Activity} activity @param {() => Promise<Result>} work */
export async function during(activity, work) {
  activities.add(activity);
  dispatchEvent(new Event("activity"));
  try {
    return await work();
  } finally {
    activities.delete(activity);
    dispatchEvent(new Event("activity"));
  }
}

export function cancelAll() {
  for (const { cancel } of activities) cancel?.();
}
