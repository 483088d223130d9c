"""Importance, partial dependence, and the score that chooses an adaptive model's size."""

from typing import Any

import numpy as np

from batten.figures.class_style import class_hover, class_line, class_marker, in_legend
from batten.figures.layout import PANEL_MARGIN, axis, axis_format, figure, held_out_title, levels_axis, upright
from batten.figures.style import Trace, bars, colour, dots, plain, shortened, trace
from batten.figures.times import with_times
from batten.methods.adaptive.result import AdaptiveResult, CartFit, ClassDependence, MarsFit, MartFit, PartialDependence
from batten.results.common import Cells, Figure, Values

_BARS = 15
_LEVELS = 40


def adaptive_figures(fit: MarsFit | CartFit | MartFit, times: frozenset[str]) -> dict[str, Figure]:
    figures = {"importance": _importance_figure(fit)} | _score_figures(fit)
    y, steps = _dependence_axis(fit), not isinstance(fit, MarsFit)
    for curve in fit.partial_dependence:
        along = "x" if curve.column in times and curve.deciles else ""
        figures[f"partial-dependence:{curve.column}"] = with_times(_dependence_figure(curve, y, steps), along)
    return figures


def _importance_figure(fit: AdaptiveResult) -> Figure:
    shown = fit.importance[:_BARS]
    shares, names = [one.share for one in shown], [plain(one.column) for one in shown]
    hover = "%{customdata}: <b>%{x:.1%}</b>"
    return figure(
        [bars("importance", shares, list(range(len(shown))), hover, customdata=names, width=0.6)],
        axis("Share of importance", tickformat=".0%", range=[0, 1.04 * (shares[0] or 1)]),
        levels_axis("", [shortened(one.column, 24) for one in shown]) | {"range": [len(shown) - 0.5, -0.5]},
        margin={"l": 8, "r": 16, "t": 8, "b": 44},
        meta={"columns_drawn": len(shown), "columns": len(fit.importance)},
    )


def _dependence_axis(fit: AdaptiveResult) -> dict[str, Any]:
    """One for all the panels, with room below for the deciles."""
    title = "Mean probability" if fit.family.categorical else fit.family.words.average_link
    values = np.array([one for curve in fit.partial_dependence for _, y in _lines(curve) for one in y], dtype=float)
    values = values[np.isfinite(values)]
    if len(values) and (margin := float(np.ptp(values))):
        return axis(title, range=[float(values.min()) - margin / 9, float(values.max()) + margin / 16])
    return axis(title)


def _lines(curve: PartialDependence | ClassDependence) -> list[tuple[str | None, Values]]:
    return list(curve.classes.items()) if isinstance(curve, ClassDependence) else [(None, curve.link)]


def _dependence_figure(curve: PartialDependence, y: dict[str, Any], steps: bool) -> Figure:
    if curve.deciles is None:
        shown = [str(level) for level in curve.x[:_LEVELS]]
        drawn = [_level_dots(k, name, shown, values) for k, (name, values) in enumerate(_lines(curve))]
        x = levels_axis(curve.column, [shortened(level, 16) for level in shown])
        return figure(drawn, x, y, margin=PANEL_MARGIN, meta={"levels_drawn": len(shown), "levels": len(curve.x)})
    drawn = [_line(k, name, curve.x, values, steps) for k, (name, values) in enumerate(_lines(curve))]
    rug = [upright("decile", value, "solid") | {"y1": 0.035} for value in curve.deciles]
    return figure(drawn, axis(curve.column, **axis_format(curve.type)), y, shapes=rug, margin=PANEL_MARGIN)


def _level_dots(k: int, name: str | None, levels: list[str], values: Values) -> Trace:
    marker, hover = class_marker(k) | {"size": 10}, class_hover(name, "%{text}: <b>%{y:.4g}</b>")
    x, text = list(range(len(levels))), list(map(plain, levels))
    return dots("dependence", x, values[: len(x)], marker, hover, text=text, **in_legend(name))


def _line(k: int, name: str | None, x: Cells, values: Values, steps: bool) -> Trace:
    line = class_line(k) | {"width": 2, "shape": "hvh" if steps else "linear"}
    hover = class_hover(name, "%{x}: <b>%{y:.4g}</b><extra></extra>")
    return trace("dependence", x, values, line=line, hovertemplate=hover, **in_legend(name))


def _score_figures(fit: MarsFit | CartFit | MartFit) -> dict[str, Figure]:
    sizes = [one.size for one in fit.sizes]
    noun = "Terms" if isinstance(fit, MarsFit) else "Leaves" if isinstance(fit, CartFit) else "Trees"
    x = axis(noun, **({"dtick": 1} if sizes[-1] < 12 else {}))
    if isinstance(fit, CartFit) and sizes[-1] > 20:
        x = axis(noun, type="log", tickvals=[step * 10**power for power in range(4) for step in (1, 2, 5)])
    marks = [upright("chosen", fit.chosen.size, "solid", colour(1))]

    def score(role: str, values: list[float | None]) -> Trace:
        mode = "lines" if len(sizes) > 60 or isinstance(fit, MartFit) else "lines+markers"
        style = {"line": {"color": colour(0), "width": 1.75}, "marker": {"size": 5}}
        return trace(role, sizes, values, mode=mode, hovertemplate="%{x}: %{y:.5g}<extra></extra>", **style)

    if isinstance(fit, MarsFit) and fit.cv is None:
        return {"gcv": figure([score("gcv", [one.gcv for one in fit.sizes])], x, axis("GCV"), shapes=marks)}
    if fit.cv is None:
        assert not isinstance(fit, MarsFit)
        deviance = score("deviance", [one.deviance for one in fit.sizes])
        return {"deviance": figure([deviance], x, axis("Deviance"), shapes=marks)}
    mean, se = np.array([fit.cv.mean, fit.cv.se], dtype=float)
    outline = np.append(mean + se, (mean - se)[::-1]).tolist()
    band = trace("band", sizes + sizes[::-1], outline, fill="toself", fillcolor=colour(0, 0.15), hoverinfo="skip")
    rules = [upright("minimum", fit.cv.size_min), upright("one SE", fit.cv.size_1se)]
    working = isinstance(fit, MarsFit) and not fit.family.least_squares
    y = axis("Held-out working error" if working else held_out_title(fit.family))
    return {"cv": figure([band | {"line": {"width": 0}}, score("cv", fit.cv.mean)], x, y, shapes=rules + marks)}
