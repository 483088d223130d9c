"""Requests for a path, and the combinations of their fields that make sense."""

from typing import Annotated, ClassVar, Literal, Self, cast

from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.matrix import is_view, total_width
from batten.errors import listed
from batten.families.classes import Classes
from batten.methods.list_request import ListRequest
from batten.methods.path.penalties import ElasticNet, GroupLasso, Lasso, Lq, Penalty, Shares, Tikhonov
from batten.methods.path.result import Rule
from batten.solvers.path.settings import PathSettings, Solver
from batten.spec import Number, Spec
from batten.threads import CORES

_NETS = "lasso", "ridge", "elastic-net"


class ChoiceRequest(ListRequest):
    """Give at most one of `select`, `lambda`, `df`, `bound` and `max_rss`."""

    standardize: bool = Field(True, description="Penalise coefficients of columns scaled to variance 1.")
    select: Literal["cv-min", "cv-1se", "aic", "bic"] | None = Field(
        None,
        description="Default: cv-1se with `cv` or when columns exceed half the rows; else cv-min if `noise` has "
        "subjects or a series; else bic.",
    )
    lambda_: Number | None = Field(None, alias="lambda", ge=0)
    df: Number | None = Field(None, ge=1, description="The smallest λ whose df, with any intercept, is at most this.")
    bound: Number | None = Field(None, ge=0, description="The model whose penalty P(b) equals this.")
    max_rss: Number | None = Field(None, ge=0, description="The smallest P(b) with this residual sum of squares.")

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        self.at_most_one("select", "lambda_", "df", "bound", "max_rss")
        if self.max_rss is not None and not self.family.least_squares:
            raise ValueError("'max_rss' is for the gaussian family. Choose by 'bound' or 'lambda' instead.")
        return self

    def rule(self, cross_validated: bool) -> Rule:
        given: dict[Rule, float | None] = {
            "lambda": self.lambda_,
            "df": self.df,
            "bound": self.bound,
            "max_rss": self.max_rss,
        }
        default: Rule = "cv-1se" if self.cv or cross_validated else "bic"
        return next((rule for rule, value in given.items() if value is not None), self.select or default)

    @property
    def validates(self) -> bool:
        return self.cv is not None or (self.select or "").startswith("cv")

    @property
    def resamples(self) -> bool:
        return self.validates or bool(self.noise.columns)

    def memory(self, table: Table, n: int) -> float:
        terms = self.terms(table)
        p = total_width(terms, table)
        side, on_rows = min(p, n, limits.DESIGN_RANK), not self.family.least_squares or p > n
        resamples = self.resamples or (2 * p > n and not self.select)
        knotted = any(not isinstance(spec, str) for spec in self.x or ())
        copies = 3 * (self.weights is not None or not is_view(terms, table)) + 2 * on_rows
        copies += 3 * CORES * (resamples and (on_rows or knotted))
        squares = 8 * side**2 * (8 + resamples * (10 + 4 * CORES))
        return 8 * n * p * copies + (300 if on_rows else 120) * n + squares + 3_000 * p


class StabilitySpec(Spec):
    resamples: int = Field(100, ge=2, le=limits.RESAMPLES, multiple_of=2, description="Halves of the rows, in pairs.")
    seed: int = Field(0, ge=0)


class PathRequest(ChoiceRequest):
    """Give at most one of `select`, `lambda`, `df`, `bound` and `max_rss`."""

    penalty: Penalty = Lasso(kind="lasso")
    penalty_factors: dict[str, Annotated[Number, Field(ge=0, le=1e12)]] = Field(
        {}, description="By term name; the default is 1. It multiplies the term's penalty, and 0 keeps the term in."
    )
    signs: dict[str, Literal["positive", "negative"]] = Field({}, description="By term name. 0 is allowed too.")
    adaptive: Number | None = Field(
        None, gt=0, le=4, description="Divides each penalty by a first estimate's size to this power, usually 1."
    )
    relax: Shares | None = Field(
        None, description="Refits the selected columns at this share of λ. A list is chosen from by cross-validation."
    )
    lambdas: list[Annotated[Number, Field(ge=0)]] | None = Field(
        None, min_length=1, max_length=limits.LAMBDAS, description="The grid. Default: 100 log-spaced values."
    )
    solver: Solver = "auto"
    trace: bool = Field(False, description="Adds `traces`: the solver's progress, or with `auto` that of each.")
    stability: StabilitySpec | None = Field(None, description="Adds how often each term is selected in resamples.")
    takes_classes: ClassVar[bool] = True
    takes_times: ClassVar[bool] = True

    @property
    def shapes(self) -> list[PathSettings]:
        """The penalty at each q, without what depends on the columns."""
        penalty = self.penalty
        if isinstance(penalty, Lq):
            return [PathSettings(1.0) if q == 1 else PathSettings(0.0, q=q) for q in dict.fromkeys(penalty.q)]
        return [
            PathSettings(penalty.alpha if isinstance(penalty, ElasticNet | GroupLasso) else isinstance(penalty, Lasso))
        ]

    @property
    def solvers(self) -> list[Solver]:
        """Those that suit it."""
        if any(shape.q < 1 for shape in self.shapes):
            return ["coordinate-descent"]
        lasso = all(shape.alpha == 1 for shape in self.shapes) and not isinstance(self.penalty, GroupLasso)
        by_lars: list[Solver] = ["lars"] if lasso and self.family.least_squares else []
        return ["coordinate-descent", *by_lars, "ista", "fista"]

    @property
    def resamples(self) -> bool:
        return super().resamples or self.stability is not None

    @property
    def in_blocks(self) -> bool:
        """With least squares, any penalty needs only cross-products. The other families have the elastic net."""
        extras = self.penalty_factors or self.signs or self.adaptive or self.relax or self.trace
        plain = self.penalty.kind in _NETS and self.solver == "auto" and not extras
        by_sums = not (self.family.categorical or self.family.censored)
        return self.stability is None and (self.family.least_squares or plain) and by_sums

    def for_parameters(self, table: Table) -> Self | None:
        """Without the folds: at the same choice or, if they were to make it and rows are plenty, at BIC's."""
        terms, chooses = self.terms(table), self.rule(False).startswith("cv")
        if not (self.cv or chooses) or len(self.shapes) * len(self.relax or [1]) > 1:
            return None
        if chooses and table.rows < 10 * total_width(terms, table):
            return None
        select = "bic" if chooses else self.select
        return self.model_copy(update={"x": list(terms), "cv": None, "select": select, "stability": None})

    def memory(self, table: Table, n: int) -> float:
        usual = super().memory(table, n)
        if self.family.censored:
            # The means of the risk sets, the sets themselves, and the links of a batch of λ.
            return usual + n * (16 * total_width(self.terms(table), table) + 600) * (1 + CORES * self.resamples)
        if not self.family.categorical:
            return usual
        p, classes = total_width(self.terms(table), table), min(len(table.levels(self.y)[0]), limits.CLASSES)
        sets, lambdas = 1 if cast(Classes, self.family).ordered else classes, len(self.lambdas or range(100))
        # On wide data ridge is solved on as many axes as rows, and the less of the lasso a net has, the more it keeps.
        alpha = self.shapes[0].alpha
        active = min(p, n * (1 + 1 / (alpha or 1)))
        side, stored = min(sets * active + classes, 1.5 * limits.DESIGN_RANK), sets * lambdas * (active if alpha else p)
        # Hessians and their factor; runs of rows that are being worked on; the scores; and the path itself.
        each = 8 * side * (10 * side + 3 * CORES * min(n, 8192)) + 8 * n * (p + 8 * classes) + 16 * stored
        return (
            usual
            + each * (1 + CORES * (self.resamples or (2 * p > n and not self.select)))
            + 100 * stored
            + 300 * sets * p
        )

    @model_validator(mode="after")
    def _suits_classes(self) -> Self:
        if not self.family.categorical:
            return self
        if self.penalty.kind not in _NETS:
            raise ValueError(
                f"The {self.family} family cannot take the penalty '{self.penalty.kind}'. Choose from {listed(_NETS)}."
            )
        for field in "signs", "adaptive", "relax", "stability", "trace", "solver":
            if getattr(self, field) not in (None, {}, False, "auto"):
                raise ValueError(f"The {self.family} family cannot take '{field}'. Leave it out.")
        return self

    @model_validator(mode="after")
    def _compatible(self) -> Self:
        penalty = self.penalty
        if self.solver not in ["auto", *self.solvers]:
            why = "follows only the gaussian lasso" if self.solver == "lars" else "needs a convex penalty, with q ≥ 1"
            raise ValueError(f"The solver '{self.solver}' {why}. Choose from {listed(['auto', *self.solvers])}.")
        selects = isinstance(penalty, GroupLasso) or all(shape.sparse for shape in self.shapes)
        for field in "relax", "stability":
            if getattr(self, field) is not None and not selects:
                raise ValueError(f"'{field}' needs a penalty that sets coefficients to 0, such as the lasso or q ≤ 1.")
        if self.signs and isinstance(penalty, GroupLasso) and penalty.orthonormalize:
            raise ValueError("'signs' cannot go with 'orthonormalize', which mixes the columns of a group.")
        if isinstance(penalty, Tikhonov):
            if self.signs or self.adaptive:
                raise ValueError("'signs' and 'adaptive' cannot go with 'tikhonov', which mixes the coefficients.")
            if self.penalty_factors and (penalty.matrix or set(self.penalty_factors.values()) - {0, 1}):
                raise ValueError(
                    "With 'tikhonov', the only use of 'penalty_factors' is a 0 that leaves a term out of the "
                    "differences. Put other weights into the 'matrix'."
                )
        return self
