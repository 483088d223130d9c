"""What an export says about itself. A user's text is escaped, so that no line of it can end a comment."""

from collections.abc import Sequence

from batten.data.table import label_of
from batten.design.terms.piecewise import THINNING_ERROR
from batten.models.export.model_expression import ModelExpression

_LISTED_COLUMNS = 30


def _shown(text: str) -> str:
    return repr(text if len(text) <= 200 else f"{text[:197]}...")


def header(formula: ModelExpression, usage: Sequence[str]) -> list[str]:
    model = formula.model
    event = "" if model.event is None else f", event {_shown(label_of(model.event))}"
    return [
        f"Model {_shown(model.name)} ({model.method}), exported from Batten.",
        f"Response {_shown(model.y)}, {model.family}{event}. {model.family.words.in_export}",
        *_parameters(formula),
        *(["Classes:"] if formula.classes else []),
        *(f"  {place}: {_shown(label)}" for place, label in enumerate(formula.classes, 1)),
        *_columns(formula),
        *(model.holds or "").replace(". ", ".\n").splitlines(),
        *usage,
        *_cautions(formula),
    ]


def _parameters(formula: ModelExpression) -> list[str]:
    """The family's own, in which groups differ."""
    equations, lines = formula.model.equations, []
    for name in equations[0].family.parameters:
        low, high = (end(one.family.parameters[name] for one in equations) for end in (min, max))
        lines.append(
            f"Its {name} is {low:.10g}." if low == high else f"Its {name} is {low:.10g} to {high:.10g}, by group."
        )
    return lines


def _columns(formula: ModelExpression) -> list[str]:
    roles = {
        formula.model.offset: ", whose log is the offset" if formula.model.log_offset else ", the offset",
        formula.model.by: ", chooses the group",
    }
    for baseline in filter(None, (one.baseline for one in formula.model.equations)):
        roles |= dict.fromkeys(baseline.columns, ", chooses the stratum")
    for name, keys in formula.fills.items():
        roles[name] = f", filled if missing{' in some groups' * (None in keys)}"
    lines = [f"  {_shown(name)}: {kind}{roles.get(name, '')}" for name, kind in formula.columns.items()]
    if len(lines) > _LISTED_COLUMNS:
        lines[_LISTED_COLUMNS:] = [f"  and {len(lines) - _LISTED_COLUMNS:,} more"]
    return ["Columns needed:", *lines] if lines else ["It needs no columns."]


def _cautions(formula: ModelExpression) -> list[str]:
    equations, lines = formula.model.equations, []
    if codes := sorted({warning.code for equation in equations for warning in equation.warnings}):
        lines.append(f"Warnings of the fit: {', '.join(codes)}.")
    used = [one.noise.used for one in equations if one.noise]
    parts = {
        "a varying spread": any(one.spread != "constant" for one in used),
        "dispersion": any(one.dispersion != 1 for one in used),
        "autocorrelation": any(one.correlation for one in used),
        "subjects": any(one.subject for one in used),
    }
    if found := [name for name, present in parts.items() if present]:
        lines.append(f"The fit allowed for {', '.join(found)}. This gives its mean; the JSON export has its bands.")
    if formula.model.family.censored and formula.baselines is None:
        lines.append("The fit had too few events for this to give any risks.")
    if any(one.asked.centiles for one in equations):
        lines.append("The model has centiles, which this does not give. The JSON export has them.")
    if any(one.predictor.collinear for one in equations):
        lines.append("The fit was collinear: for a row that its data do not determine, Batten gives null.")
        lines.append("This gives such a row a number, which is arbitrary.")
    if any(link.thinned for link in formula.sums):
        lines.append(f"The spline is thinned to fewer knots. Its link is within {THINNING_ERROR:g} of its range.")
    return lines
