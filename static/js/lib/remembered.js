/** Repeats the last result while the key stays the same, so that a setting outside the request costs no refit.
 * @template Result
 * @returns {(key: unknown, compute: () => Promise<Result>) => Promise<Result>}
 */
export function remembered() {
  /** @type {{key: string, result: Result} | undefined} */
  let last;
  return async (request, compute) => {
    const key = JSON.stringify(request);
    if (last?.key !== key) last = { key, result: await compute() };
    return last.result;
  };
}
