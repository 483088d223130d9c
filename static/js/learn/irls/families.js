// What IRLS needs to know of a family: its link, the link's inverse, the variance, and one row's deviance.

/** y log(y / μ), which is 0 at y = 0. @param {number} y @param {number} mu */
const surprise = (y, mu) => (y ? y * Math.log(y / mu) : 0);

/**
 * @typedef {object} Family
 * @property {string} name As the API spells it.
 * @property {string} scale What the link is called.
 * @property {(mu: number) => number} link
 * @property {(eta: number) => number} mean
 * @property {(mu: number) => number} variance
 * @property {(y: number, mu: number) => number} deviance
 */

/** @type {Family} */
export const BINOMIAL = {
  name: "binomial",
  scale: "Log odds",
  link: (mu) => Math.log(mu / (1 - mu)),
  mean: (eta) => 1 / (1 + Math.exp(-eta)),
  variance: (mu) => mu * (1 - mu),
  deviance: (y, mu) => 2 * (surprise(y, mu) + surprise(1 - y, 1 - mu)),
};

/** @type {Family} */
export const POISSON = {
  name: "poisson",
  scale: "Log of the mean",
  link: Math.log,
  mean: Math.exp,
  variance: (mu) => mu,
  deviance: (y, mu) => 2 * (surprise(y, mu) - (y - mu)),
};
