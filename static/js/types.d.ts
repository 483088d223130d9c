// The parts of the API's replies that the dashboard reads. /openapi.json has them in full.

export type Cell = string | number | null;
export type Value = number | null;
export type Body = Record<string, unknown>;
/** A page's settings, as in its URL. A setting that is absent has its default. */
export type State = Record<string, string | undefined>;

export interface Notice {
  code: string;
  message: string;
}
export interface Column {
  name: string;
  type: "number" | "category" | "date" | "datetime" | "text";
  missing: number;
  min?: Cell;
  max?: Cell;
  distinct?: number;
  levels?: string[];
  remark?: string;
}
export interface DatasetEntry {
  id: string;
  name: string;
  created: string;
  rows: number;
  column_count: number;
}
export interface Dataset extends DatasetEntry {
  columns: Column[];
  format: { kind: string; encoding: string | null; delimiter: string | null };
  warnings: Notice[];
}
export interface Suggestion {
  method: string;
  request: { data: string; y: string; x?: string | string[]; by?: string; family?: string; cv?: object };
}
export interface Example {
  id: string;
  title: string;
  summary: string;
  credit: string;
  suggestion: Suggestion;
}

// biome-ignore lint/suspicious/noExplicitAny: Plotly's attributes are open-ended, and its wheel ships no types.
export type Attributes = Record<string, any>;
export interface Figure {
  data: Attributes[];
  layout: Attributes;
}
export type Figures = Record<string, Figure>;

export interface Reply {
  rows: { used: number; dropped: number };
  warnings: Notice[];
  figures?: Figures;
}
export interface Fit extends Reply {
  family: string;
  event?: string | number;
}
export interface Criterion {
  name: string;
  df: number[];
  values: Value[];
}
export interface CurveFit extends Fit {
  df: number;
  deviance: Value;
  coverage: number;
  sigma?: Value;
  aic?: Value;
  lambda?: Value;
  distinct?: number;
  band?: string;
  curve: { x: Cell[]; mean: Value[]; lower: Value[]; upper: Value[] };
  criterion?: Criterion;
  iterations?: { deviance: Value[]; objective: Value[]; halvings: number[]; change: Value[]; converged: boolean };
}
export interface Grouped extends Reply {
  groups: { level: Cell; fit?: CurveFit; error?: { detail: string } }[];
}
/** One curve or several, in one shape. `label` is empty without groups. */
export interface Curves extends Reply {
  fits: (CurveFit & { label: string })[];
}
export interface PathFit extends Fit {
  scales: Record<string, Value>;
  cv?: { folds: number; lambda_min: number; lambda_1se: number };
  chosen: {
    by: string;
    lambda: Value;
    df: Value;
    deviance: Value;
    bound: Value;
    intercept: Value;
    coefficients: Record<string, Value>;
  };
}

declare global {
  const Plotly: {
    react(node: HTMLElement, data: Attributes[], layout: Attributes, config: Attributes): Promise<unknown>;
    Plots: { resize(node: HTMLElement): Promise<unknown> };
  };
}
