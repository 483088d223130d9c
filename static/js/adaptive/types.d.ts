// The parts of the replies of fits/mars, fits/cart and fits/mart that the page reads.
import type { Cell, Fit, Value } from "../types.js";

export interface Split {
  column: string;
  threshold?: Cell;
  levels?: string[];
  yes: number;
  no: number;
}
export interface TreeNode {
  rows: number;
  mean: Value;
  split?: Split;
}
export interface AdaptiveFit extends Fit {
  chosen: { by: string; size: number };
  deviance: Value;
  deviance_explained: Value;
  importance: { column: string; share: Value }[];
  partial_dependence: { column: string; x: Cell[]; link: Value[] }[];
  sizes: { size: number; gcv?: Value }[];
  cv?: { folds: number; mean: Value[]; size_min: number; size_1se: number };
  intercept?: Value;
  terms?: { name: string; coefficient: Value; share: Value }[];
  nodes?: TreeNode[];
}
