"""A model as an ES module. Users' names are keys of Maps, never of objects, where some would reach the prototype."""

import json

from batten.models.export.header import header
from batten.models.export.model_expression import ModelExpression
from batten.models.export.script import Script

_CALL = "predict(row) takes an object or a Map from column to value, and returns {}."
_HORIZONS = "A risk is the chance of the event by its horizon. For other times, call predict(row, [time, ...])."
_USAGE = [
    "Dates are ISO 8601 strings, in UTC unless they say otherwise, or Dates.",
    "A missing value or an unseen level gives null.",
]

_PREDICT = """\
const { exp, log, pow, sqrt } = Math;

export function predict(PARAMETERS) {
  const given = row instanceof Map ? row : new Map(Object.entries(row));
  const x = new Map([...COLUMNS].map(([name, kind]) => [name, read(given.get(name), kind)]));
"""
_MEAN = """\
  const link = link_of(x);
  if (!Number.isFinite(link)) return { mean: null, link: null };
  const mean = mean_of(link);
  return { mean: Number.isFinite(mean) ? mean : null, link };
}
"""
_RISKS = """\
  const [link, stratum] = [link_of(x), stratum_of(x)];
  const risks = horizons.map((horizon) => ({ horizon, estimate: risk_by(horizon, link, stratum) }));
  if (!Number.isFinite(link)) return { mean: null, link: null, risks };
  const mean = mean_of(link);
  return { mean: Number.isFinite(mean) ? mean : null, link, risks };
}
"""
# It has no less-than sign, since all of those are escaped.
_RISK_BY = """\
/** A stratum has a level, a last time, and the curve of its cumulative hazard over exp(level). */
function risk_by(time, link, stratum) {
  const [level, end, table] = BASELINES.get(stratum) ?? [];
  if (!(Number.isFinite(link) && Number.isFinite(time) && time >= 0 && end > time)) return null;
  return -Math.expm1(-exp(link + level + log(curve(table, time))));
}
"""
# Object.fromEntries makes even __proto__ a property of the object's own.
_CLASSES = """\
  const links = LINKS.map((link_of) => link_of(x));
  const chances = links.every(Number.isFinite) ? chances_of(links) : null;
  return {
    label: chances && CLASSES[chances.indexOf(Math.max(...chances))],
    classes: Object.fromEntries(CLASSES.map((label, k) => [label, chances && chances[k]])),
  };
}
"""
_SOFTMAX = """\
function chances_of(links) {
  const weights = links.map((link) => exp(link - Math.max(...links)));
  return weights.map((weight) => weight / sum(weights));
}
"""
_CUMULATIVE = """\
/** Each is expit(above) - expit(below), as a product that loses no digits in the tails. */
function chances_of(links) {
  const [ends, expit] = [[Infinity, ...links], (link) => 1 / (1 + exp(-link))];
  const between = (above, below) => expit(above) * expit(-below) * (1 - exp(Math.min(below - above, 0)));
  return [...links, -Infinity].map((below, k) => between(ends[k], below));
}
"""
_FILL = """\
/** Only what is missing. A value that cannot be read still gives no prediction. */
function fill(x, row, fills = []) {
  for (const [name, value] of fills) {
    const given = row.get(name) ?? "";
    if (given === "" || Number.isNaN(given)) x.set(name, value);
  }
}
"""
_HELPERS = r"""const NUMBER = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(\.\d+)?)?)?(?:Z|([-+]\d\d)(?::?(\d\d))?)?)?$/;

/** A label, a number, or the days or seconds since 1970; NaN if the value is missing or unreadable. */
function read(value, kind) {
  const numeric = Number.isFinite(value) || typeof value === "bigint";
  if (kind === "category") return numeric || ["string", "boolean"].includes(typeof value) ? String(value) : NaN;
  if (kind !== "number") return seconds(value) / (kind === "date" ? 86400 : 1);
  const number = numeric || (typeof value === "string" && NUMBER.test(value)) ? Number(value) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

/** Date.parse alone would take a time as local, drop its microseconds, and accept 30 February. */
function seconds(value) {
  if (value instanceof Date) return value.getTime() / 1000;
  const parts = typeof value === "string" && MOMENT.exec(value);
  if (!parts) return NaN;
  const [, day, hour = "00", minute = "00", second = "00", fraction = 0, zone = "+00", zoneMinute = "00"] = parts;
  if (new Date(day).getUTCDate() !== Number(day.slice(8))) return NaN;
  return Date.parse(`${day}T${hour}:${minute}:${second}${zone}:${zoneMinute}`) / 1000 + Number(fraction);
}

function sum(values) {
  return values.reduce((total, value) => total + value);
}

function level(values, key) {
  return values.get(key) ?? NaN;
}

function effect(values, key) {
  return values.get(key) ?? 0;
}

function in_group(groups, key, x) {
  return groups.get(key)?.(x) ?? NaN;
}

function hinge(distance) {
  return Math.max(distance, 0);
}

function phase(x, period) {
  return (x % period) + (x % period < 0 ? period : 0);
}

/** A piece is an origin, a scale, and a polynomial in (x - origin) / scale from its highest power down. */
function curve([breaks, pieces], x) {
  let [low, high] = [0, breaks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (x < breaks[middle]) high = middle;
    else low = middle + 1;
  }
  const [origin, scale, ...coefficients] = pieces[low];
  return coefficients.reduce((value, coefficient) => value * ((x - origin) / scale) + coefficient, 0);
}
"""


def write(formula: ModelExpression) -> str:
    constant, function = "const {} = {};\n", "function {}(x) {{\n  return sum([{}]);\n}}\n"
    script = Script("  ", json.dumps, constant, mapping="new Map([{}])", entry="[{}, {}]", function=function)
    returned, ending = "{mean, link}", _MEAN
    answer = f"function mean_of(link) {{\n  return {formula.model.family.link.code['javascript'].format('link')};\n}}\n"
    if formula.classes:
        returned, ending = "{label: the likeliest, classes: {class: probability}}", _CLASSES
        answer = _CUMULATIVE if formula.ordered else _SOFTMAX
    usage, start = _USAGE, _PREDICT.replace("PARAMETERS", "row")
    if formula.baselines:
        returned, ending = "{mean, link, risks: [{horizon, estimate}]}", _RISKS
        usage, answer = [_HORIZONS, *usage], f"{answer}\n{_RISK_BY}"
        start = _PREDICT.replace("PARAMETERS", f"row, horizons = {list(formula.baselines.horizons)!r}")
    comments = "".join(f"// {line}\n" for line in header(formula, [_CALL.format(returned), *usage, *formula.notes]))
    predict = start + f"  {script.filling(formula, 'given')};\n" * bool(formula.fills) + ending
    model = "\n".join([comments, predict, answer, *script.definitions(formula), *[_FILL] * bool(formula.fills)])
    # Only the user's text holds a <, which could end a <script> that the module is pasted into.
    return "\n".join([model.replace("<", r"\u003c"), _HELPERS])
