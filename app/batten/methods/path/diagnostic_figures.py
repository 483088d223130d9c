"""What a path can be asked for besides itself: its rival penalties, its stability and its solvers' traces."""

import math
from collections.abc import Sequence
from typing import Literal

from batten.figures.layout import axis, figure, held_out_title
from batten.figures.style import bars, colour, dots, plain, trace
from batten.methods.path.result import Candidate, PathFit, SolverTrace, Stability
from batten.results.common import Figure

_BARS = 20
_SOLVERS = ["coordinate-descent", "lars", "ista", "fista"]
# A log axis has no place for 0.
_FLOOR = 1e-12


def path_diagnostics(fit: PathFit) -> dict[str, Figure]:
    figures = {}
    if fit.candidates:
        figures["candidates"] = _candidates(fit, fit.candidates)
    if fit.stability:
        figures["stability"] = _stability(fit.stability)
    if fit.traces:
        figures["trace-iterations"] = _traces(fit.traces, "iterations")
        figures["trace-objective"] = _traces(fit.traces, "iterations", objective=True)
        figures["trace-seconds"] = _traces(fit.traces, "seconds")
    return figures


def _candidates(fit: PathFit, candidates: Sequence[Candidate]) -> Figure:
    def label(one: Candidate) -> str:
        settings = ("q", one.q), ("relax", one.relax)
        return ", ".join(f"{name} {value:g}" for name, value in settings if value is not None)

    won = [(one.q, one.relax) == (fit.chosen.q, fit.chosen.relax) for one in candidates]
    labels, means = [label(one) for one in candidates], [one.mean for one in candidates]
    marker = {"color": [colour(int(best)) for best in won], "size": 9}
    errors = {"array": [one.se for one in candidates], "color": "#8888", "thickness": 1, "width": 0}
    points = dots("candidates", labels, means, marker, "%{x}: %{y:.5g}", error_y=errors)
    return figure([points], axis("", type="category"), axis(held_out_title(fit.family)))


def _stability(stability: Stability) -> Figure:
    shown = sorted(stability.shares.items(), key=lambda item: -(item[1] or 0))[:_BARS]
    return figure(
        [bars("stability", [share for _, share in shown], [plain(name) for name, _ in shown], "%{y}: %{x:.0%}")],
        axis("Selected", range=[0, 1.02], tickformat=".0%"),
        axis("", type="category", autorange="reversed", dtick=1),
    )


def _traces(
    traces: Sequence[SolverTrace], against: Literal["iterations", "seconds"], objective: bool = False
) -> Figure:
    best = min(value or 0.0 for one in traces for value in one.objective)
    lines = []
    for one in traces:
        values = [((value or 0.0) - best) / (best or 1.0) for value in one.objective] if objective else one.optimality
        heights = [max(value or 0.0, _FLOOR) for value in values[1:]]
        style = {"mode": "lines+markers", "marker": {"size": 3}, "line": {"color": colour(_SOLVERS.index(one.solver))}}
        lines.append(trace("trace", getattr(one, against)[1:], heights, name=one.solver, showlegend=True, **style))
    # The axis runs out to whole decades, since only those have ticks.
    places = [place for line in lines for place in line["x"] if place] or [1]
    ends = [math.floor(math.log10(min(places))) - 0.05, math.ceil(math.log10(max(places))) + 0.05]
    x = axis(against.capitalize(), type="log", exponentformat="power", dtick=1, range=ends)
    title = "Objective’s relative excess" if objective else "Violation of optimality / λ"
    return figure(lines, x, axis(title, type="log", exponentformat="power"))
