"""Right answers to the workloads, worked out without Batten."""

import numpy as np
from scipy import interpolate, linalg, sparse, special
from sklearn.linear_model import lasso_path


def worst_violation(table, lambdas, intercepts, slopes, binary):
    """The lasso's optimality conditions, as a share of λ, over the whole path."""
    x, y = table[:, :-1], table[:, -1:]
    link = np.array(intercepts) + x @ slopes.T
    return _violation(x, y - (special.expit(link) if binary else link), lambdas, slopes)


def worst_class_violation(table, lambdas, classes):
    """The same for the multinomial lasso, whose `classes` each have `intercepts` and `slopes`."""
    x, y = table[:, :-1], table[:, -1:]
    chances = special.softmax([np.array(one["intercepts"]) + x @ np.array(one["slopes"]).T for one in classes], axis=0)
    return max(_violation(x, (y == k) - chances[k], lambdas, np.array(one["slopes"])) for k, one in enumerate(classes))


def worst_cox_violation(table, lambdas, slopes):
    """The same for the Cox lasso with no tied times, of which the censored are negated."""
    table = table[np.argsort(np.abs(table[:, -1]))]
    x, events = table[:, :-1], table[:, -1:] > 0
    risk = np.exp(x @ slopes.T)
    at_risk = np.cumsum(risk[::-1], axis=0)[::-1]
    return _violation(x, events - risk * np.cumsum(events / at_risk, axis=0), lambdas, slopes)


def _violation(x, residuals, lambdas, slopes):
    pull = ((x - x.mean(axis=0)).T @ residuals / len(x)).T / x.std(axis=0)
    lam = np.array(lambdas)[:, None]
    off = np.where(slopes == 0, np.abs(pull) - lam, np.abs(pull - lam * np.sign(slopes)))
    return (np.column_stack([off, np.abs(residuals.mean(axis=0))]) / lam).max()


def held_out(table, folds, lambdas):
    """The lasso's mean squared error on equal folds and its standard error, from scikit-learn run to convergence."""
    errors = []
    for fold in np.unique(folds):
        train, test = table[folds != fold], table[folds == fold]
        centre, scale = train.mean(axis=0), np.append(train[:, :-1].std(axis=0), 1)
        train, test = (train - centre) / scale, (test - centre) / scale
        slopes = lasso_path(train[:, :-1], train[:, -1], alphas=lambdas, tol=1e-12, max_iter=10**6)[1]
        errors.append(np.mean((test[:, -1:] - test[:, :-1] @ slopes) ** 2, axis=0))
    return np.mean(errors, axis=0), np.std(errors, axis=0, ddof=1) / np.sqrt(len(errors))


class FineSpline:
    """A penalised cubic spline on 2,000 even intervals. With df in the tens it stands for the smoothing spline."""

    def __init__(self, table, binary, intervals=2000):
        x, self.y, self.binary = table[:, 0], table[:, 1], binary
        width = np.ptp(x) / intervals
        edges = np.linspace(x.min(), x.max(), intervals + 1)
        self.knots = np.concatenate([[edges[0]] * 3, edges, [edges[-1]] * 3])
        self.basis = interpolate.BSpline.design_matrix(x, self.knots, 3)
        # Two Gauss points integrate a product of second derivatives exactly.
        points = (edges[:-1, None] + width * (0.5 + np.array([-0.5, 0.5]) / np.sqrt(3))).ravel()
        bends = interpolate.BSpline(self.knots, np.eye(intervals + 3), 3)(points, 2)
        self.penalty = bends.T @ bends * width / 2

    def fit(self, lam):
        """The curve, its df, and the criterion: n log GCV, or for a binary y Laplace's approximation to -2 REML."""
        basis, y, penalty = self.basis, self.y, lam * self.penalty
        b = np.zeros(len(penalty))
        for _ in range(10 if self.binary else 2):
            mean = special.expit(basis @ b) if self.binary else basis @ b
            weights = mean * (1 - mean) if self.binary else np.ones(len(y))
            gram = (basis.T @ sparse.diags_array(weights) @ basis).toarray()
            factor = linalg.cho_factor(gram + penalty)
            b += linalg.cho_solve(factor, basis.T @ (y - mean) - penalty @ b)
        link, df = basis @ b, np.trace(linalg.cho_solve(factor, gram))
        if self.binary:
            score = 2 * np.sum(np.logaddexp(0, link) - y * link) + b @ penalty @ b
            score += 2 * np.log(np.diag(factor[0])).sum() - (len(b) - 2) * np.log(lam)
        else:
            score = len(y) * np.log(np.mean((y - link) ** 2) / (1 - df / len(y)) ** 2)
        return interpolate.BSpline(self.knots, b, 3), df, score

    def off_optimum(self, lam, step=0.02):
        """How far the criterion's least value is from λ, as a share of λ."""
        below, here, above = (self.fit(lam * np.exp(k * step))[2] for k in (-1, 0, 1))
        return abs(step * (below - above) / (2 * (below + above - 2 * here)))
