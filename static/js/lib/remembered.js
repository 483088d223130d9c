const KEPT = 6;

/** Keeps the last few results, so that Back, a pinned fit and a setting outside the request cost no refit.
 * @template Result
 * @returns {(key: unknown, compute: () => Promise<Result>) => Promise<Result>}
 */
export function remembered() {
  /** @type {Map<string, Result>} */
  const results = new Map();
  return async (request, compute) => {
    const key = JSON.stringify(request);
    const result = results.get(key) ?? (await compute());
    results.delete(key);
    results.set(key, result);
    if (results.size > KEPT) results.delete([...results.keys()][0]);
    return result;
  };
}
