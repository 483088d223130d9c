// A request as code that runs as it stands.
import { GUARDED, urlOf } from "../lib/api.js";

const WIDTH = 100;
const PYTHON = new Map([
  ["true", "True"],
  ["false", "False"],
  ["null", "None"],
]);

/** JSON's strings and numbers are Python's too. @param {unknown} value @param {Map<string, string>} words @returns {string} */
function literal(value, words, indent = "") {
  if (value === null || typeof value !== "object") return words.get(JSON.stringify(value)) ?? JSON.stringify(value);
  const [inner, listed] = [`${indent}    `, Array.isArray(value)];
  const parts = Object.entries(value).map(
    ([key, item]) => (listed ? "" : `${JSON.stringify(key)}: `) + literal(item, words, inner),
  );
  const [open, close] = listed ? "[]" : "{}";
  const line = parts.join(", ");
  if (indent && (inner + line).length < WIDTH - 20) return open + line + close;
  const flat = listed && Object.values(value).every((item) => item === null || typeof item !== "object");
  return `${open}\n${inner}${flat ? line : parts.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** As it is sent: without what is undefined. @param {object} body */
export const sent = (body) => JSON.parse(JSON.stringify(body));

/** @param {object} body */
export const jsonText = (body) => literal(sent(body), new Map());

/** @param {unknown} value @param {string} [indent] That of the line on which it starts. */
export const pythonText = (value, indent = "") => literal(JSON.parse(JSON.stringify(value)), PYTHON, indent);

/** The shell expands nothing in a quoted here-document, and no line of JSON can end one. @param {Call} call */
export function asCurl({ route, body }) {
  const token = GUARDED ? ' \\\n  -H "Authorization: Bearer $BATTEN_TOKEN"' : "";
  const command = `curl -sS '${urlOf(route).replaceAll("'", "%27")}'${token}`;
  if (!body) return command;
  return `${command} \\\n  -H 'Content-Type: application/json' --data-binary @- <<'JSON'\n${jsonText(body)}\nJSON`;
}

/** @param {Call} call */
export function asPython({ route, body }) {
  const url = JSON.stringify(urlOf(route));
  const request = body
    ? `body = ${pythonText(body)}\nrequest = Request(\n    ${url},\n    json.dumps(body).encode(),\n    {"Content-Type": "application/json"},\n)`
    : `request = Request(${url})`;
  const token = GUARDED ? '\nrequest.add_header("Authorization", "Bearer " + os.environ["BATTEN_TOKEN"])' : "";
  return `import json\n${GUARDED ? "import os\n" : ""}from urllib.request import Request, urlopen\n\n${request}${token}\nwith urlopen(request) as reply:\n    result = json.load(reply)\nprint(json.dumps(result, indent=2))`;
}
