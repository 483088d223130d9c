"""The answers in one fit's reply, as columns. `types` are those of the data's columns."""

from collections.abc import Mapping
from typing import Any

from batten.data.table import ColumnType, label_of
from batten.errors import BattenError, ColumnError, hint, quoted
from batten.estimators.replies import Columns, Reply, flat, led_by, length, of_rows, stacked, typed
from batten.results.columns import prediction_columns

Types = Mapping[str, ColumnType]
_ENDS = "estimate", "lower", "upper"


def _along(column: str, curve: Reply, types: Types, held: Reply | None = None) -> Columns:
    columns = dict(prediction_columns({name: own for name, own in curve.items() if name not in ("x", "observed")}))
    for name, cell in (held or {}).items():
        columns |= {f"held_{name}": typed([cell], types.get(name)) * len(curve["x"])} if name != column else {}
    return led_by(column, typed(curve["x"], types[column]), columns)


def _among(curves: list[Reply], column: str | None) -> Reply:
    by_column = {one["column"]: one for one in curves}
    if not by_column:
        raise BattenError("This model is a constant, so it has no curve.")
    if column is not None and column not in by_column:
        raise ColumnError(f"There is no curve along {quoted(column)}. {hint(column, by_column)}")
    return curves[0] if column is None else by_column[column]


def curve(fit: Reply, types: Types, along: str | None) -> Columns:
    if "partial_dependence" in fit:
        own = _among(fit["partial_dependence"], along)
        values = {f"{level}_mean": one for level, one in own.get("classes", {}).items()} or {"link": own["link"]}
        return led_by(own["column"], typed(own["x"], own["type"]), values)
    if "curves" in fit:
        own = _among(fit["curves"], along or fit["along"])
        return _along(own["column"], own, types, fit["held"])
    if fit["curve"] is None:
        raise BattenError(
            "This model has no number or date column to draw a curve along. For the levels of a category, give "
            "hold='average', or use predict."
        )
    return _along(fit.get("along") or str(along), fit["curve"], types, fit.get("held"))


def _dated(columns: Columns, kind: ColumnType | None) -> Columns:
    return columns | {name: typed(columns[name], kind) for name in ("x", "lower", "upper")}


def _stretches(kind: str, stretches: list[Reply], **more: Any) -> list[Reply]:
    return [{"kind": kind, "lower": one["start"], "upper": one["end"]} | more for one in stretches]


def features(fit: Reply, kind: ColumnType | None) -> Columns:
    found = fit.get("features", {})
    rows = [row for name in ("rising", "falling") for row in _stretches(name, found.get(name, []), sure=True)]
    rows += [{"kind": name} | one for name in ("peak", "trough") for one in found.get(f"{name}s", [])]
    return _dated(of_rows(rows, ["kind", "x", "lower", "upper", "mean", "sure"]), kind)


def inverse(fit: Reply, kind: ColumnType | None) -> Columns:
    rows = []
    for one in fit.get("inverse", []):
        own = [{"kind": "crossing", "y": one["y"]} | crossing for crossing in one["crossings"]]
        rows += own + _stretches("plausible", one["plausible"], y=one["y"]) or [{"kind": "never", "y": one["y"]}]
    return _dated(of_rows(rows, ["y", "kind", "x", "lower", "upper"]), kind)


def differences(found: list[Reply], along: str, types: Types) -> Columns:
    parts = []
    for one in found:
        count, x = len(one["x"]), one["x"]
        columns = {name: one[name] for name in (*_ENDS, "se")} | dict(
            prediction_columns(one["simultaneous"], "simultaneous_")
        )
        for side in "above", "below":
            columns[side] = [any(part["start"] <= cell <= part["end"] for part in one[side]) for cell in x]
        columns = {name: [one[name]] * count for name in ("level", "baseline", "scale")} | columns
        parts.append(led_by(along, typed(x, types[along]), columns))
    return stacked(parts) or of_rows([], [along, "level", "baseline", "scale", *_ENDS])


def _text(cell: Any) -> str | None:
    """Levels and numbers share a column."""
    return None if cell is None else label_of(cell)


def ratios(fit: Reply) -> Columns:
    rows = []
    for one in fit["ratios"]:
        compared = {name: _text(one[name]) for name in ("value", "against")}
        own = {name: value for name, value in one.items() if name != "held"}
        rows.append(own | compared | flat(one["held"], "held"))
    return of_rows(rows, ["column", "term", "kind", "value", "against", "step", *_ENDS, "p_value"])


def diagnostics(fit: Reply, part: str) -> Columns:
    found = fit["diagnostics"]
    if part == "residuals":
        return {"row": [row - 1 for row in found["row"]]} | {
            name: found[name] for name in ("fitted", "residual", "leverage")
        }
    if part == "checks":
        return of_rows({"check": name} | found[name] for name in ("autocorrelation", "uneven_spread", "overdispersion"))
    if part not in found:
        raise BattenError("Only a model of events has a 'calibration'.")
    return dict(found[part])


def centile_check(fit: Reply, types: Types) -> Columns:
    check = fit["centile_check"]
    parts = [{"start": None, "end": None, "rows": check["rows"]}, *check["fifths"]]
    columns = of_rows(
        {"centile": one["centile"]} | part | share
        for one in check["shares"]
        for part, share in zip(parts, [one["overall"], *one["fifths"]], strict=True)
    )
    return columns | {name: typed(columns[name], types.get(check["along"])) for name in ("start", "end")}


def _steps(curve: Reply) -> Columns:
    return {"time": curve["times"]} | {name: curve[name] for name in _ENDS if name in curve}


def survival(curves: list[Reply | None]) -> Columns:
    parts = [(row, _steps(one)) for row, one in enumerate(curves) if one]
    return stacked([{"row": [row] * length(own)} | own for row, own in parts]) or of_rows(
        [], ["row", "time", "estimate"]
    )


def kaplan_meier(fit: Reply, types: Types) -> Columns:
    by, curves = fit["kaplan_meier"]["by"], fit["kaplan_meier"]["curves"]
    levels = [one["level"] for one in curves for _ in one["times"]]
    columns = stacked(list(map(_steps, curves)))
    return columns if by is None else led_by(by, typed(levels, types.get(by)), columns)
