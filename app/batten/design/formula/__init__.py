"""R's formulas, read into the plain fields of a request and written from them. Nothing in one is evaluated."""
