"""HTTP: routes, pages, problem JSON and limits. No statistics."""
