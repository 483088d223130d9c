// Writes the API's types from the recorded OpenAPI document. With --check, it only fails if they are stale.
import { readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";
// openapi-typescript needs a compiler API that TypeScript 7 lacks. So this is version 5, and `typescript-7` checks.
import ts from "typescript";

const [SOURCE, TARGET] = ["tests/data/openapi.json", "static/js/openapi.d.ts"];
const HEADER = `// Generated from ${SOURCE} by \`npm run types\`. Do not edit.\n`;

/** The objects that the document leaves open, and that types.d.ts describes. */
function transform(schema, { path }) {
  if (/\/(Suggestion|LikelyFit)\/request$/.test(path)) return ts.factory.createTypeReferenceNode("SuggestedRequest");
  if (path.includes("/figures/") && schema.additionalProperties === true)
    return ts.factory.createTypeReferenceNode("Figure");
}

// The record has one entry for each path and each schema, under keys such as "schemas Column".
const schemas = Object.entries(JSON.parse(readFileSync(SOURCE, "utf8")))
  .filter(([key]) => key.startsWith("schemas "))
  .map(([key, schema]) => [key.split(" ")[1], schema]);
const nodes = await openapiTS(
  { openapi: "3.1.0", components: { schemas: Object.fromEntries(schemas) } },
  { defaultNonNullable: false, transform },
);

/** The types are ambient, so none may take a name of the DOM's. */
const nameOf = (schema) => (schema === "Node" ? "TreeNode" : schema.replaceAll("_", ""));

function line({ name, type }) {
  const written = astToString(type, { formatOptions: { removeComments: true } })
    .replace(/components\["schemas"]\["(\w+)"]/g, (_, schema) => nameOf(schema))
    .replace(/\s+/g, " ");
  return `type ${nameOf(name.text)} = ${written.trim()};\n`;
}

const [{ type: all }] = nodes.find(({ name }) => name?.text === "components").members;
const text = HEADER + all.members.map(line).join("");

if (!process.argv.includes("--check")) writeFileSync(TARGET, text);
else if (readFileSync(TARGET, "utf8") !== text) {
  console.error(`${TARGET} is stale. Run \`npm run types\`, and commit the result.`);
  process.exitCode = 1;
}
