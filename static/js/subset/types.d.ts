// The parts of a subset search's reply that its page reads.
import type { Fit, Value } from "../types.js";

export interface Subset {
  size: number;
  term_names: string[];
  df: number;
  deviance: Value;
  aic: Value;
  bic: Value;
  cp: Value;
}
export interface SubsetStep {
  action: "add" | "drop";
  term: string;
  size: number;
  df: number;
  z: Value;
  f: Value;
  p_value: Value;
}
export interface SubsetFit extends Fit {
  search: string;
  proved: boolean;
  term_names: string[];
  sizes: Subset[];
  steps?: SubsetStep[];
  cv?: { folds: number; mean: Value[]; size_min: number; size_1se: number };
  chosen: Subset & { by: string; intercept: Value; coefficients: Record<string, Value> };
}
