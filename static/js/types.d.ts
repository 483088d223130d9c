// The API's schemas under their own names, and the types that belong to the pages alone.
import type * as Api from "./openapi.js";

export type * from "./openapi.js";

type Keys<Union> = Union extends unknown ? keyof Union : never;
/** A union in which a field of any member can be read, and is absent from the others. */
type OneOf<Union, All = Union> = Union extends unknown
  ? Union & { [Key in Exclude<Keys<All>, keyof Union>]?: undefined }
  : never;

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

export type Clause = OneOf<Api.Condition | Api.Exclusion | Api.Alternatives>;
export type Setting = Api.Question["option"];
/** A term as the page edits it. The kind "linear" stands for the API's bare column name. */
export type Term = Partial<Omit<Spec, "kind" | "terms">> & { kind: string; terms?: string[] };
type Spec = OneOf<Exclude<Api.AdditiveRequest["x"][number], string>>;
/** OpenAPI leaves a suggestion's request open. */
export type SuggestedRequest = Pick<Api.PathRequest, "y" | "family" | "cv"> & {
  data: string;
  x?: string | string[];
  by?: string;
};

// biome-ignore lint/suspicious/noExplicitAny: Plotly's attributes are open-ended, and its wheel ships no types.
export type Attributes = Record<string, any>;
export interface Figure {
  data: Attributes[];
  layout: Attributes;
}

/** A warning from the server, or the page's own of a group that failed. */
export type Caution = { code: Api.Notice["code"] | "group-not-fitted"; message: string };
/** What every page's result has. */
export type Reply = Pick<Api.PathFit, "rows" | "figures"> & { warnings: Caution[] };
/** The pages look up a family's words by its name, and fall back on plain ones. */
type AnyFamily<Fits> = Fits extends unknown ? Omit<Fits, "family"> & { family: string } : never;
export type Fit = Reply & Pick<AnyFamily<Api.PathFit>, "family" | "event" | "predictions">;
export type CurveFit = OneOf<AnyFamily<Api.SmoothingSplineFit | Api.RegressionSplineFit | Api.AdditiveFit>>;
export type PenalisedFit = OneOf<Api.PathFit | Api.LarsFit>;
export type AdaptiveFit = OneOf<AnyFamily<Api.MarsFit | Api.CartFit | Api.MartFit>>;
export type Grouped = Api.GroupedSmoothingSplineFit | Api.GroupedRegressionSplineFit;
export type Group = Grouped["groups"][number];
/** One curve or several, in one shape. `label` is empty without groups. */
export type Curves = Reply & Pick<Grouped, "differences"> & { fits: (CurveFit & { label: string })[] };

declare global {
  const Plotly: {
    react(node: HTMLElement, data: Attributes[], layout: Attributes, config: Attributes): Promise<unknown>;
    toImage(figure: Figure, options: Attributes): Promise<string>;
  };
}
