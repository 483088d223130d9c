import { released } from "./pressing.js";

/** @typedef {(signal: AbortSignal) => Promise<void>} Task */

/** Runs tasks one at a time, so that a late reply never overwrites a newer one. */
export class Latest {
  /** @type {AbortController | null} */
  #running = null;
  /** @type {Task | null} */
  #waiting = null;

  /** @param {(error: unknown) => void} onError @param {HTMLElement} [node] It is marked as busy while a task runs. */
  constructor(onError, node) {
    this.onError = onError;
    this.node = node;
  }

  /** Abandons whatever is running or waiting. @param {Task} task */
  async run(task) {
    this.#running?.abort();
    const controller = new AbortController();
    this.#running = controller;
    this.#waiting = null;
    if (this.node) this.node.ariaBusy = "true";
    try {
      await task(controller.signal);
    } catch (error) {
      await released();
      if (!controller.signal.aborted) this.onError(error);
    }
    if (this.#running !== controller) return;
    this.#running = null;
    if (this.#waiting) this.run(this.#waiting);
    else if (this.node) this.node.ariaBusy = "false";
  }

  /** Lets the running task finish, and replaces any that waits: a drag keeps drawing, and never builds a backlog.
   * @param {Task} task
   */
  queue(task) {
    if (this.#running) this.#waiting = task;
    else this.run(task);
  }
}
