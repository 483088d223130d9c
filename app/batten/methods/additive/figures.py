"""One panel for each term of an additive model, on the link scale, with its partial residuals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.figures.curves import curve_figure
from batten.figures.drawn import PartialResiduals, Scatter
from batten.figures.layout import PANEL_MARGIN, axis, figure, level, levels_axis
from batten.figures.style import GREY, colour, dots, plain
from batten.figures.times import with_times
from batten.methods.additive.random_figures import effects_figure
from batten.methods.additive.result import AdditiveFit, Coefficient, TermFit
from batten.methods.additive.surface_figures import contour_figure, surface_figure
from batten.results.common import Figure
from batten.results.curves import Curve

_LEVELS = 60
_FAINT = {"color": GREY, "size": 4, "opacity": 0.3}
_HOVER = "%{text}<br><b>%{y:.4g}</b> (%{customdata[0]:.4g} to %{customdata[1]:.4g})"


def term_figures(fit: AdditiveFit, terms: Sequence[TermFit], partials: Sequence[PartialResiduals]) -> dict[str, Figure]:
    """`term:NAME` for each term that can be drawn, and `surface:NAME` for a surface in three dimensions."""
    figures, title = {}, f"Effect on the {fit.family.link.scale}" if fit.family.link.scale else "Effect"
    for term, rows in zip(terms, partials, strict=False):
        key = f"term:{term.name}"
        if term.surface:
            figures[key] = with_times(contour_figure(term.surface, rows, title), rows.times)
            figures[f"surface:{term.name}"] = with_times(surface_figure(term.surface, rows), rows.times)
        elif term.effects:
            figures[key] = effects_figure(term, term.effects, title)
        elif term.curve or term.levels:
            figures[key] = with_times(_curves_figure(term, rows, title), rows.times.strip("y"))
        elif term.coefficients and term.baseline is not None:
            figures[key] = _category_figure(term, term.coefficients[:_LEVELS], rows, title)
    return figures


def _framed(panel: Figure, ends: Sequence[float | None], residual: Floats) -> Figure:
    """A rare event's working residual can be in the hundreds, so the axis leaves out those far from the rest."""
    residual, drawn = residual[np.isfinite(residual)], np.array(ends, dtype=float)
    if not len(residual):
        return panel
    core = np.append(drawn[np.isfinite(drawn)], np.quantile(residual, [0.05, 0.95]))
    near = (residual >= core.min() - np.ptp(core) / 2) & (residual <= core.max() + np.ptp(core) / 2)
    if not near.all() and np.ptp(core):
        shown = np.append(core, residual[near])
        margin = np.ptp(shown) / 25
        panel["layout"]["yaxis"]["range"] = [float(shown.min() - margin), float(shown.max() + margin)]
        panel["layout"]["meta"]["points_beyond"] = int((~near).sum())
    return panel


def _curves_figure(term: TermFit, rows: PartialResiduals, title: str) -> Figure:
    def scatter(chosen: Any) -> Scatter:
        return Scatter(rows.x_names[0], title, rows.kinds[0], rows.x[0][chosen], rows.residual[chosen])

    fits: list[tuple[str | None, Curve, Scatter]] = [(None, term.curve, scatter(slice(None)))] if term.curve else []
    fits += [(one.level, one.curve, scatter(rows.level == code)) for code, one in enumerate(term.levels or [])]
    panel = curve_figure(fits)
    panel["layout"]["margin"] = PANEL_MARGIN
    for points in (one for one in panel["data"] if one["meta"]["role"] == "points"):
        points["marker"] |= {"size": 4, "opacity": min(points["marker"]["opacity"], 0.4)}
    return _framed(panel, [end for _, curve, _ in fits for end in (*curve.lower, *curve.upper)], rows.residual)


def _category_figure(term: TermFit, coefficients: Sequence[Coefficient], rows: PartialResiduals, title: str) -> Figure:
    """Each level against the baseline, which comes first."""
    names = [plain(name) for name in (term.baseline, *(c.name.removeprefix(f"{term.name}=") for c in coefficients))]
    estimate, lower, upper = (
        np.array([0, *(getattr(one, field) for one in coefficients)], dtype=float)
        for field in ("estimate", "lower", "upper")
    )
    codes = np.zeros(len(rows.residual), np.int64) if rows.level is None else rows.level
    shown, places = codes < len(names), list(range(len(names)))
    x = codes[shown] + np.random.default_rng(0).uniform(-0.22, 0.22, int(shown.sum()))
    points = dots("points", x.round(3).tolist(), rows.residual[shown].tolist(), _FAINT)
    reach = {"array": (upper - estimate).tolist(), "arrayminus": (estimate - lower).tolist()}
    effects = dots("coefficients", places, estimate.tolist(), {"color": colour(0), "size": 9}, _HOVER, text=names)
    effects["error_y"] = reach | {"color": colour(0), "thickness": 2, "width": 6}
    effects["customdata"] = np.column_stack([lower, upper]).tolist()
    axes = levels_axis(term.columns[0], names), axis(title)
    meta = {"levels_drawn": len(names), "levels": len(term.coefficients or []) + 1}
    panel = figure([points, effects], *axes, shapes=[level("zero", 0)], meta=meta, margin=PANEL_MARGIN)
    return _framed(panel, [*lower, *upper], rows.residual[shown])
