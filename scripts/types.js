// Writes the API's types from the recorded OpenAPI document. With --check, it only fails if they are stale.
import { readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";
// openapi-typescript needs a compiler API that TypeScript 7 lacks. So this is version 5, and `typescript-7` checks.
import ts from "typescript";

const [SOURCE, TARGET] = ["tests/data/openapi.json", "static/js/openapi.d.ts"];
const HEADER = `// Generated from ${SOURCE} by \`npm run types\`. Do not edit.
import type { Figure, SuggestedRequest } from "./types.js";
`;

/** The objects that the document leaves open, and that types.d.ts describes. */
function transform(schema, { path }) {
  if (path.endsWith("/Suggestion/request")) return ts.factory.createTypeReferenceNode("SuggestedRequest");
  if (path.includes("/figures/") && schema.additionalProperties === true)
    return ts.factory.createTypeReferenceNode("Figure");
}

// The record has one entry for each path and each schema, under keys such as "schemas Column".
const schemas = Object.entries(JSON.parse(readFileSync(SOURCE, "utf8")))
  .filter(([key]) => key.startsWith("schemas "))
  .map(([key, schema]) => [key.split(" ")[1], schema]);
const nodes = await openapiTS(
  { openapi: "3.1.0", components: { schemas: Object.fromEntries(schemas) } },
  { rootTypes: true, rootTypesNoSchemaPrefix: true, defaultNonNullable: false, transform },
);
const text = HEADER + astToString(nodes, { formatOptions: { removeComments: true } });

if (!process.argv.includes("--check")) writeFileSync(TARGET, text);
else if (readFileSync(TARGET, "utf8") !== text) {
  console.error(`${TARGET} is stale. Run \`npm run types\`, and commit the result.`);
  process.exitCode = 1;
}
