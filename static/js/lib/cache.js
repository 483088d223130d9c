/** Keeps recent results, so that returning to a request, or sharing it, costs no refit. @template Value */
export class Cache {
  /** @type {Map<string, {result: Promise<Value>, signal?: AbortSignal}>} */
  #entries = new Map();

  /** @param {number} [kept] */
  constructor(kept = 60) {
    this.kept = kept;
  }

  /** @param {unknown} key @param {() => Promise<Value>} make @param {AbortSignal} [signal] The one that `make` obeys.
   * @returns {Promise<Value>}
   */
  async get(key, make, signal) {
    const name = JSON.stringify(key);
    const entry = this.#entries.get(name) ?? { result: make(), signal };
    this.#entries.delete(name);
    this.#entries.set(name, entry);
    for (const old of [...this.#entries.keys()].slice(0, -this.kept)) this.#entries.delete(old);
    try {
      return await entry.result;
    } catch (error) {
      if (this.#entries.get(name) === entry) this.#entries.delete(name);
      // Whoever began the work has given it up, but this caller still wants it.
      if (entry.signal?.aborted && !signal?.aborted) return this.get(key, make, signal);
      throw error;
    }
  }
}
