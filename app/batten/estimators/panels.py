"""Several figures as the panels of one."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from batten.figures.style import shortened
from batten.results.common import Figure

_AXIS = re.compile(r"([xy])(?:axis)?(\d*)( domain)?")
# In pixels; and then as shares of the whole width.
_PANEL, _GAP, _TOP = 240, 110, 50
_BESIDE, _BAR = 0.11, 0.05


class _Place(NamedTuple):
    """A panel's part of the whole, by letter; and how many axes of each letter come before its own."""

    spans: dict[str, tuple[float, float]]
    before: int

    def scaled(self, letter: str, share: float) -> float:
        low, high = self.spans[letter]
        return low + (high - low) * share

    def renamed(self, name: str, word: str = "") -> str:
        if not (found := _AXIS.fullmatch(name)):
            return name
        count = self.before + int(found[2] or 1)
        return f"{found[1]}{word}{count if count > 1 else ''}{found[3] or ''}"

    def axis(self, name: str, own: dict[str, Any]) -> dict[str, Any]:
        own = {"anchor": "y" if name[0] == "x" else "x"} | own
        links = {
            key: self.renamed(own[key]) for key in ("anchor", "overlaying", "matches", "scaleanchor") if key in own
        }
        return own | links | {"domain": [self.scaled(name[0], end) for end in own.get("domain", (0, 1))]}

    def mark(self, own: dict[str, Any]) -> dict[str, Any]:
        """A shape or an annotation."""
        own = dict(own)
        for letter in "xy":
            own[f"{letter}ref"] = self.renamed(reference := own.get(f"{letter}ref", letter))
            ends = own.keys() & {letter, f"{letter}0", f"{letter}1"} if reference == "paper" else ()
            own |= {end: self.scaled(letter, own[end]) for end in ends}
        return own

    def trace(self, own: dict[str, Any]) -> dict[str, Any]:
        own = own | {f"{letter}axis": self.renamed(own.get(f"{letter}axis", letter)) for letter in "xy"}
        if "colorbar" in own:
            (low, high), right = self.spans["y"], self.spans["x"][1]
            own["colorbar"] = own["colorbar"] | {"x": right, "xpad": 4, "y": (low + high) / 2, "len": high - low}
            own["colorbar"]["title"] = None
        return own


def _legend(panel: Figure) -> list[Any]:
    return [(one.get("name"), one.get("legendgroup")) for one in panel["data"] if one.get("showlegend")]


def panels(named: Sequence[tuple[str, Figure]]) -> Figure:
    """A panel has a legend of its own, unless all have the same."""
    across = min(len(named), 2 if len(named) in (2, 4) else 3)
    down, legends = math.ceil(len(named) / across), [_legend(panel) for _, panel in named]
    height, before, shared = down * (_PANEL + _GAP) - _GAP, 0, all(one == legends[0] for one in legends)
    layout: dict[str, Any] = {"shapes": [], "annotations": [], "hovermode": "closest"}
    data: list[dict[str, Any]] = []
    for k, (title, panel) in enumerate(named):
        row, column = divmod(k, across)
        gap, top = _BESIDE, 1 - row * (_PANEL + _GAP) / height
        left, width = column * (1 + gap) / across, (1 + gap) / across - gap
        width -= _BAR * any("colorbar" in one for one in panel["data"])
        place = _Place({"x": (left, min(left + width, 1)), "y": (max(top - _PANEL / height, 0), top)}, before)
        axes = {name: own for name, own in panel["layout"].items() if _AXIS.fullmatch(name)}
        if column and axes["yaxis"].get("title") == named[k - 1][1]["layout"]["yaxis"].get("title"):
            axes["yaxis"] = axes["yaxis"] | {"title": None}
        layout |= {place.renamed(name, "axis"): place.axis(name, own) for name, own in axes.items()}
        for marks in "shapes", "annotations":
            layout[marks] += map(place.mark, panel["layout"].get(marks, ()))
        above = {"x": left, "y": top, "xanchor": "left", "yanchor": "bottom", "xref": "paper", "yref": "paper"}
        layout["annotations"].append(above | {"text": f"<b>{shortened(title, 36)}</b>", "showarrow": False})
        traces = list(map(place.trace, panel["data"]))
        if shared:
            traces = [one | {"showlegend": False} for one in traces] if k else traces
        else:
            legend = f"legend{k + 2}"
            layout[legend] = {"x": left, "y": top, "yanchor": "top", "bgcolor": "#fffb", "font": {"size": 10}}
            layout[legend]["tracegroupgap"] = 0
            traces = [one | {"legend": legend, "legendgroup": f"{k} {one.get('legendgroup')}"} for one in traces]
        data, before = data + traces, before + max(int(name[5:] or 1) for name in axes)
    legend_above = {"orientation": "h", "x": 0, "y": 1 + 24 / height, "yanchor": "bottom"}
    margin = {"l": 60, "r": 50, "t": _TOP, "b": 60}
    return {"data": data, "layout": layout | {"legend": legend_above, "margin": margin, "height": height + _TOP + 60}}
