"""A fit's figures, for Plotly in Python."""

from typing import TYPE_CHECKING, Any

from batten.data.table import label_of
from batten.errors import BattenError, hint, listed, quoted
from batten.estimators.asking import OF_CURVES, Asker
from batten.estimators.panels import panels
from batten.estimators.replies import Reply, fits_of
from batten.figures.style import plain
from batten.results.common import Figure

if TYPE_CHECKING:
    from plotly import graph_objects

_PANELS = 24
_OF_A_TERM = "term:", "chances:", "partial-dependence:"
_NATURAL = "tree", "path", "subsets", "terms", "curve", "importance"
_DIAGNOSTICS = "residuals", "leverage", "quantiles", "calibration"
# A figure that only comes when a field asks for it.
_ASKED_BY: dict[str, tuple[str, Any]] = dict.fromkeys(_DIAGNOSTICS, ("diagnostics", True)) | {
    "derivative": ("derivative", 1),
    "differences": ("difference", {}),
    "centiles": ("centiles", [3, 50, 97]),
}
_BRINGS = {"reference": "contrast", "horizons": "risks", "difference": "differences"}
_BRINGS |= {"derivative": "derivative", "centiles": "centiles", "diagnostics": "residuals"}


def _together(named: list[tuple[str, Figure]], noun: str) -> Figure:
    figure = panels(named[:_PANELS])
    if len(named) > _PANELS:
        title = {"text": plain(f"The first {_PANELS} of {len(named):,} {noun}"), "font": {"size": 12}}
        figure["layout"]["title"] = title | {
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6, "r": 30},
        }
    return figure


def _own(fit: Reply) -> dict[str, Figure]:
    figures: dict[str, Figure] = fit.get("figures", {})
    terms = [(name.partition(":")[2], one) for name, one in figures.items() if name.startswith(_OF_A_TERM)]
    return figures | ({"terms": _together(terms, "terms") if len(terms) > 1 else terms[0][1]} if terms else {})


def _of_groups(reply: Reply, name: str) -> Figure:
    found = [(label_of(level), fit["figures"][name]) for level, fit in fits_of(reply) if name in fit.get("figures", {})]
    return found[0][1] if "scene" in found[0][1]["layout"] else _together(found, "groups")


def _natural(asker: Asker, reply: Reply, names: list[str], fields: dict[str, Any]) -> str:
    """Whoever says how a curve is to be drawn wants that curve."""
    wanted = [_BRINGS[field] for field in fields if field in _BRINGS]
    one_term = asker.method in OF_CURVES and len(reply.get("terms", ())) < 2
    wanted += ["curve"] if one_term or fields else []
    if not names:
        raise BattenError("This model has nothing to draw.")
    return next((name for name in [*wanted, *_NATURAL] if name in names), names[0])


def _unknown(asker: Asker, name: str, names: list[str]) -> BattenError:
    family = asker.request.family
    if asker.method in OF_CURVES and not family.categorical:
        more = ["derivative", *(() if family.censored else _DIAGNOSTICS[: 3 + family.binary])]
        names = list(dict.fromkeys([*names, *more, *(() if family.censored or family.labelled else ["centiles"])]))
    near = hint(name, names) if names else ""
    near = f"{near} " if near.startswith("Did") else ""
    needs = "".join(f"It needs '{field}'. " for field in ("reference", "horizons") if _BRINGS[field] == name)
    return BattenError(f"No figure {quoted(name)}. {needs or near}This fit has {listed(names, 40) or 'none'}.")


def plot(asker: Asker, name: str | None, fields: dict[str, Any]) -> "graph_objects.Figure":
    """A figure that the groups do not share has a panel for each."""
    from plotly import graph_objects

    fields = {field: value for field, value in fields.items() if value is not None}
    if name in _ASKED_BY and asker.method in OF_CURVES and _ASKED_BY[name][0] not in asker.fields:
        fields = dict([_ASKED_BY[name]]) | fields
    asker.require_fields(fields)
    reply = asker.ask(**fields | {"figures": True})
    figures = _own(reply)
    each = [own for _, fit in fits_of(reply) for own in fit.get("figures", ())] if asker.by else []
    names = list(dict.fromkeys([*figures, *each]))
    name = _natural(asker, reply, names, fields) if name is None else name
    if name not in names:
        raise _unknown(asker, str(name), names)
    figure = graph_objects.Figure(figures[name] if name in figures else _of_groups(reply, name))
    return figure.update_layout(template="plotly_white")
