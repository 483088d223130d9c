"""A model as a Python module that imports only the standard library."""

from batten.models.export.header import header
from batten.models.export.model_expression import ModelExpression
from batten.models.export.script import Script

_CALL = "predict(row) takes a dict from column to value, and returns {}."
_HORIZONS = "A risk is the chance of the event by its horizon. For other times, call predict(row, [time, ...])."
_USAGE = [
    "Dates are ISO 8601 strings, dates or datetimes, in UTC unless they say otherwise.",
    "A missing value or an unseen level gives None.",
]

# Python looks for an encoding in the comments of the first two lines, so those hold none of the user's text.
_TOP = '"""Predictions from a fitted model."""\n'
_IMPORTS = """\
from bisect import bisect_right
from datetime import date, datetime, timezone
from math import exp, expm1, fsum, isfinite, log, nan, sqrt
"""
_PREDICT = """\
def predict({}):
    x = {{name: read(row.get(name), kind) for name, kind in COLUMNS.items()}}
"""
_MEAN = """\
    link = defined(link_of, x)
    return {"mean": None if link is None else defined(mean_of, link), "link": link}
"""
_RISKS = """\
    link, stratum = defined(link_of, x), stratum_of(x)
    risks = [{"horizon": time, "estimate": risk_by(time, link, stratum)} for time in horizons]
    return {"mean": None if link is None else defined(mean_of, link), "link": link, "risks": risks}
"""
_RISK_BY = '''\
def risk_by(time, link, stratum):
    """A stratum has a level, a last time, and the curve of its cumulative hazard over exp(level)."""
    level, end, table = BASELINES.get(stratum, (0, 0, None))
    if link is None or not 0 <= time < end:
        return None
    hazard = curve(table, time)
    return -expm1(-exp(min(link + level + log(hazard), 700))) if hazard > 0 else 0.0
'''
_CLASSES = """\
    links = [defined(link_of, x) for link_of in LINKS]
    if None in links:
        return {"label": None, "classes": dict.fromkeys(CLASSES)}
    chances = chances_of(links)
    return {"label": CLASSES[chances.index(max(chances))], "classes": dict(zip(CLASSES, chances))}
"""
_SOFTMAX = """\
def chances_of(links):
    weights = [exp(link - max(links)) for link in links]
    return [weight / fsum(weights) for weight in weights]
"""
_CUMULATIVE = '''\
def chances_of(links):
    """Each is expit(above) - expit(below), as a product that loses no digits in the tails."""
    ends = [float("inf"), *links, -float("inf")]
    return [expit(above) * expit(-below) * (1 - exp(min(below - above, 0))) for above, below in zip(ends, ends[1:])]


def expit(link):
    return exp(min(link, 0)) / (1 + exp(-abs(link)))
'''
_FILL = '''\
def fill(x, row, fills):
    """Only what is missing. A value that cannot be read still gives no prediction."""
    for name, value in (fills or {}).items():
        given = row.get(name)
        if str(given) in ([""] if isinstance(given, str) else ["None", "nan", "NaN", "NaT", "<NA>"]):
            x[name] = value
'''
_HELPERS = '''\
def defined(function, argument):
    try:
        value = function(argument)
    except (OverflowError, ValueError):
        return None
    return value if isfinite(value) else None


def read(value, kind):
    """A label, a number, or the days or seconds since 1970; NaN if the value is missing or unreadable."""
    try:
        if kind == "category":
            return label(value)
        if kind == "number":
            number = nan if isinstance(value, bool) else float(value)
            return number if isfinite(number) else nan
        moment = value.isoformat() if isinstance(value, date) else value
        moment = datetime.fromisoformat(moment.replace("Z", "+00:00"))
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
        return seconds / 86400 if kind == "date" else seconds
    except (AttributeError, OverflowError, TypeError, ValueError):
        return nan


def label(value):
    if isinstance(value, str):
        return value
    if str(value) in ("True", "False"):
        return str(value).lower()
    return repr(float(value) + 0.0).removesuffix(".0") if isfinite(value) else nan


def level(values, key):
    return values.get(key, nan)


def effect(values, key):
    return values.get(key, 0.0)


def in_group(groups, key, x):
    return groups[key](x) if key in groups else nan


def hinge(distance):
    return 0.0 if distance < 0 else distance


def phase(x, period):
    return x % period


def curve(table, x):
    """A piece is an origin, a scale, and a polynomial in (x - origin) / scale from its highest power down."""
    breaks, pieces = table
    origin, scale, *coefficients = pieces[bisect_right(breaks, x)]
    t, value = (x - origin) / scale, 0.0
    for coefficient in coefficients:
        value = value * t + coefficient
    return value
'''


def write(formula: ModelExpression) -> str:
    function = "def {}(x):\n    return fsum([{}])\n"
    script = Script("    ", repr, constant="{} = {}\n", mapping="{{{}}}", entry="{}: {}", function=function)
    returned, ending = "{'mean': ..., 'link': ...}", _MEAN
    answer = f"def mean_of(link):\n    return {formula.model.family.link.code['python'].format('link')}\n"
    if formula.classes:
        returned, ending = "{'label': the likeliest, 'classes': {class: probability}}", _CLASSES
        answer = _CUMULATIVE if formula.ordered else _SOFTMAX
    usage, start = _USAGE, _PREDICT.format("row")
    if formula.baselines:
        returned, ending = "{'mean': ..., 'link': ..., 'risks': [{'horizon': ..., 'estimate': ...}]}", _RISKS
        usage, answer = [_HORIZONS, *usage], f"{answer}\n\n{_RISK_BY}"
        start = _PREDICT.format(f"row, horizons={tuple(formula.baselines.horizons)!r}")
    comments = "".join(f"# {line}\n" for line in header(formula, [_CALL.format(returned), *usage, *formula.notes]))
    predict = start + f"    {script.filling(formula, 'row')}\n" * bool(formula.fills) + ending
    parts = [predict, answer, *script.definitions(formula), *[_FILL] * bool(formula.fills), _HELPERS]
    return "\n\n".join([f"{_TOP}\n{comments}\n{_IMPORTS}", *parts])
