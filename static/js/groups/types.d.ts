import type { Cell, Notice, Reply, Value } from "../types.js";

export interface Group {
  level: Cell;
  summary?: { rows: Reply["rows"]; df: Value; deviance: Value; sigma: Value; warnings: Notice[] };
  error?: { detail: string };
}
export interface Summaries extends Reply {
  groups: Group[];
}
