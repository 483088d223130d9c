"""The report of a path for the time to an event."""

from typing import Any, cast

from batten.families.partial_likelihood import PartialLikelihood
from batten.methods.path.cox.result import CoxPathFit
from batten.methods.path.report import PathReport
from batten.solvers.cox.concordance import concordant_pairs


class CoxPathReport(PathReport):
    schema = CoxPathFit

    def _fields(self) -> dict[str, Any]:
        fit, fields = self.fit, super()._fields()
        rows = cast(PartialLikelihood, fit.frame.subsample().likelihood)
        held_out = dict(zip(fields["lambdas"], fields["cv"].concordance, strict=True)) if fields["cv"] else {}
        return fields | {
            "events": len(rows.sets.rows),
            "strata": int(rows.follow.strata.max()) + 1,
            "log_likelihood": -(fit.deviance + rows.constant) / 2,
            "concordance": concordant_pairs(rows, fit.eta).share,
            "held_out_concordance": held_out.get(fit.chosen.lam),
        }
