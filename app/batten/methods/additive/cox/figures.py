"""A Cox model's panels: each term's effect, and how that drifts over follow-up."""

from collections.abc import Sequence
from dataclasses import replace

from batten.figures.curves import interval_traces
from batten.figures.drawn import PartialResiduals
from batten.figures.layout import PANEL_MARGIN, axis, figure, level
from batten.figures.style import colour, trace
from batten.figures.times import with_times
from batten.methods.additive.cox.result import CoxFit, EffectOverTime
from batten.methods.additive.figures import term_figures
from batten.methods.additive.result import TermFit
from batten.results.common import Figure

_TITLES = {"log-hazard-ratio": "Log hazard ratio", "multiple": "Multiple of the fitted effect"}


def effect_panels(fit: CoxFit, terms: Sequence[TermFit], partials: Sequence[PartialResiduals]) -> dict[str, Figure]:
    """A censored row's residual says little, so only the rug is left of the rows."""
    panels = term_figures(fit, terms, [replace(rows, residual=0 * rows.residual.clip(-1, 1)) for rows in partials])
    for panel in (panels.get(f"term:{term.name}") for term in fit.terms if not term.surface):
        if panel is not None:
            panel["data"] = [one for one in panel["data"] if one["meta"]["role"] != "points"]
            panel["layout"]["shapes"] = [level("zero", 0)]
            panel["layout"]["meta"] |= {"points_drawn": 0}
    return panels


def _drift_figure(drift: EffectOverTime, time: str) -> Figure:
    stroke = {"color": colour(1), "width": 2, "dash": "dash"}
    ends, hover = [drift.times[0], drift.times[-1]], "The model's: %{y:.4g}<extra></extra>"
    constant = trace("constant", ends, [drift.constant] * 2, line=stroke, hovertemplate=hover)
    traces = interval_traces(drift.times, drift, 0, "Over time", True, True)
    traces.append(constant | {"name": "Constant", "showlegend": True})
    axes = axis(time, hoverformat=".5~g"), axis(_TITLES[drift.scale])
    return figure(traces, *axes, shapes=[level("zero", 0)], margin=PANEL_MARGIN | {"t": 28})


def drift_panels(fit: CoxFit, time: str, clock: bool) -> dict[str, Figure]:
    return {
        f"hazards:{term.name}": with_times(_drift_figure(term.hazards_check.drift, time), "x" * clock)
        for term in fit.terms
        if term.hazards_check and term.hazards_check.drift
    }
