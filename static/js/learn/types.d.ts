import type { Attributes, CurveFit, Notice, State } from "../types.js";

export type Point = [x: number, y: number];
export type Matrix = number[][];

/** How a control changes the state: `draft` in mid-gesture, and `set` at its end. */
export interface Writer {
  set(changes: State): void;
  draft(changes: State): void;
}
/** A control, and the keys of the state that it owns. */
export interface Setting {
  keys: string[];
  build(writer: Writer): { node: HTMLElement; show(state: State): void };
}
export interface Job {
  signal: AbortSignal;
  progress(done: number, total: number): void;
  /** Shows what long work has found so far. */
  preview(view: View): void;
}
/** What an exhibit has worked out. `draw` is called only if nothing newer has been asked for. */
export interface View {
  finding: string;
  note?: string;
  warnings?: Notice[];
  draw(): void;
}
/** One experiment of a lesson. It fills the template's section of the same id. */
export interface Exhibit {
  id: string;
  settings: Setting[];
  /** Keys that it reads but has no control for. */
  follows?: string[];
  /** Whether it is quick enough to redraw in mid-gesture. */
  live?: boolean;
  parts: HTMLElement[];
  prepare(state: State, job: Job): Promise<View>;
}
/** Rows in order of x. `key` tells one sample from another, and `note` says how it was drawn. */
export interface Sample {
  key: string;
  x: number[];
  y: number[];
  xName: string;
  yName: string;
  note: string;
}
/** A fit whose predictions are ready for arithmetic: one that it cannot give is NaN. */
export type SplineFit = Omit<CurveFit, "predictions"> & { predictions: Record<"mean" | "link" | "se", number[]> };
/** A penalty as the API takes it, its value P(b), and the places of the zeros in b at which it has a corner. */
export interface Penalty {
  name: string;
  request: Attributes;
  value(b: number[]): number;
  corners(b: number[]): number[];
}
