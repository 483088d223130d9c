"""The twenty workloads: what Batten is asked, what R is, and how much faster Batten must be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from exact_curves import exact_series, exact_smooths, exact_subjects
from workloads import COX, correlated, four, recast, series, smooths, subjects, unrelated, wave

LOGISTIC = {"family": "binomial"}
FOLDS = {"cv": {"column": "fold"}}
PATHS = "scikit-learn", "adelie", "skglm"


@dataclass(frozen=True)
class Row:
    """`peer` is R's call. Batten `must` be so many times as fast. `others` are Python's peers for the same job.
    `exact` gives the right curve where R cannot, and Batten's may be `within` so many standard errors of it."""

    name: str
    data: partial
    method: str
    request: dict
    peer: str
    must: float
    aim: float
    others: tuple = ()
    exact: Callable | None = None
    within: float = 1e-4


def terms(count, k=20):
    return {"x": [{"kind": "smooth", "column": f"x{j}", "k": k} for j in range(count)]}


def formula(count, k=20):
    return " + ".join(f"s(x{j}, bs = 'cr', k = {k})" for j in range(count))


def spline(name, request, *rest):
    data = partial(wave, 10**6, binary="family" in request)
    return Row(f"Smoothing spline, 1,000,000 rows, {name}", data, "smoothing-spline", request | {"x": "x0"}, *rest)


def additive(name, request, family, bounds, kind=None):
    data, call = partial(four, 10**5, binary=bool(request)), f"bam(y ~ {formula(4)}, {family}, frame, discrete = TRUE)"
    data, others = (partial(recast, kind, four, 10**5), ()) if kind else (data, ("mgcv-rust", "gamfit"))
    return Row(f"Four smooths, 100,000 rows, {name}", data, "additive", request | terms(4), call, *bounds, others)


def many_smooths(count):
    call = f"bam(y ~ {formula(count, 10)}, gaussian, frame, discrete = TRUE)"
    data, name = partial(smooths, 20_000, count), f"{count} smooths, 20,000 rows"
    return Row(name, data, "additive", terms(count, 10), call, 1.5, 5, exact=exact_smooths)


def lasso(name, n, p, request, *rest):
    return Row(f"{name}, {n:,} × {p:,}", partial(correlated, n, p, binary="family" in request), "path", request, *rest)


def recast_lasso(name, kind, request, *rest):
    return Row(name, partial(recast, kind, correlated, 20_000, 100), "path", request, *rest)


ROWS = [
    spline("GCV", {"select": "gcv"}, "smooth.spline(x, y)", 14, 40),
    spline("df 12", {"df": 12}, "smooth.spline(x, y, df = 12)", 16, 40),
    spline("logistic", LOGISTIC, f"bam(y ~ {formula(1, 40)}, binomial, frame, discrete = TRUE)", 3, 8, ("mgcv-rust",)),
    Row(
        "Smoothing spline, 1,000,000 rows, `series`",
        partial(series, 10**6),
        "smoothing-spline",
        {"x": "x0"},
        f"bam(y ~ {formula(1, 40)}, gaussian, frame, rho = 0.7, discrete = TRUE)",
        1,
        4,
        exact=exact_series,
        within=0.02,
    ),
    additive("Gaussian", {}, "gaussian", (2.5, 6)),
    additive("logistic", LOGISTIC, "binomial", (2.5, 6)),
    additive("`additive-counts`", {"family": "negative-binomial"}, "nb()", (2, 8), "counts"),
    additive("`additive-gamma`", {"family": "gamma"}, "Gamma('log')", (1.5, 6), "costs"),
    Row(
        "Four smooths, 10,000 rows, `additive-cox`",
        partial(recast, "times", four, 10**4),
        "additive",
        COX | terms(4),
        f"gam(abs(y) ~ {formula(4)}, cox.ph, frame, weights = 1 * (y > 0), method = 'REML')",
        20,
        100,
    ),
    replace(many_smooths(30), name="30 smooths, 20,000 rows, `thirty-smooths`"),
    Row(
        "A smooth and 5,000 `subjects`, 100,000 rows",
        partial(subjects, 10**5),
        "additive",
        {"x": [*terms(1)["x"], {"kind": "random", "column": "x1"}]},
        f"gamm(y ~ {formula(1)}, random = list(x1 = ~1), data = frame, method = 'REML')",
        20,
        100,
        exact=exact_subjects,
    ),
    lasso("Lasso path", 100_000, 200, {}, "glmnet(x, y)", 10, 25, PATHS),
    lasso("Lasso path", 5_000, 1_000, {}, "glmnet(x, y)", 3, 8, PATHS),
    lasso("Lasso path", 200, 20_000, {"select": "bic"}, "glmnet(x, y)", 2, 6, PATHS),
    lasso("10-fold lasso", 100_000, 200, FOLDS, "cv.glmnet(x, y)", 70, 200, ("scikit-learn",)),
    lasso("10-fold lasso", 5_000, 1_000, FOLDS, "cv.glmnet(x, y)", 10, 30, ("scikit-learn",)),
    lasso("Logistic lasso path", 100_000, 200, LOGISTIC, "glmnet(x, y, family = 'binomial')", 3.5, 10, ("adelie",)),
    recast_lasso(
        "Five classes, 20,000 × 100, `lasso-classes`",
        "classes",
        {"family": "multinomial"},
        "glmnet(x, y, family = 'multinomial')",
        1.5,
        6,
    ),
    recast_lasso(
        "Cox lasso path, 20,000 × 100, `lasso-cox`",
        "times",
        COX,
        "glmnet(x, Surv(abs(y), y > 0), family = 'cox', cox.ties = 'efron')",
        2,
        8,
    ),
    Row(
        "Best subsets, 1,000 × 40",
        partial(unrelated, 1000, 40),
        "subset",
        {},
        "regsubsets(x, y, nvmax = 40)",
        150,
        1000,
        ("abess",),
    ),
]
