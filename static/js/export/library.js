// A request as a call of the Python library, which needs no server.
import { ROOT } from "../lib/api.js";
import { asPython, pythonText, sent } from "./code.js";

const WIDTH = 88;
const EXAMPLE = /^example-([a-z-]+)$/;
const EXTENSIONS = { text: "csv", workbook: "xlsx", parquet: "parquet", stata: "dta", spss: "sav", sas: "sas7bdat" };
/** What a formula says in their place. */
const IN_FORMULA = ["y", "x", "offset", "log_offset", "status", "start", "strata", "trials", "failures"];
/** Where a result holds the answer to each field. The first that was asked for is printed. */
const ANSWERS = Object.entries({
  features: ["features"],
  inverse: ["inverse"],
  difference: ["differences"],
  diagnostics: ["diagnostics"],
  at: ["predictions"],
  centiles: ["curve", "centile_check"],
  survival_by: ["kaplan_meier"],
});

/** An example's file comes with the package. @param {Dataset} dataset */
export const exampleFile = ({ id }) => (EXAMPLE.test(id) ? id.replace(EXAMPLE, "$1.csv") : undefined);

/** Pasted cells and a renamed table have no file's name, so they get one that any system takes. @param {Dataset} dataset */
export function fileName({ name, format: { kind, archive, delimiter } }) {
  if (/^[^/\\\p{Cc}]+\.[a-z][a-z\d]{0,7}$/iu.test(name)) return name;
  const extension = archive?.replace("gzip", "gz") ?? (delimiter === "\t" ? "tsv" : EXTENSIONS[kind]);
  return `${name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "table"}.${extension}`;
}

/** @param {object} options @returns {Payload} */
const given = (options) => Object.fromEntries(Object.entries(options).filter(([, value]) => value != null));

/** Only what the user set. @param {Dataset} dataset */
function readOptions({ options: { columns = {}, skip_lines = [], keep_lines = [], ...rest } }) {
  const own = Object.entries(columns).map(([name, options]) => [name, given(options)]);
  const lists = Object.entries({ columns: Object.fromEntries(own), skip_lines, keep_lines });
  const all = { ...given(rest), ...Object.fromEntries(lists.filter(([, list]) => Object.keys(list).length)) };
  return Object.keys(all).length ? all : undefined;
}

/** @param {string} start @param {string[]} first Arguments that are code already. @param {Payload} fields */
function invocation(start, first, fields) {
  const named = Object.entries(sent(fields)).map(
    ([key, value]) => `${key === "lambda" ? "lambda_" : key}=${pythonText(value, "    ")}`,
  );
  const line = `${start}(${[...first, ...named].join(", ")})`;
  if (line.length <= WIDTH && !line.includes("\n")) return line;
  return `${start}(\n${[...first, ...named].map((part) => `    ${part},\n`).join("")})`;
}

/** @param {unknown} one @param {unknown} other */
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The parts of the result that the call adds to the page's fit. @param {Payload} body @param {Payload} usual */
function printed(body, usual) {
  if (same(body, usual)) return ["fit.summary()"];
  const keys = ANSWERS.find(([field]) => body[field] && !usual[field])?.[1] ?? ["curve"];
  return keys.map((key) =>
    !body.by || key === "differences"
      ? `fit.result.get("${key}")`
      : `{group["level"]: group["fit"].get("${key}") for group in fit.result["groups"] if "fit" in group}`,
  );
}

/** An imported table may be many files, and larger than memory, so it is fitted where it lies. @param {Call} call */
function byClient(call) {
  const [, method] = call.route.split("/");
  if (!method) return asPython(call);
  const { data, ...fields } = call.body ?? {};
  const fit = invocation("result = client.fit", [pythonText(method), pythonText(data)], fields);
  return `from batten.client import Client\n\nclient = Client(${pythonText(location.origin + ROOT)})\n${fit}\nprint(result)`;
}

/** @param {Dataset} dataset */
function opening(dataset) {
  const example = exampleFile(dataset);
  if (!example) return `import batten\n\ndata = ${pythonText(fileName(dataset))}`;
  return `from importlib.resources import files\n\nimport batten\n\ndata = files("batten.static") / "examples/${example}"`;
}

/** @param {Dataset} dataset @param {Call} call @param {Call} own The page's fit, on which the call builds. */
export function asLibrary(dataset, call, own) {
  if (dataset.imported) return byClient(call);
  const [, method] = call.route.split("/");
  const { data, fits, ...fields } = call.body ?? {};
  const [start, read] = [opening(dataset), readOptions(dataset)];
  if (!method) {
    const compare = invocation("ranking = batten.compare", ["fits", "data"], { read, ...fields });
    return `${start}\nfits = ${pythonText(fits)}\n${compare}\nprint(ranking)`;
  }
  // A card may still hold the call of the fit before.
  const formula = IN_FORMULA.every((key) => same(fields[key], own.body?.[key])) && own.formula;
  if (formula) for (const key of IN_FORMULA) delete fields[key];
  const first = formula ? [pythonText(formula), "data"] : ["data"];
  const fit = invocation("fit = batten.fit", first, { method: formula ? undefined : method, read, ...fields });
  return [start, fit, ...printed(call.body ?? {}, own.body ?? {}).map((part) => `print(${part})`)].join("\n");
}
