"""The report of a subset search."""

from typing import Any

from batten.methods.method import Report
from batten.methods.subset.figures import subset_figures
from batten.methods.subset.fit import FittedSubset
from batten.methods.subset.request import SubsetRequest
from batten.methods.subset.result import ChosenSubset, Subset, SubsetFit, SubsetStep, SubsetValidation
from batten.results.common import Figure


class SubsetReport(Report):
    schema = SubsetFit
    fit: FittedSubset
    request: SubsetRequest

    def _fields(self) -> dict[str, Any]:
        fit, exhaustive = self.fit, self.request.kind == "exhaustive"
        names, cv = fit.candidates.names, fit.validation
        steps = [SubsetStep(**move._asdict() | {"term": names[move.term]}) for move in fit.steps]
        return {
            "search": self.request.kind,
            "proved": exhaustive and fit.finished,
            "term_names": names,
            "sizes": [Subset(**self._subset(size)) for size in range(len(fit.subsets))],
            "steps": None if exhaustive else steps,
            "cv": cv and SubsetValidation(**cv.summary, size_min=cv.lowest, size_1se=cv.one_se),
            "chosen": self._chosen(),
            "deviance": fit.deviance,
        }

    def _subset(self, size: int) -> dict[str, Any]:
        scores = {name: values[size] for name, values in self.fit.scores.items()}
        rss = scores["deviance"] if self.request.family.least_squares else None
        return scores | {
            "size": size,
            "term_names": [self.fit.candidates.names[t] for t in self.fit.subsets[size]],
            "rss": rss,
        }

    def _chosen(self) -> ChosenSubset:
        fit, own, design = self.fit, self.fit.predictor, self.fit.candidates.design
        constant, shown = design.shown(own.slopes)
        columns = [j for term in fit.subsets[fit.size] for j in design.spans[fit.candidates.names[term]].tolist()]
        return ChosenSubset(
            **self._subset(fit.size),
            by=fit.rule,
            intercept=own.level - float(own.centre @ own.slopes) + constant,
            coefficients={design.names[j]: shown[j] for j in columns},
        )

    def figures(self) -> dict[str, Figure]:
        return subset_figures(self.result)
