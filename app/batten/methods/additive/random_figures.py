"""The panel of a random term: its levels' effects in order, each with its interval."""

from collections.abc import Sequence

import numpy as np

from batten.figures.layout import PANEL_MARGIN, axis, figure, level, levels_axis
from batten.figures.style import colour, dots, plain
from batten.methods.additive.result import Coefficient, TermFit
from batten.results.common import Figure

_LABELLED = 30
_HOVER = "%{text}<br><b>%{y:.4g}</b> (%{customdata[0]:.4g} to %{customdata[1]:.4g})"


def effects_figure(term: TermFit, effects: Sequence[Coefficient], title: str) -> Figure:
    names, few, (column, *slope) = [plain(one.name) for one in effects], len(effects) <= _LABELLED, term.columns
    estimate, lower, upper = np.array([(one.estimate, one.lower, one.upper) for one in effects], dtype=float).T
    marker = {"color": colour(0), "size": 8 if few else 4}
    points = dots("coefficients", list(range(len(names))), estimate.tolist(), marker, _HOVER, text=names)
    reach = {"array": (upper - estimate).tolist(), "arrayminus": (estimate - lower).tolist()}
    points["error_y"] = reach | {"color": colour(0, 1.0 if few else 0.4), "thickness": 2 if few else 1, "width": 0}
    points["customdata"] = np.column_stack([lower, upper]).tolist()
    x = levels_axis(column, names) if few else axis(f"{column}, in order", showticklabels=False, showgrid=False)
    y = axis(f"{title} for each unit of {slope[0]}" if slope else title)
    meta = {"levels_drawn": len(names), "levels": term.level_count}
    return figure([points], x, y, shapes=[level("zero", 0)], meta=meta, margin=PANEL_MARGIN)
