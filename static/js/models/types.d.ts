// Saved models, as the API describes them.
import type { Body, Cell, Column, Notice, Predictions, Value } from "../types.js";

export interface Saved {
  id: string;
  name: string;
  version: number;
}
export interface Entry extends Saved {
  versions: number;
  created: string;
  method: string;
  y: string;
  family: string;
}
export interface Listing {
  models: Entry[];
  total: number;
}
export type Input = Pick<Column, "name" | "type" | "typical" | "min" | "max" | "levels">;
export interface Model extends Entry {
  event?: string | number | null;
  by?: string | null;
  offset?: string | null;
  weights?: string | null;
  inputs: Input[];
  bands: boolean;
  coverage: Value;
  rows: { used: number; dropped: number };
  warnings: Notice[];
  request: Body;
  data: { id: string | null; name: string | null; rows: number; hash: string };
  batten_version: string;
  fitted: string;
  formats: string[];
}
export interface Predicted {
  predictions: Predictions;
  warnings: Notice[];
  columns?: Record<string, Cell[]>;
}
