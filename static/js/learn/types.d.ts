type Point = [x: number, y: number];
type Matrix = number[][];

/** The most that the data allow for some sliders, by their keys. */
type Limits = Record<string, number>;

/** A control, and the keys of the state that it owns. */
interface Setting {
  keys: string[];
  build(store: Store): { node: HTMLElement; show(state: State, limits: Limits): void };
}
interface Work {
  signal: AbortSignal;
  progress(done: number, total: number): void;
  /** Shows what long work has found so far. */
  preview(view: View): void;
}
/** What an exhibit has worked out. `draw` is called only if nothing newer has been asked for. */
interface View {
  finding: string;
  note?: string;
  warnings?: Notice[];
  limits?: Limits;
  draw(): void;
}
/** One experiment of a lesson. It fills the template's section of the same id. */
interface Exhibit {
  id: string;
  settings: Setting[];
  /** Keys that it reads but has no control for. */
  follows?: string[];
  /** Whether it is quick enough to redraw in mid-gesture. */
  live?: boolean;
  parts: HTMLElement[];
  prepare(state: State, job: Work): Promise<View>;
}
/** Rows in order of x. `key` tells one sample from another, and `note` says how it was drawn. */
interface Sample {
  key: string;
  x: number[];
  y: number[];
  xName: string;
  yName: string;
  note: string;
}
/** A fit whose predictions are ready for arithmetic: one that it cannot give is NaN. */
type SplineFit = Omit<CurveFit, "predictions"> & { predictions: Record<"mean" | "link" | "se", number[]> };
/** A penalty as the API takes it, its value P(b), and the places of the zeros in b at which it has a corner. */
interface Penalty {
  name: string;
  request: Attributes;
  value(b: number[]): number;
  corners(b: number[]): number[];
}
