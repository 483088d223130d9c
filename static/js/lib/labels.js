// What the pages call the API's fields and values.

/** Those that are not simply their own words with a capital. Of several labels, the page's own is used.
 * @type {Record<string, string[]>}
 */
const LABELS = {
  y: ["Response (y)", "Time (y)"],
  x: ["Predictors", "Predictor (x)", "Terms"],
  by: ["By", "Group"],
  log_offset: ["Take its logarithm"],
  failures: ["That column counts the failures"],
  levels: ["Order of levels"],
  missing: ["Missing values"],
  fill: ["Fill them"],
  drop: ["Drop their rows"],
  where: ["Rows"],
  until: ["Censor at"],
  strata: ["Stratify by"],
  horizons: ["Risk by"],
  survival_by: ["A curve for each"],
  correlation: ["Correlation along"],
  select: ["Choose the size by", "Choose the model by", "Choose terms by", "Smoothness"],
  "cv-min": ["Cross-validation, minimum"],
  bic: ["BIC"],
  aic: ["AIC"],
  cp: ["Mallows’s Cp"],
  cv: ["Cross-validation"],
  group: ["Whole groups of a column"],
  df: ["df", "Term’s df"],
  k: ["Knots (k)"],
  monotone: ["Direction"],
  slope: ["Slope on"],
  boundary: ["Boundary knots"],
  continuity: ["Continuity", "Continuity at the knots"],
  bspline: ["B-spline"],
  log: ["Logarithm"],
  sqrt: ["Square root"],
  exp: ["Exponential"],
  along: ["Read along", "Along"],
  reference: ["Against", "Reference"],
  ratio_steps: ["Step"],
  inverse: ["Value to reach"],
  centiles: ["Centiles", "Centiles to draw"],
  max_size: ["Largest size"],
  max_depth: ["Tree depth"],
  min_leaf_rows: ["Rows per leaf"],
  knot_cost: ["Cost of a knot"],
  time_limit: ["Time limit (s)"],
  lambda: ["A given λ"],
  bound: ["A bound on the penalty"],
  max_rss: ["A residual sum of squares"],
  alpha: ["Mix (α)", "Sparsity within groups (α)"],
  q: ["Power (q)"],
  matrix: ["Matrix (Γ)"],
  penalty_factors: ["Penalty factor"],
  signs: ["Sign"],
  groups: ["Group"],
  orthonormalize: ["Orthonormalise each group"],
  relax: ["Relaxed"],
  stability: ["Show which choices are luck"],
  trace: ["Show the way to the optimum"],
  auto: ["Automatic"],
  ista: ["ISTA"],
  fista: ["FISTA"],
  lars: ["LARS"],
  decimal: ["Decimal mark"],
  save_as: ["Model name"],
};

/** The keys under these are the user's columns. */
const BY_COLUMN = ["penalty_factors", "signs", "reference", "hold", "at", "columns", "ratio_steps"];

/** @param {string} path Such as `max_size` or `x[2].k`. */
function fieldOf(path) {
  const steps = path.replace(/\[\d+]/g, "").split(".");
  return steps.find((step) => BY_COLUMN.includes(step)) ?? steps[steps.length - 1];
}

/** @param {string} path A field, or a value such as `truncated-power`. */
export function labelOf(path) {
  const clause = path.match(/^where\[(\d+)]/);
  if (clause) return `Rows, filter ${Number(clause[1]) + 1}`;
  const field = fieldOf(path);
  if (!Object.hasOwn(LABELS, field)) return field.charAt(0).toUpperCase() + field.slice(1).replace(/[_-]/g, " ");
  const labels = LABELS[field];
  const controls = labels.length > 1 ? [...document.querySelectorAll("#controls h2, .field > .name")] : [];
  const offered = controls.filter((node) => !node.closest("[hidden]")).map((node) => node.textContent);
  return labels.find((label) => offered.includes(label)) ?? labels[0];
}
