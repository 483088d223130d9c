// The types that the pages share. They are ambient, as are the API's schemas in openapi.d.ts, so no module imports them.

type Store = import("./lib/store.js").Store;
type Page<Result extends Reply> = import("./workspace.js").Page<Result>;
type Field = import("./ui/fields.js").Field;
type Options = import("./ui/fields.js").Options;
type Section = import("./ui/form.js").Section;

type Keys<Union> = Union extends unknown ? keyof Union : never;
/** A union in which a field of any member can be read, and is absent from the others. */
type OneOf<Union, All = Union> = Union extends unknown
  ? Union & { [Key in Exclude<Keys<All>, keyof Union>]?: undefined }
  : never;

type Cell = string | number | null;
type Value = number | null;
type Payload = Record<string, unknown>;
/** A page's settings, as in its URL. A setting that is absent has its default. */
type State = Record<string, string | undefined>;

/** A request. Without a body it is a GET. */
interface Call {
  route: string;
  body?: Payload;
  /** Its model, if the result wrote that as one. */
  formula?: string | null;
}
/** A table to download: its headings, then its rows. */
type Sheet = (Cell | undefined)[][];
/** Those on offer, by name. Each is made only when it is wanted. */
type Sheets = Record<string, (() => Sheet) | false | null | undefined>;
type KeyNumbers = [name: string, value: string][];
/** A result in words. */
interface Story {
  /** What was fitted, as a phrase that can open a sentence. */
  model: string;
  shows: string;
  careful: string;
  methods: string;
}

type Clause = OneOf<Condition | Exclusion | Alternatives>;
type Convention = Question["option"];
/** A term as the page edits it. The kind "linear" stands for the API's bare column name. */
type Term = Partial<Omit<TermSpec, "kind" | "terms">> & { kind: string; terms?: (string | Term)[] };
type TermSpec = OneOf<Exclude<FormulaFields["x"][number], string>>;
/** OpenAPI leaves a suggestion's request open. */
type SuggestedRequest = Pick<
  PathRequest,
  "family" | "cv" | "event" | "status" | "start" | "origin" | "trials" | "failures" | "weights" | "offset"
> & {
  data: string;
  y: string;
  x?: string | string[];
  by?: string;
  log_axes?: string[];
  noise?: { subject?: { column: string } };
};

// biome-ignore lint/suspicious/noExplicitAny: Plotly's attributes are open-ended, and its wheel ships no types.
type Attributes = Record<string, any>;
interface Figure {
  data: Attributes[];
  layout: Attributes;
}

/** A warning from the server, or the page's own of a group that failed. */
type Caution = { code: Notice["code"] | "group-not-fitted"; message: string };
/** What every page's result has. */
type Reply = Pick<PathFit, "rows" | "figures"> & { warnings: Caution[] };
/** A fit, or a state, in which the default family is left out. */
type HasFamily = { family?: string };
type Fit = Reply & Pick<PathFit, "family" | "event" | "predictions">;
type CurveFit = OneOf<SmoothingSplineFit | RegressionSplineFit | AdditiveFit>;
type PenalisedFit = Omit<OneOf<PathFit | LarsFit | ClassPathFit | CoxPathFit>, "chosen" | "predictions"> & {
  chosen: OneOf<Chosen | ChosenForClasses>;
};
type AdaptiveFit = OneOf<MarsFit | CartFit | MartFit | CartClassFit | MartClassFit>;
type Grouped = GroupedSmoothingSplineFit | GroupedRegressionSplineFit;
type Group = Grouped["groups"][number];
/** One curve or several, in one shape. `label` is empty without groups. */
type Curves = Reply & Pick<Grouped, "differences"> & { fits: (CurveFit & { label: string })[] };

declare const Plotly: {
  Icons: Attributes;
  react(node: HTMLElement, data: Attributes[], layout: Attributes, config: Attributes): Promise<unknown>;
  relayout(node: HTMLElement, changes: Attributes): Promise<unknown>;
  toImage(figure: Figure, options: Attributes): Promise<string>;
};
