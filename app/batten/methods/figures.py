"""Which figures a result gets."""

from collections.abc import Sequence

from batten.figures.answers import contrast_figure, differences_figure, marked
from batten.figures.curves import basis_figure, criterion_figure, curve_figure, derivative_figure
from batten.figures.diagnostics import diagnostic_figures
from batten.methods.adaptive.figures import adaptive_figures
from batten.methods.adaptive.result import AdaptiveResult
from batten.methods.additive.figures import term_figures
from batten.methods.method import Fitted
from batten.methods.path.figures import path_figures
from batten.methods.path.result import PathFit
from batten.methods.subset.figures import subset_figures
from batten.methods.subset.result import SubsetFit
from batten.results.answers import Difference
from batten.results.common import Figure
from batten.results.curves import AdditiveFit, CurveResult, RegressionSplineFit, SmoothingSplineFit

# More curves than this in one figure cannot be read.
MOST_CURVES = 100


def figures_for(fitted: Fitted) -> dict[str, Figure]:
    result = fitted.result
    if isinstance(result, SubsetFit):
        return subset_figures(result)
    if isinstance(result, AdaptiveResult):
        return adaptive_figures(result)
    if isinstance(result, PathFit):
        return path_figures(result)
    basis = {} if fitted.basis is None else {"basis": basis_figure(fitted.basis)}
    if not isinstance(result, AdditiveFit):
        return figures_together([(None, fitted)]) | basis
    return figures_together([(None, fitted)], result.differences) | term_figures(result, fitted.partials) | basis


def figures_together(
    groups: Sequence[tuple[str | None, Fitted]], differences: Sequence[Difference] | None = None
) -> dict[str, Figure]:
    """Curves of several groups on shared axes."""
    results = [(name, fitted.result, fitted.scatter) for name, fitted in groups[:MOST_CURVES]]
    curves = [
        (name, r.curve, points) for name, r, points in results if isinstance(r, CurveResult) and r.curve and points
    ]
    criteria = [
        (name, r.criterion, r.df)
        for name, r, _ in results
        if isinstance(r, SmoothingSplineFit) and r.criterion and r.df
    ]
    checks = [(name, r.diagnostics) for name, r, _ in results if isinstance(r, CurveResult) and r.diagnostics]
    figures = diagnostic_figures(checks) if checks else {}
    if curves:
        drawn = [r for _, r, points in results if isinstance(r, CurveResult) and r.curve and points]
        only = results[0][1]
        knots = only.terms[0].knots if len(results) == 1 and isinstance(only, RegressionSplineFit) else []
        figures["curve"] = marked(curve_figure(curves, knots), drawn)
        if curves[0][1].contrast:
            figures["contrast"] = contrast_figure(curves)
        if differences:
            figures["differences"] = differences_figure(differences[:MOST_CURVES], curves)
        if curves[0][1].derivative:
            figures["derivative"] = derivative_figure(curves)
    if criteria:
        figures["criterion"] = criterion_figure(criteria)
    return figures
