"""Hover labels with the digits that their numbers warrant."""

import re
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.digits import format_for, is_width, power_of, significant
from batten.figures.style import Trace

_ROUNDED = re.compile(r"%\{([xyz]):\.(\d+)(~?g)\}")
_OF_INTERVAL = re.compile(r"(%\{(?:y|customdata\[[01]\]):)[^}]*")
_MOST_FOR_A_CHANCE = 8


def _numbers(values: Any) -> Floats:
    """None, if they are labels or dates."""
    if isinstance(next((one for one in values if one is not None), ""), str):
        return np.empty(0)
    numbers = np.array(values, dtype=float).ravel()
    return np.asarray(numbers[np.isfinite(numbers)])


def _digits_among(values: Floats, least: int) -> int:
    return significant(float(np.abs(values).max()), float(np.ptp(values)) / 100, least) if len(values) else least


def _interval_format(trace: Trace, percent: bool) -> str | None:
    """One format serves a whole trace, so it follows the narrower of its intervals."""
    ends = np.array(trace["customdata"], dtype=float).reshape(-1, 2)
    sizes, widths = np.abs(ends).max(axis=1), ends[:, 1] - ends[:, 0]
    if not (known := np.isfinite(widths) & (widths > 1e-14 * sizes)).any():
        return None
    sizes, widths = sizes[known], widths[known]
    width = float(np.quantile(widths, 0.1))
    if percent:
        return f".{min(max(-1 - power_of(width), 1), _MOST_FOR_A_CHANCE)}%"
    if np.quantile(widths, 0.9) > 100 * width or not is_width(width, sizes.max()):
        return f".{significant(1.0, float(np.quantile(widths / sizes, 0.1)), 3)}g"
    return format_for(float(sizes.max()), width)


def _with_digits(trace: Trace) -> None:
    template = trace["hovertemplate"]
    if "customdata[1]:" in template and (spec := _interval_format(trace, "%}" in template)):
        trace["hovertemplate"] = _OF_INTERVAL.sub(rf"\g<1>{spec}", template)
        return

    def finer(found: re.Match[str]) -> str:
        return f"%{{{found[1]}:.{_digits_among(_numbers(trace[found[1]]), int(found[2]))}{found[3]}}}"

    trace["hovertemplate"] = _ROUNDED.sub(finer, template)


def set_hover_digits(traces: list[Trace], x_axis: dict[str, Any]) -> None:
    """A label keeps the significant digits that it asks for, unless its values need more or have intervals."""
    hovered = [one for one in traces if one.get("hovertemplate")]
    for one in hovered:
        _with_digits(one)
    curves = [one for one in hovered if "customdata[1]:" in one["hovertemplate"]]
    for mark in (one for one in hovered if curves and len(one["y"]) < 3 and one not in curves):
        # So few values have no spread of their own.
        if spec := re.search(r"%\{y:[^}]*\}", curves[0]["hovertemplate"]):
            mark["hovertemplate"] = re.sub(r"%\{y:[^}]*\}", spec[0], mark["hovertemplate"])
    if hovered and x_axis.get("hoverformat") == ".5~g":
        x_axis["hoverformat"] = f".{max(_digits_among(_numbers(one['x']), 5) for one in hovered)}~g"
