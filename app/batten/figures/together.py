"""The figures of one curve, or of several groups' curves on shared axes."""

from collections.abc import Sequence

from batten.figures.answers import contrast_figure, differences_figure, marked
from batten.figures.centiles import centiles_figure
from batten.figures.curves import criterion_figure, curve_figure, derivative_figure
from batten.figures.diagnostics import diagnostic_figures
from batten.figures.drawn import Drawing
from batten.figures.hazards import hazard_ratio_figure, risks_figure
from batten.figures.times import with_times
from batten.results.answers import Difference
from batten.results.common import Figure

# More curves than this in one figure cannot be read.
MOST_CURVES = 100


def figures_together(
    groups: Sequence[tuple[str | None, Drawing]], differences: Sequence[Difference] | None = None
) -> dict[str, Figure]:
    curves = [(name, one.result.curve, one.scatter) for name, one in groups if one.result.curve and one.scatter]
    checks = [(name, one.result.diagnostics) for name, one in groups if one.result.diagnostics]
    criteria = [(name, one.criterion, one.result.df) for name, one in groups if one.criterion and one.result.df]
    figures = diagnostic_figures(checks) if checks else {}
    if curves:
        drawings = [one for _, one in groups if one.result.curve and one.scatter]
        drawn = [one.result for one in drawings]
        knots, times = groups[0][1].knots if len(groups) == 1 else (), curves[0][2].times
        along = times.strip("y")
        if drawn[0].family.censored:
            figures["curve"] = with_times(marked(hazard_ratio_figure(curves, drawings), drawn), along)
            if curves[0][1].risks and (risks := risks_figure(curves, "y" in times)):
                figures["risks"] = with_times(risks, along)
        else:
            figures["curve"] = with_times(marked(curve_figure(curves, knots), drawn), times)
        if curves[0][1].centiles:
            figures["centiles"] = with_times(centiles_figure(curves), times)
        if curves[0][1].contrast:
            figures["contrast"] = with_times(contrast_figure(curves), along)
        if differences:
            figures["differences"] = with_times(differences_figure(differences[:MOST_CURVES], curves), along)
        if curves[0][1].derivative:
            figures["derivative"] = with_times(derivative_figure(curves), along)
    if criteria:
        figures["criterion"] = criterion_figure(criteria)
    return figures
