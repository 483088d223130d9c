"""Subsets by size: which terms each holds, and the scores that choose among them. Size runs along every x axis."""

import math
from collections import Counter
from typing import Any

from batten.figures.layout import axis, figure, held_out_title, rule_label, upright
from batten.figures.style import colour, dots, finite, plain, se_bars, shortened, trace
from batten.methods.subset.result import SubsetFit
from batten.results.common import Figure, Value

_ROWS = 40


def subset_figures(fit: SubsetFit) -> dict[str, Figure]:
    figures = {"subsets": _members_figure(fit), "deviance": _deviance_figure(fit)}
    figures["information"] = _information_figure(fit)
    if any(finite(one.cp) for one in fit.sizes):
        figures["cp"] = _cp_figure(fit)
    return figures | ({"cv": _cv_figure(fit)} if fit.cv else {})


def _by_size(fit: SubsetFit, traces: list[dict[str, Any]], y: dict[str, Any], **more: Any) -> Figure:
    count = len(fit.sizes)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100) if count <= 16 * step)
    x = axis("Number of terms", range=[-0.5, count - 0.5], tick0=0, dtick=step)
    marks = [*more.pop("shapes", []), upright("chosen", fit.chosen.size, "solid", colour(1))]
    return figure(traces, x, y, shapes=marks, **more)


def _scores(role: str, name: str, values: list[Value], index: int = 0, **more: Any) -> dict[str, Any]:
    style = {"mode": "lines+markers", "line": {"color": colour(index), "width": 1.5}, "marker": {"size": 5}}
    hover = f"Size %{{x}}<br>{name}: %{{y:.6g}}<extra></extra>"
    return trace(role, list(range(len(values))), values, name=name, hovertemplate=hover, **style | more)


def _members_figure(fit: SubsetFit) -> Figure:
    """A square for each term of each subset. The terms that are in the most subsets come first."""
    counts = Counter(name for one in fit.sizes for name in one.term_names)
    chosen = set(fit.chosen.term_names)
    drawn = set(sorted(counts, key=lambda name: (name not in chosen, -counts[name]))[:_ROWS])
    names = sorted((name for name in fit.term_names if name in drawn), key=lambda name: -counts[name])
    rows = {name: row for row, name in enumerate(names)}
    side = max(3, min(13, math.floor(420 / len(fit.sizes))))

    def squares(role: str, sizes: list[int], index: int) -> dict[str, Any]:
        cells = [(size, name) for size in sizes for name in fit.sizes[size].term_names if name in rows]
        x, y = [size for size, _ in cells], [rows[name] for _, name in cells]
        marker = {"symbol": "square", "size": side, "color": colour(index)}
        return dots(role, x, y, marker, "Size %{x}: %{text}", text=[plain(name) for _, name in cells])

    others = [size for size in range(len(fit.sizes)) if size != fit.chosen.size]
    labels = [shortened(name, 24) for name in names]
    y = axis("", range=[max(len(names), 1) - 0.5, -0.5], tickvals=list(range(len(names))), ticktext=labels)
    traces = [squares("subset", others, 0), squares("chosen", [fit.chosen.size], 1)]
    return _by_size(fit, traces, y, meta={"terms_drawn": len(names), "terms": len(fit.term_names)})


def _deviance_figure(fit: SubsetFit) -> Figure:
    name = "Residual sum of squares" if fit.family.least_squares else "Deviance"
    return _by_size(fit, [_scores("deviance", name, [one.deviance for one in fit.sizes])], axis(name))


def _information_figure(fit: SubsetFit) -> Figure:
    traces = [
        _scores("information", name.upper(), [getattr(one, name) for one in fit.sizes], index, showlegend=True)
        for index, name in ((0, "bic"), (2, "aic"))
    ]
    return _by_size(fit, traces, axis("Information criterion"))


def _cp_figure(fit: SubsetFit) -> Figure:
    return _by_size(fit, [_scores("cp", "Cp", [one.cp for one in fit.sizes])], axis("Mallows’s Cp"))


def _cv_figure(fit: SubsetFit) -> Figure:
    assert fit.cv is not None
    name = held_out_title(fit.family)
    rules = {"minimum": fit.cv.size_min, "one SE": fit.cv.size_1se}
    # Large subsets can predict so badly that the minimum would be lost at the foot of a linear axis.
    means = [mean for mean in fit.cv.mean if mean is not None and finite(mean)]
    steep = bool(means) and min(means) > 0 and max(means) > 10 * means[0]
    return _by_size(
        fit,
        [_scores("cv", name, fit.cv.mean, error_y=se_bars(fit.cv.se))],
        axis(name, **({"type": "log", "dtick": "D2", "tickformat": ".3~g"} if steep else {})),
        shapes=[upright(rule, size) for rule, size in rules.items()],
        annotations=[rule_label(rule, size) for rule, size in rules.items()],
    )
