"""The report of LARS adds its steps and correlations to that of a path."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from batten.methods.path.report import SolvedPathReport
from batten.methods.path.result import LarsFit, LarsStep
from batten.solvers.path.general.lars import LarsPath


class LarsReport(SolvedPathReport):
    schema = LarsFit

    def _fields(self) -> dict[str, Any]:
        fields, solver, names = super()._fields(), self.fit.path.solver, self.fit.path.design.names
        assert isinstance(solver, LarsPath)
        used = np.array([j for j, name in enumerate(names) if name in fields["coefficients"]], np.int64)
        correlations = dict(zip(fields["coefficients"], solver.correlations(used).tolist(), strict=True))
        return fields | {"steps": list(_steps(solver, names)), "correlations": correlations}


def _steps(solver: LarsPath, names: list[str]) -> Iterator[LarsStep]:
    before: set[int] = set()
    for corner in solver.corners[:-1]:
        now = set(corner.moving.tolist())
        changes: dict[Literal["add", "drop"], set[int]] = {"drop": before - now, "add": now - before}
        for action, columns in changes.items():
            yield from (LarsStep(action=action, column=names[j], lambda_=corner.lam) for j in sorted(columns))
        before = now
