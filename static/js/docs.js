// Starts the OpenAPI viewer. A null validator keeps it from calling an outside service.
const viewer = /** @type {{SwaggerUIBundle: (options: object) => void}} */ (/** @type {unknown} */ (window));
viewer.SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  deepLinking: true,
  tryItOutEnabled: true,
});
