"""Telling the traces of classes apart, however many there are."""

from typing import Any

from batten.figures.style import PALETTE, colour, plain, shortened

_DASHES = "solid", "dash", "dot", "dashdot"
_SYMBOLS = "circle", "square", "diamond", "triangle-up"


def class_line(k: int) -> dict[str, Any]:
    return {"color": colour(k), "dash": _DASHES[k // len(PALETTE) % len(_DASHES)]}


def class_marker(k: int) -> dict[str, Any]:
    return {"color": colour(k), "symbol": _SYMBOLS[k // len(PALETTE) % len(_SYMBOLS)]}


def class_hover(name: str | None, template: str) -> str:
    return template if name is None else f"{plain(name)}<br>{template}"


def in_legend(name: str | None) -> dict[str, Any]:
    return {} if name is None else {"name": shortened(name, 20), "showlegend": True}
