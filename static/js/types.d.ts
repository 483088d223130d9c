// The parts of the API's replies that the dashboard reads. /openapi.json has them in full.

export type Cell = string | number | null;
export type Value = number | null;
export type Body = Record<string, unknown>;
/** A page's settings, as in its URL. A setting that is absent has its default. */
export type State = Record<string, string | undefined>;

/** A request. Without a body it is a GET. */
export interface Call {
  route: string;
  body?: Body;
}
/** A table to download: its headings, then its rows. */
export type Sheet = (Cell | undefined)[][];
export type KeyNumbers = [name: string, value: string][];
/** A result in words. */
export interface Story {
  /** What was fitted, as a phrase that can open a sentence. */
  model: string;
  shows: string;
  careful: string;
  methods: string;
}
export interface Condition {
  column: string;
  in?: Cell[];
  at_least?: Cell;
  above?: Cell;
  at_most?: Cell;
  below?: Cell;
  missing?: boolean;
}
export type Clause = Partial<Condition> & { not?: Condition[]; any?: Condition[] };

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
  mean?: Value;
  /** Only a saved model's inputs have one. */
  typical?: Cell;
  distinct?: number;
  levels?: string[];
  remark?: string;
  question?: Question;
  dirty?: Dirty;
  merged?: Merge[];
}
export type Setting = "decimal" | "date_order";
export interface Question {
  option: Setting;
  cells: string[];
  readings: { choice: string; values: Cell[] }[];
}
export interface Dirty {
  type: Column["type"];
  count: number;
  cells: { line: number; text: string }[];
}
export interface Merge {
  level: string;
  spellings: string[];
}
export interface Histogram {
  name: string;
  counts: number[];
  labels: string[] | null;
}
/** An option that is null or absent is detected. */
export interface FileOptions {
  encoding?: string | null;
  delimiter?: string | null;
  decimal?: string | null;
  header_row?: number | null;
  date_order?: string | null;
  sheet?: string | null;
  missing?: string[] | null;
}
export interface ColumnOptions extends Pick<FileOptions, Setting> {
  type?: string | null;
  merge_labels?: boolean | null;
}
export interface ReadOptions extends FileOptions {
  columns?: Record<string, ColumnOptions>;
}
export interface Skipped {
  reason: string;
  count: number;
  lines: number[];
  text: string;
}
export interface Format extends FileOptions {
  kind: "text" | "workbook" | "parquet";
  sheets: string[] | null;
  lines: { total: number; header: number; data: number; skipped: Skipped[] } | null;
}
export interface DatasetEntry {
  id: string;
  name: string;
  created: string;
  rows: number;
  column_count: number;
  source: string | null;
}
export interface Dataset extends DatasetEntry {
  columns: Column[];
  format: Format;
  options: ReadOptions;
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
  rows: { used: number; dropped: number; filtered?: number };
  warnings: Notice[];
  figures?: Figures;
  differences?: Difference[];
}
export interface Fit extends Reply {
  family: string;
  event?: string | number;
  predictions?: Predictions;
}
export interface Predictions {
  mean: Value[];
  lower?: Value[];
  upper?: Value[];
  prediction?: { lower: Value[]; upper: Value[] };
  contrast?: { scale: string; estimate: Value[]; lower: Value[]; upper: Value[] };
}
export interface Criterion {
  name: string;
  df: number[];
  values: Value[];
}
export interface Band {
  covers: string;
}
export interface Stretch {
  start: Cell;
  end: Cell;
}
export interface Crossing {
  x: Cell;
  lower: Cell;
  upper: Cell;
}
export interface Turn extends Crossing {
  mean: Value;
  sure: boolean;
}
export interface Difference {
  level: Cell;
  baseline: Cell;
  simultaneous: Band;
  above: Stretch[];
  below: Stretch[];
}
export interface Check {
  size: Value;
  p_value: Value;
}
export interface Comparison {
  deviance: Value;
  aic: Value;
  p_value: Value;
}
/** A term as it is asked for. The kind "linear" stands for the API's bare column name. */
export interface Term {
  kind: string;
  column?: string;
  columns?: string[];
  terms?: string[];
  by?: string;
  k?: number;
  df?: number;
  degree?: number;
  continuity?: number;
  period?: number;
  preset?: string;
  monotone?: string;
  baseline?: string;
}
export interface TermFit {
  name: string;
  columns: string[];
  df: Value;
  surface?: object;
  knots: Cell[];
  curve: CurveFit["curve"] | null;
  levels?: { level: string; curve: CurveFit["curve"] }[];
  coefficients?: { name: string; estimate: Value; se: Value; lower: Value; upper: Value }[];
  test: { statistic: Value; p_value: Value };
  drop: Comparison | null;
  nonlinear: Comparison | null;
  basis_check?: { k: number[]; p_value: Value; too_small: boolean };
}
export interface Step {
  action: "start" | "add" | "drop";
  term: string | null;
  df: Value;
  deviance: Value;
  value: Value;
}
export interface CurveFit extends Fit {
  df: number;
  deviance: Value;
  coverage: number;
  sigma?: Value;
  aic?: Value;
  lambda?: Value;
  distinct?: number;
  boundary?: Cell[];
  band?: string;
  curve: {
    x: Cell[];
    mean: Value[];
    se: Value[];
    lower: Value[];
    upper: Value[];
    covers: string;
    simultaneous?: Band;
    prediction?: Band;
  };
  nonlinear?: Comparison;
  features?: { rising: Stretch[]; falling: Stretch[]; peaks: Turn[]; troughs: Turn[] };
  inverse?: { y: number; crossings: Crossing[]; plausible: Stretch[] }[];
  diagnostics?: { autocorrelation: Check; uneven_spread: Check; overdispersion: Check };
  deviance_explained?: Value;
  along?: string | null;
  held?: Record<string, Cell>;
  terms?: TermFit[];
  stepwise?: { select: string; steps: Step[] };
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
  lambdas: number[];
  intercepts: Value[];
  coefficients: Record<string, Value[]>;
  df: Value[];
  deviance: Value[];
  bounds: Value[];
  aic: Value[];
  bic: Value[];
  cv?: { folds: number; mean: Value[]; se: Value[]; lambda_min: number; lambda_1se: number };
  chosen: {
    by: string;
    lambda: Value;
    df: Value;
    deviance: Value;
    bound: Value;
    rss?: number;
    prior?: { distribution: string; rate: Value };
    q?: number;
    relax?: number;
    intercept: Value;
    coefficients: Record<string, Value>;
  };
  factors?: object;
  stability?: { resamples: number; shares: Record<string, number> };
  traces?: { solver: string; converged: boolean; iterations: number[] }[];
  steps?: { action: string; column: string }[];
}
export interface Job {
  id: string;
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled" | "interrupted";
  progress: number;
  result?: unknown;
  error?: { detail: string; code: string };
}
export interface HeldOut {
  mean: Value;
  se: Value;
}
export interface Score {
  rank: number;
  held_out: HeldOut;
  difference: HeldOut;
  df: Value;
  warnings: Notice[];
}
export interface Ranking extends Fit {
  folds: number;
  null: HeldOut & { difference: HeldOut };
  fits: { name: string; score?: Score; error?: { detail: string } }[];
}

declare global {
  const Plotly: {
    react(node: HTMLElement, data: Attributes[], layout: Attributes, config: Attributes): Promise<unknown>;
    toImage(figure: Figure, options: Attributes): Promise<string>;
    Plots: { resize(node: HTMLElement): Promise<unknown> };
  };
}
