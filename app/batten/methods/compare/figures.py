"""The fits of a comparison, the best on top."""

from batten.figures.layout import axis, figure, held_out_title, upright
from batten.figures.style import colour, dots, plain
from batten.methods.compare.result import Ranking
from batten.results.common import Figure


def ranking_figure(result: Ranking) -> Figure:
    """The bars are the standard errors of the paired differences, which are what tells two fits apart."""
    ranked = sorted(((plain(fit.name), fit.score) for fit in result.fits if fit.score), key=lambda one: -one[1].rank)
    means, names = [score.held_out.mean for _, score in ranked], [name for name, _ in ranked]
    marker = {"color": [colour(int(score.rank == 1)) for _, score in ranked], "size": 9}
    errors = {"array": [score.difference.se for _, score in ranked], "color": colour(0, 0.6), "width": 0}
    points = dots("ranking", means, names, marker, "%{y}: %{x:.5g}", error_x=errors)
    best = upright("best", means[-1], line=colour(1))
    return figure([points], axis(held_out_title(result.family)), axis("", type="category"), shapes=[best])
