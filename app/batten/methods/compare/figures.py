"""The fits of a comparison, the best on top; and how well each one's probabilities come true."""

import numpy as np

from batten.figures.class_style import class_hover, class_line, class_marker, in_legend
from batten.figures.layout import axis, figure, held_out_title, upright
from batten.figures.style import GREY, Trace, colour, dots, plain, se_bars, trace
from batten.methods.compare.result import CalibrationBins, ClassScores, Ranking
from batten.results.common import Figure


def comparison_figures(result: Ranking) -> dict[str, Figure]:
    scores = {fit.name: fit.score.classes for fit in result.fits if fit.score and fit.score.classes}
    return {"ranking": ranking_figure(result)} | {
        f"calibration:{name}": _calibration(one) for name, one in scores.items()
    }


def ranking_figure(result: Ranking) -> Figure:
    """The bars are the standard errors of the paired differences, which are what tells two fits apart."""
    ranked = sorted(((plain(fit.name), fit.score) for fit in result.fits if fit.score), key=lambda one: -one[1].rank)
    means, names = [score.held_out.mean for _, score in ranked], [name for name, _ in ranked]
    marker = {"color": [colour(int(score.rank == 1)) for _, score in ranked], "size": 9}
    errors = {"array": [score.difference.se for _, score in ranked], "color": colour(0, 0.6), "width": 0}
    points = dots("ranking", means, names, marker, "%{y}: %{x:.5g}", error_x=errors)
    best = upright("best", means[-1], line=colour(1))
    by_deviance = result.measure == "deviance"
    title = (
        held_out_title(next(fit.family for fit in result.fits if fit.score))
        if by_deviance
        else "Held-out −2 log-likelihood"
    )
    return figure([points], axis(title), axis("", type="category", dtick=1), shapes=[best])


def _calibration(scores: ClassScores) -> Figure:
    """The axes end with the data, so that a rare event is not squeezed into a corner."""
    curves, alone = scores.calibration, len(scores.calibration) == 1
    drawn = [_bins(k, one, alone) for k, one in enumerate(curves)]
    top = max(value or 0 for one in curves for value in (*one.predicted, *(one.upper if alone else one.observed))) or 1
    ideal = trace("ideal", [0, top], [0, top], line={"color": GREY, "width": 1.25, "dash": "dot"}, hoverinfo="skip")
    span = {"range": [-0.03 * top, 1.03 * top]}
    return figure([ideal, *drawn], axis("Held-out probability", **span), axis("Observed share", **span))


def _bins(k: int, curve: CalibrationBins, alone: bool) -> Trace:
    """Intervals are drawn only for one class alone, since those of several would hide each other."""
    hover = class_hover(curve.level, "Predicted %{x:.3g}, observed <b>%{y:.3g}</b><extra></extra>")
    style = {"mode": "lines+markers", "line": class_line(k) | {"width": 1.5}, "marker": class_marker(k) | {"size": 7}}
    above, below = np.abs(np.array([curve.upper, curve.lower], float) - np.array(curve.observed, float)).tolist()
    more = {"error_y": se_bars(above) | {"arrayminus": below}} if alone else in_legend(curve.level)
    return trace("calibration", curve.predicted, curve.observed, hovertemplate=hover, **style, **more)
