"""What a path can be asked for besides itself: its rival penalties, its stability and its solvers' traces."""

from collections.abc import Sequence
from typing import Literal

from batten.figures.style import axis, colour, figure, held_out_title, plain, trace
from batten.results.common import Figure
from batten.results.paths import Candidate, PathFit, SolverTrace, Stability

_BARS = 20
_SOLVERS = ["coordinate-descent", "lars", "ista", "fista"]
# A log axis has no place for 0.
_FLOOR = 1e-12


def extra_figures(fit: PathFit) -> dict[str, Figure]:
    figures = {}
    if fit.candidates:
        figures["candidates"] = _candidates(fit, fit.candidates)
    if fit.stability:
        figures["stability"] = _stability(fit.stability)
    if fit.traces:
        figures["trace-iterations"] = _traces(fit.traces, "iterations")
        figures["trace-seconds"] = _traces(fit.traces, "seconds")
    return figures


def _candidates(fit: PathFit, candidates: Sequence[Candidate]) -> Figure:
    def label(one: Candidate) -> str:
        return ", ".join(
            f"{name} {value:g}" for name, value in (("q", one.q), ("relax", one.relax)) if value is not None
        )

    won = [(one.q, one.relax) == (fit.chosen.q, fit.chosen.relax) for one in candidates]
    points = trace(
        "candidates",
        [label(one) for one in candidates],
        [one.mean for one in candidates],
        mode="markers",
        marker={"color": [colour(int(best)) for best in won], "size": 9},
        error_y={"array": [one.se for one in candidates], "color": "#8888", "thickness": 1, "width": 0},
        hovertemplate="%{x}: %{y:.5g}<extra></extra>",
    )
    return figure([points], axis("", type="category"), axis(held_out_title(fit.family)))


def _stability(stability: Stability) -> Figure:
    shown = sorted(stability.shares.items(), key=lambda item: -(item[1] or 0))[:_BARS]
    bars = {
        "type": "bar",
        "meta": {"role": "stability"},
        "orientation": "h",
        "x": [share for _, share in shown],
        "y": [plain(name) for name, _ in shown],
        "marker": {"color": colour(0)},
        "hovertemplate": "%{y}: %{x:.0%}<extra></extra>",
    }
    return figure(
        [bars],
        axis("Selected", range=[0, 1.02], tickformat=".0%"),
        axis("", type="category", autorange="reversed", dtick=1),
    )


def _traces(traces: Sequence[SolverTrace], against: Literal["iterations", "seconds"]) -> Figure:
    lines = [
        trace(
            "trace",
            getattr(one, against)[1:],
            [max(value or 0.0, _FLOOR) for value in one.optimality[1:]],
            name=one.solver,
            mode="lines+markers",
            marker={"size": 3},
            line={"color": colour(_SOLVERS.index(one.solver))},
            showlegend=True,
        )
        for one in traces
    ]
    x = axis(against.capitalize(), type="log", dtick=1, exponentformat="power")
    return figure(lines, x, axis("Violation of optimality / λ", type="log", exponentformat="power"))
