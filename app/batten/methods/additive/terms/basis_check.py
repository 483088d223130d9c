"""Whether a smooth has knots enough."""

from typing import TYPE_CHECKING

import numpy as np

from batten.arrays import Ints
from batten.errors import BattenError
from batten.inference.term_tests import AddedColumnsTest
from batten.methods.additive.result import BasisCheck

if TYPE_CHECKING:
    from batten.methods.additive.terms.checks import TermChecks


def residual_test(checks: "TermChecks", rows: Ints) -> AddedColumnsTest:
    """What the checks of all the terms share."""
    likelihood, family, (r, w) = checks.model.subsample.likelihood, checks.bands.family, checks.working
    scales = 0.0 if family.has_scale else 1.0, np.inf
    if family.censored:
        # An early event was hardly expected, so its expectation alone is far too small a variance for it.
        halfway = (w + likelihood.w * likelihood.y) / 2
        r, w, scales = r * w / halfway, halfway, (1.0, 1.0)
    spent = sum(checks.fit.effects_df.values()) * len(rows) / checks.model.frame.rows.used
    return AddedColumnsTest(checks.design.on(rows), w[rows], r[rows], scales, spent)


def basis_check(checks: "TermChecks", i: int) -> tuple[BasisCheck, object] | None:
    """Tests whether the same term with more knots explains the residuals. Also gives that `k`."""
    model, spec, subsample = checks.model, checks.model.specs[i], checks.model.subsample
    if (enlarged := spec.enlarged()) is None:
        return None
    asked, larger_spec, larger = enlarged
    rows, test = checks.checked
    table = subsample.table.take(rows, model.terms[i].inputs)
    try:
        added = larger_spec.learn(table, []).centred(table)[0]
    except BattenError:
        return BasisCheck(k=asked, p_value=None, too_small=False), larger
    p_value = test.p_value(added)
    too_small = bool(p_value < 0.01 / len(checks.fit.parameters or [0])) and not spec.fixed_df(model.terms[i])
    # With no noise left, any pattern in the residuals is rounding.
    too_small = (
        too_small
        and model.frame.null_deviance > checks.fit.linear.deviance > 1e-20 * model.frame.null_deviance
        and i not in checks.contradicted
        and i not in model.reduced
    )
    return BasisCheck(k=asked, p_value=p_value, too_small=too_small), larger
