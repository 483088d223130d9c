"""Whether a smooth has knots enough."""

from typing import TYPE_CHECKING

import numpy as np

from batten.errors import BattenError
from batten.inference import term_tests
from batten.methods.additive.result import BasisCheck
from batten.solvers.glm.columns import join

if TYPE_CHECKING:
    from batten.methods.additive.terms.checks import TermChecks


def basis_check(checks: "TermChecks", i: int) -> tuple[BasisCheck, object] | None:
    """Tests whether the same term with more knots explains the residuals. Also gives that `k`."""
    model, spec, subsample = checks.model, checks.model.specs[i], checks.model.subsample
    if (enlarged := spec.enlarged()) is None:
        return None
    asked, larger_spec, larger = enlarged
    rows, columns = checks.checked
    table, (r, w) = subsample.table.take(rows, model.terms[i].inputs), checks.working
    try:
        added = larger_spec.learn(table, []).centred(table)[0]
    except BattenError:
        return BasisCheck(k=asked, p_value=None, too_small=False), larger
    both, family = join([columns, added]), checks.bands.family
    scales = 0.0 if family.has_scale else 1.0, np.inf
    if family.censored:
        # An early event was hardly expected, so its expectation alone is far too small a variance for it.
        halfway = (w + subsample.likelihood.w * subsample.likelihood.y) / 2
        r, w, scales = r * w / halfway, halfway, (1.0, 1.0)
    spent = sum(checks.fit.effects_df.values()) * len(rows) / model.frame.rows.used
    p_value = term_tests.added_columns_test(both, columns.shape[0], w[rows], r[rows], scales, spent)
    too_small = bool(p_value < 0.01 / len(checks.fit.parameters or [0])) and not spec.fixed_df(model.terms[i])
    # With no noise left, any pattern in the residuals is rounding.
    too_small = (
        too_small
        and model.frame.null_deviance > checks.fit.linear.deviance > 1e-20 * model.frame.null_deviance
        and i not in checks.contradicted
        and i not in model.reduced
    )
    return BasisCheck(k=asked, p_value=p_value, too_small=too_small), larger
