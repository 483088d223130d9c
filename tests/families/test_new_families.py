"""Families that Batten does not ship go through its solvers unchanged."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from support import DATA, close

from batten.data.files.options import ReadOptions
from batten.data.files.read import read_file
from batten.families import FOR_TWO_VALUES
from batten.families.binomial import Binary
from batten.families.likelihood import Likelihood
from batten.families.links import Link
from batten.methods import BY_NAME
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import RowsInMemory, SummedLoss, measure
from batten.solvers.glm.newton import penalised_irls

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MOTHERS = {"age": [18, 30], "lwt": [110, 160], "smoke": [1, 0]}


class Probit(Binary):
    """For a response of 0 and 1. It borrows a name, since a result holds only one that is listed."""

    name, words = FOR_TWO_VALUES.name, FOR_TWO_VALUES.words
    link = Link("probit", special.ndtri, special.ndtr, "probit", "difference", {})

    def information(self, mean):
        return stats.norm.pdf(special.ndtri(mean)) ** 2 / self.variance(mean)

    def unit_deviances(self, rows, link):
        return -2 * special.log_ndtr((2 * rows.y - 1) * link)

    def derivatives(self, rows, link):
        z = (2 * rows.y - 1) * link
        ratio = np.exp(stats.norm.logpdf(z) - special.log_ndtr(z))
        return (2 * rows.y - 1) * ratio, ratio * (ratio + z)


def result_of(method, family, file, **fields):
    request = (
        BY_NAME[method]
        .request.model_validate({"data": "", "noise": "plain", **fields})
        .model_copy(update={"family": family})
    )
    return BY_NAME[method].run(request, read_file(DATA / file, ReadOptions(), 10**6).table).result


@pytest.mark.parametrize(("method", "more"), [("additive", {}), ("path", {"lambda": 0}), ("subset", {"size": 3})])
def test_another_link_gives_r_s_fit(method, more):
    """R: glm(low ~ age + lwt + smoke, binomial("probit"))"""
    more = more | ({"search": "forward"} if method == "subset" else {})
    result = result_of(method, Probit(), "birthwt.csv", y="low", x=list(MOTHERS), at=MOTHERS, **more)
    close(result.predictions.link, [0.00254907742473, -1.06806206986628], 1e-7)


def test_another_link_gives_mgcv_s_smooths():
    """R: gam(low ~ s(lwt, bs="cr", k=6) + s(age, bs="cr", k=6) + smoke, binomial("probit"), method="REML")"""
    terms = [{"kind": "smooth", "column": name, "k": 6} for name in ("lwt", "age")]
    result = result_of("additive", Probit(), "birthwt.csv", y="low", x=[*terms, "smoke"], at=MOTHERS)
    close(result.predictions.link, [-0.0505935702306, -1.0960427220767], 1e-4)


class Cox(Likelihood):
    """The rows come latest first, and y marks the events."""

    def expansion(self, x, b, curved):
        x, eta = x.matrix(), x.times(b)
        risk = np.exp(eta)
        at_risk = np.cumsum(risk)
        means, hazard = np.cumsum(risk * x, axis=1) / at_risk, np.cumsum((self.y / at_risk)[::-1])[::-1]
        information = (x * risk * hazard) @ x.T - (means * self.y) @ means.T
        return -2 * self.y @ (eta - np.log(at_risk)), (x - means) @ self.y, information


class ThreeClasses(Likelihood):
    """Two linear predictors, against class 0. y is half the class."""

    def predictors(self, x, b):
        return x.times(b.reshape(2, -1))

    def expansion(self, x, b, curved):
        logs = special.log_softmax(np.pad(self.predictors(x, b), [(1, 0), (0, 0)]), axis=0)
        seen, p = np.arange(3)[:, None] == 2 * self.y, np.exp(logs[1:])
        information = np.block([[x.cross(p[j] * ((j == k) - p[k])) for k in range(2)] for j in range(2)])
        return -2 * logs[seen].sum(), np.concatenate([x.against(one) for one in seen[1:] - p]), information


@pytest.mark.parametrize(("kind", "classes", "size"), [(Cox, 2, 3), (ThreeClasses, 3, 6)])
def test_penalised_irls_takes_coupled_rows_and_several_predictors(kind, classes, size):
    random = np.random.default_rng(0)
    x, y = Dense(random.normal(size=(3, 60))), random.integers(classes, size=60) / (classes - 1)
    likelihood, s = kind(FOR_TWO_VALUES, y, np.ones(60)), np.arange(size) * 1.0
    rows = RowsInMemory(x, likelihood)
    found = penalised_irls(SummedLoss(rows, measure(rows, np.zeros(size))), s, lambda step: step @ step < 1e-20)
    want = optimize.minimize(lambda b: likelihood.expansion(x, b, False)[0] + s @ b**2, np.zeros(size))
    assert found.outcome.status == "converged"
    close(found.point.b, want.x, 1e-4)
