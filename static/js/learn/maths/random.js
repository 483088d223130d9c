/** Random numbers from a seed, so that a URL always shows the same sample. */
export class Random {
  #counter;

  /** @param {number} seed */
  constructor(seed) {
    this.#counter = scrambled(seed);
  }

  /** Strictly between 0 and 1. */
  uniform() {
    this.#counter = (this.#counter + 0x9e3779b9) >>> 0;
    return (scrambled(this.#counter) + 0.5) / 2 ** 32;
  }

  /** Standard normal, by Box and Muller's transform. */
  normal() {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** The number of arrivals in one unit of time. @param {number} rate */
  poisson(rate) {
    const wait = () => -Math.log(this.uniform());
    let count = 0;
    for (let time = wait(); time < rate; time += wait()) count++;
    return count;
  }

  /** Uniform values in rising order. @param {number} count */
  places(count) {
    return Array.from({ length: count }, () => this.uniform()).sort((a, b) => a - b);
  }
}

/** MurmurHash3's finaliser, which spreads every bit of a word over all 32. @param {number} word */
function scrambled(word) {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
