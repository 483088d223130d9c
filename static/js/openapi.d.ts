// Generated from tests/data/openapi.json by `npm run types`. Do not edit.
import type { Figure, SuggestedRequest } from "./types.js";
export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        AdditiveFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            df: number | null;
            deviance: number | null;
            sigma?: number | null;
            coverage: number;
            curve: components["schemas"]["Curve"] | null;
            iterations?: components["schemas"]["Iterations"] | null;
            features?: components["schemas"]["Features"] | null;
            inverse?: components["schemas"]["Inverse"][] | null;
            diagnostics?: components["schemas"]["Diagnostics"] | null;
            aic: number | null;
            deviance_explained: number | null;
            along: string | null;
            held: {
                [key: string]: number | string | null;
            };
            terms: components["schemas"]["TermFit"][];
            differences?: components["schemas"]["Difference"][] | null;
            stepwise?: components["schemas"]["Stepwise"] | null;
        };
        AdditiveRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            coverage?: number;
            intervals?: ("simultaneous" | "prediction")[];
            derivative?: (0 | 1 | 2) | null;
            reference?: {
                [key: string]: string | number | boolean;
            } | null;
            features?: boolean;
            inverse?: number[] | null;
            difference?: components["schemas"]["DifferenceSpec"] | null;
            diagnostics?: boolean;
            log_axes?: ("x" | "y")[];
            along?: string | null;
            hold?: {
                [key: string]: string | number | boolean;
            } | null;
            x: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[];
            stepwise?: components["schemas"]["StepwiseSpec"] | null;
        };
        Alternative: {
            choice: string;
            values: (number | string | null)[];
        };
        Alternatives: {
            any: components["schemas"]["Condition"][];
        };
        Band: {
            covers: string;
            lower: (number | null)[];
            upper: (number | null)[];
        };
        Baseline: {
            mean: number | null;
            se: number | null;
            folds: (number | null)[];
            difference: components["schemas"]["HeldOut"];
        };
        BasisCheck: {
            k: number[];
            p_value: number | null;
            too_small: boolean;
        };
        BasisMatrix: {
            names: string[];
            knots: (number | string | null)[];
            boundary: (number | string | null)[];
            matrix: (number | null)[][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
        };
        BasisRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            x: string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]);
        };
        Calibration: {
            predicted: (number | null)[];
            observed: (number | null)[];
            lower: (number | null)[];
            upper: (number | null)[];
            trials: (number | null)[];
        };
        Candidate: {
            q?: number | null;
            relax?: number | null;
            lambda: number;
            mean: number | null;
            se: number | null;
        };
        CartFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            chosen: components["schemas"]["ChosenSize"];
            deviance: number | null;
            deviance_explained: number | null;
            importance: components["schemas"]["Importance"][];
            partial_dependence: components["schemas"]["PartialDependence"][];
            nodes: components["schemas"]["Node"][];
            sizes: components["schemas"]["CartSize"][];
            cv?: components["schemas"]["SizeValidation"] | null;
        };
        CartRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            partial_dependence?: string[] | null;
            min_leaf_rows?: number;
            select?: ("cv-min" | "cv-1se") | null;
            size?: number | null;
            max_size?: number | null;
            max_depth?: number;
        };
        CartSize: {
            size: number;
            lambda: number | null;
            deviance: number | null;
        };
        CategorySpec: {
            column: string;
            name?: string | null;
            kind: "category";
            baseline?: string | number | boolean | null;
        };
        Check: {
            size: number | null;
            p_value: number | null;
        };
        Chosen: {
            by: "cv-min" | "cv-1se" | "aic" | "bic" | "lambda" | "df" | "bound" | "max_rss";
            lambda: number | null;
            df: number | null;
            deviance: number | null;
            bound: number | null;
            rss?: number | null;
            prior?: components["schemas"]["Prior"] | null;
            q?: number | null;
            relax?: number | null;
            optimality: number | null;
            intercept: number | null;
            coefficients: {
                [key: string]: number | null;
            };
        };
        ChosenSize: {
            by: "gcv" | "cv-min" | "cv-1se" | "size";
            size: number;
        };
        ChosenSubset: {
            size: number;
            term_names: string[];
            df: number;
            deviance: number | null;
            rss: number | null;
            aic: number | null;
            bic: number | null;
            cp: number | null;
            by: "bic" | "aic" | "cp" | "cv-min" | "cv-1se" | "size";
            intercept: number | null;
            coefficients: {
                [key: string]: number | null;
            };
        };
        Coefficient: {
            name: string;
            estimate: number | null;
            se: number | null;
            lower: number | null;
            upper: number | null;
        };
        Column: {
            name: string;
            type: "number" | "category" | "date" | "datetime" | "text";
            missing: number;
            min?: number | string | null;
            max?: number | string | null;
            mean?: number | null;
            distinct?: number;
            levels?: string[];
            remark?: string;
            question?: components["schemas"]["Question"];
            dirty?: components["schemas"]["Dirty"];
            merged?: components["schemas"]["Merge"][];
        };
        ColumnOptions: {
            type?: ("number" | "category" | "date" | "datetime" | "text") | null;
            decimal?: ("." | ",") | null;
            date_order?: ("dmy" | "mdy" | "ymd") | null;
            merge_labels?: boolean | null;
        };
        CompareRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            fits: components["schemas"]["Entry"][];
            cv?: components["schemas"]["FoldSpec"];
        };
        Comparison: {
            deviance: number | null;
            aic: number | null;
            p_value: number | null;
        };
        Condition: {
            column: string;
            in?: (string | number | boolean)[] | null;
            at_least?: string | number | boolean | null;
            above?: string | number | boolean | null;
            at_most?: string | number | boolean | null;
            below?: string | number | boolean | null;
            missing?: boolean | null;
        };
        Contestant: {
            name: string;
            method: string;
            score?: components["schemas"]["Score"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Contrast: {
            estimate: (number | null)[];
            lower: (number | null)[];
            upper: (number | null)[];
            scale: "difference" | "odds-ratio" | "rate-ratio";
        };
        CriterionCurve: {
            name: "reml" | "gcv" | "loocv";
            df: (number | null)[];
            lambdas: (number | null)[];
            values: (number | null)[];
        };
        CrossValidation: {
            folds: number;
            mean: (number | null)[];
            se: (number | null)[];
            lambda_min: number;
            lambda_1se: number;
        };
        Crossing: {
            x: number | string | null;
            lower: number | string | null;
            upper: number | string | null;
        };
        Curve: {
            x: (number | string | null)[];
            mean: (number | null)[];
            se: (number | null)[];
            lower: (number | null)[];
            upper: (number | null)[];
            derivative?: components["schemas"]["Derivative"] | null;
            covers: string;
            simultaneous?: components["schemas"]["Band"] | null;
            prediction?: components["schemas"]["Band"] | null;
            contrast?: components["schemas"]["Contrast"] | null;
        };
        Dataset: {
            id: string;
            name: string;
            created: string;
            rows: number;
            column_count: number;
            source: string | null;
            columns: components["schemas"]["Column"][];
            format: components["schemas"]["Format"];
            options: components["schemas"]["ReadOptions"];
            warnings: components["schemas"]["Notice"][];
            imported?: boolean;
        };
        DatasetEntry: {
            id: string;
            name: string;
            created: string;
            rows: number;
            column_count: number;
            source: string | null;
        };
        DatasetPage: {
            datasets: components["schemas"]["DatasetEntry"][];
            total: number;
        };
        Derivative: {
            estimate: (number | null)[];
            lower: (number | null)[];
            upper: (number | null)[];
            se: (number | null)[];
            band: "bayesian" | "frequentist";
        };
        Diagnostics: {
            row: number[];
            fitted: (number | null)[];
            residual: (number | null)[];
            leverage: (number | null)[];
            quantiles: components["schemas"]["Quantiles"];
            calibration?: components["schemas"]["Calibration"] | null;
            autocorrelation: components["schemas"]["Check"];
            uneven_spread: components["schemas"]["Check"];
            overdispersion: components["schemas"]["Check"];
        };
        Difference: {
            estimate: (number | null)[];
            lower: (number | null)[];
            upper: (number | null)[];
            scale: "difference" | "odds-ratio" | "rate-ratio";
            level: number | string | null;
            baseline: number | string | null;
            x: (number | string | null)[];
            se: (number | null)[];
            simultaneous: components["schemas"]["Band"];
            above: components["schemas"]["Stretch"][];
            below: components["schemas"]["Stretch"][];
        };
        DifferenceSpec: {
            column?: string | null;
            baseline?: string | number | boolean | null;
        };
        Dirty: {
            type: "number" | "category" | "date" | "datetime" | "text";
            count: number;
            cells: components["schemas"]["DirtyCell"][];
        };
        DirtyCell: {
            line: number;
            text: string;
        };
        ElasticNet: {
            kind: "elastic-net";
            alpha?: number;
        };
        Entry: {
            name?: string | null;
            method: "smoothing-spline" | "regression-spline" | "additive" | "path" | "lars" | "subset" | "mars" | "cart" | "mart";
            request?: {
                [key: string]: unknown;
            };
        };
        Example: {
            id: string;
            title: string;
            summary: string;
            credit: string;
            suggestion: components["schemas"]["Suggestion"];
        };
        ExampleList: {
            examples: components["schemas"]["Example"][];
        };
        Exclusion: {
            not: components["schemas"]["Condition"][];
        };
        Features: {
            rising: components["schemas"]["Stretch"][];
            falling: components["schemas"]["Stretch"][];
            peaks: components["schemas"]["Turn"][];
            troughs: components["schemas"]["Turn"][];
        };
        FoldSpec: {
            folds?: number | null;
            seed?: number;
            column?: string | null;
            group?: string | null;
        };
        Format: {
            kind: "text" | "workbook" | "parquet";
            archive?: ("gzip" | "zip") | null;
            encoding?: string | null;
            delimiter?: string | null;
            decimal?: ("." | ",") | null;
            header_row?: number | null;
            date_order?: ("dmy" | "mdy" | "ymd") | null;
            sheet?: string | null;
            sheets?: string[] | null;
            missing?: string[] | null;
            lines?: components["schemas"]["Lines"] | null;
        };
        GroupLasso: {
            kind: "group-lasso";
            groups?: string[][];
            alpha?: number;
            orthonormalize?: boolean;
        };
        GroupSummary: {
            rows: components["schemas"]["Rows"];
            df: number | null;
            deviance: number | null;
            sigma: number | null;
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
        };
        Group_AdditiveFit_: {
            level: number | string | null;
            fit?: components["schemas"]["AdditiveFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_CartFit_: {
            level: number | string | null;
            fit?: components["schemas"]["CartFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_LarsFit_: {
            level: number | string | null;
            fit?: components["schemas"]["LarsFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_MarsFit_: {
            level: number | string | null;
            fit?: components["schemas"]["MarsFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_MartFit_: {
            level: number | string | null;
            fit?: components["schemas"]["MartFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_PathFit_: {
            level: number | string | null;
            fit?: components["schemas"]["PathFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_RegressionSplineFit_: {
            level: number | string | null;
            fit?: components["schemas"]["RegressionSplineFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_SmoothingSplineFit_: {
            level: number | string | null;
            fit?: components["schemas"]["SmoothingSplineFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        Group_SubsetFit_: {
            level: number | string | null;
            fit?: components["schemas"]["SubsetFit"] | null;
            summary?: components["schemas"]["GroupSummary"] | null;
            error?: components["schemas"]["Problem"] | null;
        };
        GroupedAdditiveRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            coverage?: number;
            intervals?: ("simultaneous" | "prediction")[];
            derivative?: (0 | 1 | 2) | null;
            reference?: {
                [key: string]: string | number | boolean;
            } | null;
            features?: boolean;
            inverse?: number[] | null;
            difference?: components["schemas"]["DifferenceSpec"] | null;
            diagnostics?: boolean;
            log_axes?: ("x" | "y")[];
            along?: string | null;
            hold?: {
                [key: string]: string | number | boolean;
            } | null;
            x: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[];
            stepwise?: components["schemas"]["StepwiseSpec"] | null;
            by: string;
            detail?: "full" | "summary";
        };
        GroupedCartRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            partial_dependence?: string[] | null;
            min_leaf_rows?: number;
            select?: ("cv-min" | "cv-1se") | null;
            size?: number | null;
            max_size?: number | null;
            max_depth?: number;
            by: string;
            detail?: "full" | "summary";
        };
        GroupedLarsRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            standardize?: boolean;
            select?: ("cv-min" | "cv-1se" | "aic" | "bic") | null;
            lambda?: number | null;
            df?: number | null;
            bound?: number | null;
            max_rss?: number | null;
            variant?: "lasso" | "lar" | "stagewise";
            step?: number | null;
            by: string;
            detail?: "full" | "summary";
        };
        GroupedMarsRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            partial_dependence?: string[] | null;
            degree?: number;
            max_size?: number | null;
            knot_cost?: number | null;
            select?: "gcv" | null;
            size?: number | null;
            by: string;
            detail?: "full" | "summary";
        };
        GroupedMartRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            partial_dependence?: string[] | null;
            min_leaf_rows?: number;
            select?: ("cv-min" | "cv-1se") | null;
            size?: number | null;
            max_size?: number;
            max_depth?: number;
            learning_rate?: number;
            subsample?: number | null;
            seed?: number;
            by: string;
            detail?: "full" | "summary";
        };
        GroupedPathRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            standardize?: boolean;
            select?: ("cv-min" | "cv-1se" | "aic" | "bic") | null;
            lambda?: number | null;
            df?: number | null;
            bound?: number | null;
            max_rss?: number | null;
            penalty?: components["schemas"]["Lasso"] | components["schemas"]["Ridge"] | components["schemas"]["ElasticNet"] | components["schemas"]["Lq"] | components["schemas"]["GroupLasso"] | components["schemas"]["Tikhonov"];
            penalty_factors?: {
                [key: string]: number;
            };
            signs?: {
                [key: string]: "positive" | "negative";
            };
            adaptive?: number | null;
            relax?: number | number[] | null;
            lambdas?: number[] | null;
            solver?: ("auto" | "lars") | ("coordinate-descent" | "ista" | "fista");
            trace?: boolean;
            stability?: components["schemas"]["StabilitySpec"] | null;
            by: string;
            detail?: "full" | "summary";
        };
        GroupedRegressionSplineRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            coverage?: number;
            intervals?: ("simultaneous" | "prediction")[];
            derivative?: (0 | 1 | 2) | null;
            reference?: {
                [key: string]: string | number | boolean;
            } | null;
            features?: boolean;
            inverse?: number[] | null;
            difference?: components["schemas"]["DifferenceSpec"] | null;
            diagnostics?: boolean;
            log_axes?: ("x" | "y")[];
            along?: string | null;
            hold?: {
                [key: string]: string | number | boolean;
            } | null;
            x: string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]);
            by: string;
            detail?: "full" | "summary";
        };
        GroupedSmoothingSplineRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            coverage?: number;
            intervals?: ("simultaneous" | "prediction")[];
            derivative?: (0 | 1 | 2) | null;
            reference?: {
                [key: string]: string | number | boolean;
            } | null;
            features?: boolean;
            inverse?: number[] | null;
            difference?: components["schemas"]["DifferenceSpec"] | null;
            diagnostics?: boolean;
            log_axes?: ("x" | "y")[];
            x: string;
            df?: number | null;
            lambda?: number | null;
            select?: ("reml" | "gcv" | "loocv") | null;
            band?: "bayesian" | "frequentist";
            by: string;
            detail?: "full" | "summary";
        };
        GroupedSubsetRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            search?: ("exhaustive" | "forward" | "backward" | "swap") | null;
            select?: ("bic" | "aic" | "cp" | "cv-min" | "cv-1se") | null;
            size?: number | null;
            max_size?: number | null;
            time_limit?: number;
            by: string;
            detail?: "full" | "summary";
        };
        Grouped_AdditiveFit_: {
            groups: components["schemas"]["Group_AdditiveFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_CartFit_: {
            groups: components["schemas"]["Group_CartFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_LarsFit_: {
            groups: components["schemas"]["Group_LarsFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_MarsFit_: {
            groups: components["schemas"]["Group_MarsFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_MartFit_: {
            groups: components["schemas"]["Group_MartFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_PathFit_: {
            groups: components["schemas"]["Group_PathFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_RegressionSplineFit_: {
            groups: components["schemas"]["Group_RegressionSplineFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_SmoothingSplineFit_: {
            groups: components["schemas"]["Group_SmoothingSplineFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Grouped_SubsetFit_: {
            groups: components["schemas"]["Group_SubsetFit_"][];
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            figures?: {
                [key: string]: Figure;
            } | null;
            differences?: components["schemas"]["Difference"][] | null;
            model?: components["schemas"]["Saved"] | null;
        };
        Health: {
            status: "ok";
            version: string;
        };
        HeldOut: {
            mean: number | null;
            se: number | null;
            folds: (number | null)[];
        };
        Histogram: {
            name: string;
            counts: number[];
            labels: string[] | null;
        };
        HistogramPage: {
            histograms: components["schemas"]["Histogram"][];
        };
        Importance: {
            column: string;
            share: number | null;
        };
        Input: {
            name: string;
            type: "number" | "category" | "date" | "datetime" | "text";
            typical: number | string | null;
            min?: number | string | null;
            max?: number | string | null;
            levels?: string[] | null;
        };
        InteractionSpec: {
            kind: "interaction";
            terms: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"]))[];
            name?: string | null;
        };
        Inverse: {
            y: number;
            crossings: components["schemas"]["Crossing"][];
            plausible: components["schemas"]["Stretch"][];
        };
        Iterations: {
            deviance: (number | null)[];
            objective: (number | null)[];
            halvings: number[];
            change: (number | null)[];
            converged: boolean;
        };
        Job: {
            id: string;
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled" | "interrupted";
            progress: number;
            created: string;
            error?: components["schemas"]["Problem"] | null;
            result?: {
                [key: string]: unknown;
            } | null;
        };
        JsonValue: unknown;
        LarsFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            lambda_max: number | null;
            lambdas: (number | null)[];
            intercepts: (number | null)[];
            coefficients: {
                [key: string]: (number | null)[];
            };
            scales: {
                [key: string]: number | null;
            };
            df: (number | null)[];
            deviance: (number | null)[];
            bounds: (number | null)[];
            aic: (number | null)[];
            bic: (number | null)[];
            optimality: (number | null)[];
            iterations?: number[] | null;
            cv?: components["schemas"]["CrossValidation"] | null;
            chosen: components["schemas"]["Chosen"];
            candidates?: components["schemas"]["Candidate"][] | null;
            factors?: {
                [key: string]: number | null;
            } | null;
            groups?: components["schemas"]["PenaltyGroup"][] | null;
            stability?: components["schemas"]["Stability"] | null;
            traces?: components["schemas"]["SolverTrace"][] | null;
            steps: components["schemas"]["LarsStep"][];
            correlations: {
                [key: string]: (number | null)[];
            };
        };
        LarsRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            standardize?: boolean;
            select?: ("cv-min" | "cv-1se" | "aic" | "bic") | null;
            lambda?: number | null;
            df?: number | null;
            bound?: number | null;
            max_rss?: number | null;
            variant?: "lasso" | "lar" | "stagewise";
            step?: number | null;
        };
        LarsStep: {
            action: "add" | "drop";
            column: string;
            lambda: number;
        };
        Lasso: {
            kind: "lasso";
        };
        LevelCurve: {
            level: string;
            curve: components["schemas"]["Curve"];
            df?: number | null;
            test?: components["schemas"]["WaldTest"] | null;
        };
        Lines: {
            total: number;
            header: number;
            data: number;
            skipped: components["schemas"]["Skipped"][];
        };
        Lq: {
            kind: "lq";
            q: number | number[];
        };
        MarsFactor: {
            column: string;
            kind: "above" | "below" | "linear" | "category";
            knot?: number | string | null;
            levels?: string[] | null;
        };
        MarsFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            chosen: components["schemas"]["ChosenSize"];
            deviance: number | null;
            deviance_explained: number | null;
            importance: components["schemas"]["Importance"][];
            partial_dependence: components["schemas"]["PartialDependence"][];
            df: number;
            intercept: number | null;
            terms: components["schemas"]["MarsTerm"][];
            sizes: components["schemas"]["MarsSize"][];
        };
        MarsRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            partial_dependence?: string[] | null;
            degree?: number;
            max_size?: number | null;
            knot_cost?: number | null;
            select?: "gcv" | null;
            size?: number | null;
        };
        MarsSize: {
            size: number;
            df: number;
            rss: number | null;
            gcv: number | null;
        };
        MarsTerm: {
            name: string;
            coefficient: number | null;
            factors: components["schemas"]["MarsFactor"][];
            share: number | null;
        };
        MartFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            chosen: components["schemas"]["ChosenSize"];
            deviance: number | null;
            deviance_explained: number | null;
            importance: components["schemas"]["Importance"][];
            partial_dependence: components["schemas"]["PartialDependence"][];
            subsample: number;
            sizes: components["schemas"]["MartSize"][];
            cv?: components["schemas"]["SizeValidation"] | null;
        };
        MartRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            partial_dependence?: string[] | null;
            min_leaf_rows?: number;
            select?: ("cv-min" | "cv-1se") | null;
            size?: number | null;
            max_size?: number;
            max_depth?: number;
            learning_rate?: number;
            subsample?: number | null;
            seed?: number;
        };
        MartSize: {
            size: number;
            deviance: number | null;
        };
        Merge: {
            level: string;
            spellings: string[];
        };
        ModelDescription: {
            id: string;
            name: string;
            version: number;
            versions: number;
            created: string;
            method: string;
            y: string;
            family: "gaussian" | "binomial" | "poisson";
            event: number | string | null;
            inputs: components["schemas"]["Input"][];
            offset: string | null;
            weights: string | null;
            by: string | null;
            rows: components["schemas"]["RowCounts"];
            request: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            data: components["schemas"]["Source"];
            batten_version: string;
            fitted: string;
            bands: boolean;
            coverage: number | null;
            warnings: components["schemas"]["Notice"][];
            formats: ("json" | "python" | "javascript" | "sql" | "xlsx")[];
        };
        ModelEntry: {
            id: string;
            name: string;
            version: number;
            versions: number;
            created: string;
            method: string;
            y: string;
            family: "gaussian" | "binomial" | "poisson";
        };
        ModelPage: {
            models: components["schemas"]["ModelEntry"][];
            total: number;
        };
        Move: {
            action: "start" | "add" | "drop";
            term: string | null;
            df: number | null;
            deviance: number | null;
            value: number | null;
        };
        NaturalSpec: {
            column: string;
            name?: string | null;
            knots?: (number | string)[] | null;
            df?: number | null;
            kind: "natural";
            boundary?: [
                number | string,
                number | string
            ] | null;
            preset?: ("rcs-3" | "rcs-4" | "rcs-5") | null;
        };
        Node: {
            rows: number;
            weight: number | null;
            mean: number | null;
            link: number | null;
            deviance: number | null;
            split?: components["schemas"]["Split"] | null;
        };
        Notice: {
            code: "rows-dropped" | "rows-skipped" | "ambiguous-date" | "ambiguous-number" | "dirty-cells" | "labels-merged" | "totals-kept" | "formulas-not-calculated" | "column-left-out" | "extrapolation" | "unseen-level" | "constant-column" | "collinear" | "knots-moved" | "basis-reduced" | "basis-too-small" | "separation" | "few-events" | "not-converged" | "at-boundary" | "autocorrelation" | "uneven-spread" | "overdispersion" | "after-selection" | "no-overlap" | "time-limit";
            message: string;
        };
        PartialDependence: {
            column: string;
            type: "number" | "category" | "date" | "datetime" | "text";
            x: (number | string | null)[];
            link: (number | null)[];
            deciles?: (number | string | null)[] | null;
        };
        PathFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            lambda_max: number | null;
            lambdas: (number | null)[];
            intercepts: (number | null)[];
            coefficients: {
                [key: string]: (number | null)[];
            };
            scales: {
                [key: string]: number | null;
            };
            df: (number | null)[];
            deviance: (number | null)[];
            bounds: (number | null)[];
            aic: (number | null)[];
            bic: (number | null)[];
            optimality: (number | null)[];
            iterations?: number[] | null;
            cv?: components["schemas"]["CrossValidation"] | null;
            chosen: components["schemas"]["Chosen"];
            candidates?: components["schemas"]["Candidate"][] | null;
            factors?: {
                [key: string]: number | null;
            } | null;
            groups?: components["schemas"]["PenaltyGroup"][] | null;
            stability?: components["schemas"]["Stability"] | null;
            traces?: components["schemas"]["SolverTrace"][] | null;
        };
        PathRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            standardize?: boolean;
            select?: ("cv-min" | "cv-1se" | "aic" | "bic") | null;
            lambda?: number | null;
            df?: number | null;
            bound?: number | null;
            max_rss?: number | null;
            penalty?: components["schemas"]["Lasso"] | components["schemas"]["Ridge"] | components["schemas"]["ElasticNet"] | components["schemas"]["Lq"] | components["schemas"]["GroupLasso"] | components["schemas"]["Tikhonov"];
            penalty_factors?: {
                [key: string]: number;
            };
            signs?: {
                [key: string]: "positive" | "negative";
            };
            adaptive?: number | null;
            relax?: number | number[] | null;
            lambdas?: number[] | null;
            solver?: ("auto" | "lars") | ("coordinate-descent" | "ista" | "fista");
            trace?: boolean;
            stability?: components["schemas"]["StabilitySpec"] | null;
        };
        PenaltyGroup: {
            term_names: string[];
            columns: string[];
            norms: (number | null)[];
        };
        PeriodicSpec: {
            column: string;
            name?: string | null;
            knots?: (number | string)[] | null;
            df?: number | null;
            kind: "periodic";
            period: number;
        };
        PiecewiseSpec: {
            column: string;
            name?: string | null;
            knots?: (number | string)[] | null;
            df?: number | null;
            kind: "piecewise";
            degree?: number;
            continuity?: number | null;
        };
        PolynomialSpec: {
            column: string;
            name?: string | null;
            kind: "polynomial";
            degree?: number;
        };
        Predicted: {
            model: components["schemas"]["Saved"];
            predictions: components["schemas"]["Predictions"];
            warnings: components["schemas"]["Notice"][];
            columns?: {
                [key: string]: (number | string | null)[];
            } | null;
        };
        Predictions: {
            mean: (number | null)[];
            link: (number | null)[];
            se?: (number | null)[] | null;
            lower?: (number | null)[] | null;
            upper?: (number | null)[] | null;
            derivative?: components["schemas"]["Derivative"] | null;
            contrast?: components["schemas"]["Contrast"] | null;
            prediction?: components["schemas"]["Band"] | null;
        };
        Prior: {
            distribution: "laplace" | "normal" | "laplace-normal" | "exponential-power" | "group-laplace";
            rate: number | null;
            sigma: number | null;
        };
        Problem: {
            title: string;
            status: number;
            code: string;
            detail: string;
        };
        Quantiles: {
            expected: (number | null)[];
            observed: (number | null)[];
        };
        Question: {
            option: "decimal" | "date_order";
            cells: string[];
            readings: components["schemas"]["Alternative"][];
        };
        Ranking: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            folds: number;
            best: string;
            null: components["schemas"]["Baseline"];
            fits: components["schemas"]["Contestant"][];
            figures?: {
                [key: string]: Figure;
            } | null;
        };
        ReadOptions: {
            encoding?: string | null;
            delimiter?: string | null;
            decimal?: ("." | ",") | null;
            header_row?: number | null;
            date_order?: ("dmy" | "mdy" | "ymd") | null;
            sheet?: string | null;
            missing?: string[] | null;
            columns?: {
                [key: string]: components["schemas"]["ColumnOptions"];
            };
        };
        RegressionSplineFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            df: number | null;
            deviance: number | null;
            sigma?: number | null;
            coverage: number;
            curve: components["schemas"]["Curve"] | null;
            iterations?: components["schemas"]["Iterations"] | null;
            features?: components["schemas"]["Features"] | null;
            inverse?: components["schemas"]["Inverse"][] | null;
            diagnostics?: components["schemas"]["Diagnostics"] | null;
            aic: number | null;
            deviance_explained: number | null;
            along: string | null;
            held: {
                [key: string]: number | string | null;
            };
            terms: components["schemas"]["TermFit"][];
            differences?: components["schemas"]["Difference"][] | null;
            stepwise?: components["schemas"]["Stepwise"] | null;
            boundary: (number | string | null)[];
            intercept: number | null;
            coefficients: {
                [key: string]: number | null;
            };
        };
        RegressionSplineRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            coverage?: number;
            intervals?: ("simultaneous" | "prediction")[];
            derivative?: (0 | 1 | 2) | null;
            reference?: {
                [key: string]: string | number | boolean;
            } | null;
            features?: boolean;
            inverse?: number[] | null;
            difference?: components["schemas"]["DifferenceSpec"] | null;
            diagnostics?: boolean;
            log_axes?: ("x" | "y")[];
            along?: string | null;
            hold?: {
                [key: string]: string | number | boolean;
            } | null;
            x: string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]);
        };
        Ridge: {
            kind: "ridge";
        };
        RowCounts: {
            used: number;
            dropped: number;
        };
        Rows: {
            used: number;
            dropped: number;
            filtered?: number | null;
        };
        RowsPage: {
            columns: {
                [key: string]: (number | string | null)[];
            };
            total: number;
        };
        Saved: {
            id: string;
            name: string;
            version: number;
        };
        Score: {
            rank: number;
            held_out: components["schemas"]["HeldOut"];
            difference: components["schemas"]["HeldOut"];
            df: number | null;
            seconds: number;
            warnings: components["schemas"]["Notice"][];
        };
        SizeValidation: {
            folds: number;
            mean: (number | null)[];
            se: (number | null)[];
            size_min: number;
            size_1se: number;
        };
        Skipped: {
            reason: "blank" | "separator-line" | "title" | "units" | "repeated-header" | "total" | "note";
            count?: number;
            lines?: number[];
            text?: string;
        };
        SmoothSpec: {
            column: string;
            name?: string | null;
            kind: "smooth";
            k?: number;
            df?: number | null;
            by?: string | null;
            monotone?: ("increasing" | "decreasing") | null;
        };
        SmoothingSplineFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            df: number | null;
            deviance: number | null;
            sigma?: number | null;
            coverage: number;
            curve: components["schemas"]["Curve"] | null;
            iterations?: components["schemas"]["Iterations"] | null;
            features?: components["schemas"]["Features"] | null;
            inverse?: components["schemas"]["Inverse"][] | null;
            diagnostics?: components["schemas"]["Diagnostics"] | null;
            lambda: number | null;
            lambda_raw: number | null;
            distinct: number;
            band: "bayesian" | "frequentist";
            gcv?: number | null;
            loocv?: number | null;
            criterion?: components["schemas"]["CriterionCurve"] | null;
            nonlinear?: components["schemas"]["Comparison"] | null;
        };
        SmoothingSplineRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            coverage?: number;
            intervals?: ("simultaneous" | "prediction")[];
            derivative?: (0 | 1 | 2) | null;
            reference?: {
                [key: string]: string | number | boolean;
            } | null;
            features?: boolean;
            inverse?: number[] | null;
            difference?: components["schemas"]["DifferenceSpec"] | null;
            diagnostics?: boolean;
            log_axes?: ("x" | "y")[];
            x: string;
            df?: number | null;
            lambda?: number | null;
            select?: ("reml" | "gcv" | "loocv") | null;
            band?: "bayesian" | "frequentist";
        };
        SolverTrace: {
            solver: string;
            converged: boolean;
            iterations: number[];
            seconds: (number | null)[];
            objective: (number | null)[];
            optimality: (number | null)[];
        };
        Source: {
            id: string | null;
            name: string | null;
            rows: number;
            hash: string;
        };
        SplineSpec: {
            column: string;
            name?: string | null;
            knots?: (number | string)[] | null;
            df?: number | null;
            kind: "bspline" | "truncated-power";
            degree?: number;
        };
        Split: {
            column: string;
            threshold?: number | string | null;
            levels?: string[] | null;
            gain: number | null;
            yes: number;
            no: number;
        };
        Stability: {
            resamples: number;
            shares: {
                [key: string]: number | null;
            };
        };
        StabilitySpec: {
            resamples?: number;
            seed?: number;
        };
        Step: {
            action: "start" | "add" | "drop";
            term: string | null;
            df: number | null;
            deviance: number | null;
            value: number | null;
            options: components["schemas"]["Move"][];
        };
        Stepwise: {
            direction: "backward" | "forward" | "both";
            select: "aic" | "bic";
            steps: components["schemas"]["Step"][];
        };
        StepwiseSpec: {
            direction?: "backward" | "forward" | "both";
            select?: "aic" | "bic";
        };
        Stretch: {
            start: number | string | null;
            end: number | string | null;
        };
        Subset: {
            size: number;
            term_names: string[];
            df: number;
            deviance: number | null;
            rss: number | null;
            aic: number | null;
            bic: number | null;
            cp: number | null;
        };
        SubsetFit: {
            family: "gaussian" | "binomial" | "poisson";
            event?: string | number | null;
            rows: components["schemas"]["Rows"];
            warnings: components["schemas"]["Notice"][];
            predictions?: components["schemas"]["Predictions"] | null;
            figures?: {
                [key: string]: Figure;
            } | null;
            model?: components["schemas"]["Saved"] | null;
            search: "exhaustive" | "forward" | "backward" | "swap";
            proved: boolean;
            term_names: string[];
            sizes: components["schemas"]["Subset"][];
            steps?: components["schemas"]["SubsetStep"][] | null;
            cv?: components["schemas"]["SubsetValidation"] | null;
            chosen: components["schemas"]["ChosenSubset"];
            deviance: number | null;
        };
        SubsetRequest: {
            data: string | {
                [key: string]: (number | string | boolean | null)[];
            };
            where?: (components["schemas"]["Condition"] | components["schemas"]["Exclusion"] | components["schemas"]["Alternatives"])[];
            at?: {
                [key: string]: (number | string | boolean | null)[];
            } | null;
            figures?: boolean;
            y: string;
            family?: "gaussian" | "binomial" | "poisson";
            event?: string | number | boolean | null;
            weights?: string | null;
            offset?: string | null;
            save_as?: string | null;
            x?: (string | (components["schemas"]["CategorySpec"] | components["schemas"]["TransformSpec"] | components["schemas"]["PolynomialSpec"] | components["schemas"]["SplineSpec"] | components["schemas"]["PiecewiseSpec"] | components["schemas"]["NaturalSpec"] | components["schemas"]["PeriodicSpec"] | components["schemas"]["TaylorSpec"] | components["schemas"]["InteractionSpec"] | components["schemas"]["SmoothSpec"] | components["schemas"]["TensorSpec"]))[] | null;
            cv?: components["schemas"]["FoldSpec"] | null;
            search?: ("exhaustive" | "forward" | "backward" | "swap") | null;
            select?: ("bic" | "aic" | "cp" | "cv-min" | "cv-1se") | null;
            size?: number | null;
            max_size?: number | null;
            time_limit?: number;
        };
        SubsetStep: {
            action: "add" | "drop";
            term: string;
            size: number;
            deviance: number | null;
            df: number;
            z: number | null;
            f: number | null;
            p_value: number | null;
        };
        SubsetValidation: {
            folds: number;
            mean: (number | null)[];
            se: (number | null)[];
            size_min: number;
            size_1se: number;
        };
        Suggestion: {
            method: string;
            request: SuggestedRequest;
        };
        Surface: {
            x: (number | string | null)[];
            y: (number | string | null)[];
            mean: (number | null)[][];
            se: (number | null)[][];
            supported: boolean[][];
        };
        TaylorSpec: {
            columns: string[];
            name?: string | null;
            kind: "taylor";
            degree?: number;
        };
        TensorSpec: {
            columns: string[];
            name?: string | null;
            kind: "tensor";
            k?: number | [
                number,
                number
            ];
            df?: number | null;
        };
        TermFit: {
            name: string;
            columns: string[];
            df: number | null;
            knots: (number | string | null)[];
            curve: components["schemas"]["Curve"] | null;
            levels?: components["schemas"]["LevelCurve"][] | null;
            surface?: components["schemas"]["Surface"] | null;
            baseline?: string | null;
            coefficients?: components["schemas"]["Coefficient"][] | null;
            test: components["schemas"]["WaldTest"];
            drop: components["schemas"]["Comparison"] | null;
            nonlinear: components["schemas"]["Comparison"] | null;
            basis_check?: components["schemas"]["BasisCheck"] | null;
        };
        Tikhonov: {
            kind: "tikhonov";
            matrix?: number[][] | null;
            difference?: number | null;
        };
        TransformSpec: {
            column: string;
            name?: string | null;
            kind: "exp" | "log" | "sqrt";
        };
        Turn: {
            x: number | string | null;
            mean: number | null;
            lower: number | string | null;
            upper: number | string | null;
            sure: boolean;
        };
        WaldTest: {
            statistic: number | null;
            df: number | null;
            p_value: number | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type AdditiveFit = components['schemas']['AdditiveFit'];
export type AdditiveRequest = components['schemas']['AdditiveRequest'];
export type Alternative = components['schemas']['Alternative'];
export type Alternatives = components['schemas']['Alternatives'];
export type Band = components['schemas']['Band'];
export type Baseline = components['schemas']['Baseline'];
export type BasisCheck = components['schemas']['BasisCheck'];
export type BasisMatrix = components['schemas']['BasisMatrix'];
export type BasisRequest = components['schemas']['BasisRequest'];
export type Calibration = components['schemas']['Calibration'];
export type Candidate = components['schemas']['Candidate'];
export type CartFit = components['schemas']['CartFit'];
export type CartRequest = components['schemas']['CartRequest'];
export type CartSize = components['schemas']['CartSize'];
export type CategorySpec = components['schemas']['CategorySpec'];
export type Check = components['schemas']['Check'];
export type Chosen = components['schemas']['Chosen'];
export type ChosenSize = components['schemas']['ChosenSize'];
export type ChosenSubset = components['schemas']['ChosenSubset'];
export type Coefficient = components['schemas']['Coefficient'];
export type Column = components['schemas']['Column'];
export type ColumnOptions = components['schemas']['ColumnOptions'];
export type CompareRequest = components['schemas']['CompareRequest'];
export type Comparison = components['schemas']['Comparison'];
export type Condition = components['schemas']['Condition'];
export type Contestant = components['schemas']['Contestant'];
export type Contrast = components['schemas']['Contrast'];
export type CriterionCurve = components['schemas']['CriterionCurve'];
export type CrossValidation = components['schemas']['CrossValidation'];
export type Crossing = components['schemas']['Crossing'];
export type Curve = components['schemas']['Curve'];
export type Dataset = components['schemas']['Dataset'];
export type DatasetEntry = components['schemas']['DatasetEntry'];
export type DatasetPage = components['schemas']['DatasetPage'];
export type Derivative = components['schemas']['Derivative'];
export type Diagnostics = components['schemas']['Diagnostics'];
export type Difference = components['schemas']['Difference'];
export type DifferenceSpec = components['schemas']['DifferenceSpec'];
export type Dirty = components['schemas']['Dirty'];
export type DirtyCell = components['schemas']['DirtyCell'];
export type ElasticNet = components['schemas']['ElasticNet'];
export type Entry = components['schemas']['Entry'];
export type Example = components['schemas']['Example'];
export type ExampleList = components['schemas']['ExampleList'];
export type Exclusion = components['schemas']['Exclusion'];
export type Features = components['schemas']['Features'];
export type FoldSpec = components['schemas']['FoldSpec'];
export type Format = components['schemas']['Format'];
export type GroupLasso = components['schemas']['GroupLasso'];
export type GroupSummary = components['schemas']['GroupSummary'];
export type GroupAdditiveFit = components['schemas']['Group_AdditiveFit_'];
export type GroupCartFit = components['schemas']['Group_CartFit_'];
export type GroupLarsFit = components['schemas']['Group_LarsFit_'];
export type GroupMarsFit = components['schemas']['Group_MarsFit_'];
export type GroupMartFit = components['schemas']['Group_MartFit_'];
export type GroupPathFit = components['schemas']['Group_PathFit_'];
export type GroupRegressionSplineFit = components['schemas']['Group_RegressionSplineFit_'];
export type GroupSmoothingSplineFit = components['schemas']['Group_SmoothingSplineFit_'];
export type GroupSubsetFit = components['schemas']['Group_SubsetFit_'];
export type GroupedAdditiveRequest = components['schemas']['GroupedAdditiveRequest'];
export type GroupedCartRequest = components['schemas']['GroupedCartRequest'];
export type GroupedLarsRequest = components['schemas']['GroupedLarsRequest'];
export type GroupedMarsRequest = components['schemas']['GroupedMarsRequest'];
export type GroupedMartRequest = components['schemas']['GroupedMartRequest'];
export type GroupedPathRequest = components['schemas']['GroupedPathRequest'];
export type GroupedRegressionSplineRequest = components['schemas']['GroupedRegressionSplineRequest'];
export type GroupedSmoothingSplineRequest = components['schemas']['GroupedSmoothingSplineRequest'];
export type GroupedSubsetRequest = components['schemas']['GroupedSubsetRequest'];
export type GroupedAdditiveFit = components['schemas']['Grouped_AdditiveFit_'];
export type GroupedCartFit = components['schemas']['Grouped_CartFit_'];
export type GroupedLarsFit = components['schemas']['Grouped_LarsFit_'];
export type GroupedMarsFit = components['schemas']['Grouped_MarsFit_'];
export type GroupedMartFit = components['schemas']['Grouped_MartFit_'];
export type GroupedPathFit = components['schemas']['Grouped_PathFit_'];
export type GroupedRegressionSplineFit = components['schemas']['Grouped_RegressionSplineFit_'];
export type GroupedSmoothingSplineFit = components['schemas']['Grouped_SmoothingSplineFit_'];
export type GroupedSubsetFit = components['schemas']['Grouped_SubsetFit_'];
export type Health = components['schemas']['Health'];
export type HeldOut = components['schemas']['HeldOut'];
export type Histogram = components['schemas']['Histogram'];
export type HistogramPage = components['schemas']['HistogramPage'];
export type Importance = components['schemas']['Importance'];
export type Input = components['schemas']['Input'];
export type InteractionSpec = components['schemas']['InteractionSpec'];
export type Inverse = components['schemas']['Inverse'];
export type Iterations = components['schemas']['Iterations'];
export type Job = components['schemas']['Job'];
export type JsonValue = components['schemas']['JsonValue'];
export type LarsFit = components['schemas']['LarsFit'];
export type LarsRequest = components['schemas']['LarsRequest'];
export type LarsStep = components['schemas']['LarsStep'];
export type Lasso = components['schemas']['Lasso'];
export type LevelCurve = components['schemas']['LevelCurve'];
export type Lines = components['schemas']['Lines'];
export type Lq = components['schemas']['Lq'];
export type MarsFactor = components['schemas']['MarsFactor'];
export type MarsFit = components['schemas']['MarsFit'];
export type MarsRequest = components['schemas']['MarsRequest'];
export type MarsSize = components['schemas']['MarsSize'];
export type MarsTerm = components['schemas']['MarsTerm'];
export type MartFit = components['schemas']['MartFit'];
export type MartRequest = components['schemas']['MartRequest'];
export type MartSize = components['schemas']['MartSize'];
export type Merge = components['schemas']['Merge'];
export type ModelDescription = components['schemas']['ModelDescription'];
export type ModelEntry = components['schemas']['ModelEntry'];
export type ModelPage = components['schemas']['ModelPage'];
export type Move = components['schemas']['Move'];
export type NaturalSpec = components['schemas']['NaturalSpec'];
export type Node = components['schemas']['Node'];
export type Notice = components['schemas']['Notice'];
export type PartialDependence = components['schemas']['PartialDependence'];
export type PathFit = components['schemas']['PathFit'];
export type PathRequest = components['schemas']['PathRequest'];
export type PenaltyGroup = components['schemas']['PenaltyGroup'];
export type PeriodicSpec = components['schemas']['PeriodicSpec'];
export type PiecewiseSpec = components['schemas']['PiecewiseSpec'];
export type PolynomialSpec = components['schemas']['PolynomialSpec'];
export type Predicted = components['schemas']['Predicted'];
export type Predictions = components['schemas']['Predictions'];
export type Prior = components['schemas']['Prior'];
export type Problem = components['schemas']['Problem'];
export type Quantiles = components['schemas']['Quantiles'];
export type Question = components['schemas']['Question'];
export type Ranking = components['schemas']['Ranking'];
export type ReadOptions = components['schemas']['ReadOptions'];
export type RegressionSplineFit = components['schemas']['RegressionSplineFit'];
export type RegressionSplineRequest = components['schemas']['RegressionSplineRequest'];
export type Ridge = components['schemas']['Ridge'];
export type RowCounts = components['schemas']['RowCounts'];
export type Rows = components['schemas']['Rows'];
export type RowsPage = components['schemas']['RowsPage'];
export type Saved = components['schemas']['Saved'];
export type Score = components['schemas']['Score'];
export type SizeValidation = components['schemas']['SizeValidation'];
export type Skipped = components['schemas']['Skipped'];
export type SmoothSpec = components['schemas']['SmoothSpec'];
export type SmoothingSplineFit = components['schemas']['SmoothingSplineFit'];
export type SmoothingSplineRequest = components['schemas']['SmoothingSplineRequest'];
export type SolverTrace = components['schemas']['SolverTrace'];
export type Source = components['schemas']['Source'];
export type SplineSpec = components['schemas']['SplineSpec'];
export type Split = components['schemas']['Split'];
export type Stability = components['schemas']['Stability'];
export type StabilitySpec = components['schemas']['StabilitySpec'];
export type Step = components['schemas']['Step'];
export type Stepwise = components['schemas']['Stepwise'];
export type StepwiseSpec = components['schemas']['StepwiseSpec'];
export type Stretch = components['schemas']['Stretch'];
export type Subset = components['schemas']['Subset'];
export type SubsetFit = components['schemas']['SubsetFit'];
export type SubsetRequest = components['schemas']['SubsetRequest'];
export type SubsetStep = components['schemas']['SubsetStep'];
export type SubsetValidation = components['schemas']['SubsetValidation'];
export type Suggestion = components['schemas']['Suggestion'];
export type Surface = components['schemas']['Surface'];
export type TaylorSpec = components['schemas']['TaylorSpec'];
export type TensorSpec = components['schemas']['TensorSpec'];
export type TermFit = components['schemas']['TermFit'];
export type Tikhonov = components['schemas']['Tikhonov'];
export type TransformSpec = components['schemas']['TransformSpec'];
export type Turn = components['schemas']['Turn'];
export type WaldTest = components['schemas']['WaldTest'];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
