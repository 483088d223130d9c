"""The plain fields of a request as a formula."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from batten.data.table import Table
from batten.design.formula.reading import read_formula
from batten.design.formula.syntax import written_name, written_value
from batten.design.frame.transformed import as_call
from batten.design.terms.simple_specs import BaseTermSpec, TransformSpec
from batten.design.terms.specs import TermSpec, as_spec
from batten.design.terms.surface_specs import TensorSpec, with_main_effects
from batten.errors import BattenError

_SPECS = TypeAdapter(list[TermSpec])
_CALLS = {"category": "factor", "natural": "ns", "smooth": "s", "tensor": "te", "polynomial": "poly", "taylor": "poly"}
_CALLS |= dict.fromkeys(("bspline", "truncated-power", "piecewise", "periodic"), "bs")
_DEFAULT_KNOTS = 3


def written_formula(request: Any, terms: Sequence[BaseTermSpec], table: Table) -> str | None:
    """None if R would read another model from it, as when an interaction lacks its main effects."""
    terms = _less_usual_names(with_main_effects(terms))
    for raw in False, True:
        text = f"{_response(request)} ~ {' + '.join([*(_term(one, table, raw) for one in terms), *_extras(request)])}"
        try:
            read = map(as_spec, _SPECS.validate_python(read_formula(text, table)["x"]))
        except BattenError:
            continue
        return text if sorted(map(_coding, read)) == sorted(map(_coding, terms)) else None
    return None


def _less_usual_names(terms: Sequence[BaseTermSpec]) -> list[BaseTermSpec]:
    """Those that a formula's terms get anyway."""
    counts = Counter(one.unnamed.label for one in terms if not one.grouping)

    def usual(one: BaseTermSpec) -> str:
        plain = one.unnamed.label
        alone = counts[plain] == 1 and not isinstance(one, TransformSpec)
        return plain if alone else f"{_call(one)}({', '.join(one.inputs)})"

    return [one.unnamed if one.name == usual(one) else one for one in terms]


def _call(spec: BaseTermSpec) -> str:
    return "ti" if isinstance(spec, TensorSpec) and any(spec.centred_axes) else _CALLS.get(spec.kind, spec.kind)


def _coding(spec: BaseTermSpec) -> tuple[list[str], list[str]]:
    return spec.inputs, sorted(getattr(spec, "full", ()))


def _response(request: Any) -> str:
    y = written_name(request.y)
    if request.status is not None:
        status = written_name(request.status) + ("" if request.event is None else f" == {written_value(request.event)}")
        return f"Surv({'' if request.start is None else f'{written_name(request.start)}, '}{y}, {status})"
    if request.failures is not None:
        return f"cbind({y}, {written_name(request.failures)})"
    if request.trials is None and (call := as_call(request.y)):
        return f"{call[0]}({written_name(call[1])})"
    return y if request.trials is None else f"cbind({y}, {written_name(request.trials)} - {y})"


def _extras(request: Any) -> list[str]:
    strata = [f"strata({', '.join(map(written_name, request.strata_columns))})"] if request.strata_columns else []
    if request.offset is None:
        return strata
    return [*strata, ("offset(log({}))" if request.log_offset else "offset({})").format(written_name(request.offset))]


def _term(spec: Any, table: Table, raw: bool) -> str:
    if spec.kind == "column":
        return written_name(spec.column)
    if spec.kind == "interaction":
        return ":".join(_term(as_spec(one), table, raw) for one in spec.terms)
    if spec.kind == "random":
        return f"({'1' if spec.slope is None else f'0 + {written_name(spec.slope)}'} | {written_name(spec.column)})"
    own = spec.model_dump(exclude_defaults=True, exclude={"kind", "column", "columns", "main_effects"})
    call, parts = _call(spec), list(map(written_name, getattr(spec, "columns", spec.inputs[:1])))
    if call == "poly":
        own = {"degree": spec.degree} | own | ({"raw": True} if raw else {})
        parts += [str(own.pop("degree"))] if len(parts) == 1 else []
    if call == "ti" and spec.mains:
        own["mc"] = spec.centred_axes
    if call == "bs" and own.get("knots") == []:
        del own["knots"]
    if call in ("ns", "bs"):
        own = _knots(spec, table) | {name.replace("boundary", "Boundary.knots"): value for name, value in own.items()}
    if (by := own.pop("by", None)) is not None:
        parts.append(("by={}" if by in table.labels else "by=factor({})").format(written_name(by)))
    return f"{call}({', '.join([*parts, *(f'{name}={written_value(value)}' for name, value in own.items())])})"


def _knots(spec: Any, table: Table) -> dict[str, Any]:
    """R's default is no knot, and Batten's is three."""
    kind = {"kind": spec.kind} if spec.kind in ("truncated-power", "piecewise") else {}
    if spec.knots is not None or spec.df is not None or getattr(spec, "preset", None):
        return kind
    return {"df": _DEFAULT_KNOTS if spec.kind == "periodic" else spec.width(table)} | kind
