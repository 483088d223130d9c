"""A model as an ES module. Users' names are keys of Maps, never of objects, where some would reach the prototype."""

import json

from batten.models.export.header import header
from batten.models.export.model_expression import ModelExpression
from batten.models.export.script import Script

_USAGE = [
    "predict(row) takes an object or a Map from column to value, and returns {mean, link}.",
    "Dates are ISO 8601 strings, in UTC unless they say otherwise, or Dates.",
    "A missing value or an unseen level gives null.",
]

_PREDICT = """\
const { exp, log, pow, sqrt } = Math;

export function predict(row) {
  const given = row instanceof Map ? row : new Map(Object.entries(row));
  const link = link_of(new Map([...COLUMNS].map(([name, kind]) => [name, read(given.get(name), kind)])));
  if (!Number.isFinite(link)) return { mean: null, link: null };
  const mean = mean_of(link);
  return { mean: Number.isFinite(mean) ? mean : null, link };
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
    comments = "".join(f"// {line}\n" for line in header(formula, [*_USAGE, *formula.notes]))
    mean = f"function mean_of(link) {{\n  return {formula.model.family.link.code['javascript'].format('link')};\n}}\n"
    model = "\n".join([comments, _PREDICT, mean, *script.definitions(formula)])
    # Only the user's text holds a <, which could end a <script> that the module is pasted into.
    return "\n".join([model.replace("<", r"\u003c"), _HELPERS])
