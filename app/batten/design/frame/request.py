"""The fields that every fit request has."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Discriminator, Field, ModelWrapValidatorHandler, PrivateAttr, Tag, model_validator

from batten import limits
from batten.complaints import checked
from batten.data.table import Table, label_of
from batten.data.where import Clause
from batten.design.formula.reading import with_formula_read
from batten.design.frame.new_rows import InlineColumns, NewRows, read_new_rows
from batten.design.frame.noise_spec import NoiseChoice
from batten.design.frame.transformed import with_transformed
from batten.design.terms.specs import TermSpec, columns_of, string_or_object
from batten.errors import quoted
from batten.families import FOR_GRADES, FOR_NUMBERS, FOR_TIMES, FOR_TWO_VALUES, NamedFamily, described_links
from batten.families.family import Family
from batten.spec import ModelName, Number, Scalar, Spec
from batten.threads import CORES

Data = Annotated[
    Annotated[str, Tag("[string]")] | Annotated[InlineColumns, Tag("[object]")],
    Discriminator(string_or_object),
    Field(description="A dataset id, or inline columns. Dates are ISO 8601 strings, and null is missing."),
]
Strata = Annotated[
    Annotated[str, Tag("[string]")]
    | Annotated[list[str], Field(min_length=1, max_length=limits.STRATA_COLUMNS), Tag("[list]")],
    Discriminator(lambda value: "[string]" if isinstance(value, str) else "[list]"),
]
OF_FOLLOW_UP = "status", "start", "origin", "until", "strata", "horizons", "survival", "survival_by"


class DataRequest(Spec):
    data: Data
    where: list[Clause] = Field([], max_length=limits.CONDITIONS, description="Only rows that meet all are used.")
    at: InlineColumns | None = Field(None, description="New rows, as inline columns matched by name.")
    figures: bool = Field(False, description="Adds Plotly figures.")

    @property
    def at_rows(self) -> int:
        return max(map(len, (self.at or {}).values()), default=0)


def _formula_may_stand_in(schema: dict[str, Any]) -> None:
    schema["required"] = [name for name in schema["required"] if name not in ("y", "x")]


class FitRequest(DataRequest):
    model_config = ConfigDict(json_schema_extra=_formula_may_stand_in)

    formula: str | None = Field(
        None, description="In place of `y`, `x` and `offset`, as in R: `y ~ s(a) + ns(b, 4) * c`. It is not evaluated."
    )
    y: str = Field(description="The response column. Required, unless there is a `formula`.")
    family: NamedFamily = Field(FOR_NUMBERS.name, validate_default=True, description=described_links())
    event: Scalar | None = Field(
        None,
        description="The label of a binomial response that counts as 1; by default the later in sorted order. Or the "
        "value of `status` that marks an event; by default 1.",
    )
    status: str | None = Field(None, description="Cox: a column that says whether the time `y` ended in an event.")
    start: str | None = Field(None, description="Cox: a column of the times after which the rows are at risk.")
    origin: str | None = Field(None, description="Cox: a column from which `y` and `start` count. Dates give days.")
    until: Annotated[Number, Field(gt=0)] | None = Field(None, description="Cox: censors follow-up at this time.")
    strata: Strata | None = Field(None, description="Cox: columns whose levels each have a baseline of their own.")
    horizons: list[Annotated[Number, Field(ge=0)]] | None = Field(
        None, min_length=1, max_length=limits.HORIZONS, description="Cox: adds `risks`, the chance of an event by each."
    )
    survival: bool = Field(False, description="Cox: adds the survival curve of each row of `at`.")
    levels: list[Scalar] | None = Field(
        None,
        min_length=2,
        max_length=limits.CLASSES,
        description="The classes in order, lowest first. Default: by their numbers or words, else as they first come.",
    )
    weights: str | None = Field(None, description="A column that multiplies each row's deviance. 0 drops the row.")
    trials: str | None = Field(
        None, description="A column of binomial trials, whose events `y` then counts. 0 drops the row."
    )
    failures: str | None = Field(None, description="In place of `trials`: a column of the trials with no event.")
    offset: str | None = Field(None, description="A column added to the link. `at` must hold it too.")
    log_offset: bool = Field(False, description="Adds the logarithm of `offset` instead, as for an exposure.")
    noise: NoiseChoice = Field(
        "auto", validate_default=True, description="How the rows scatter. `plain` is the textbook's model."
    )
    missing: Literal["drop", "fill"] | None = Field(
        None,
        description="`fill` gives a predictor's missing number its column's mean, and a missing label a level. "
        "Default: drop; but path, lars, subset, mars, cart and mart fill rather than lose over a tenth of the rows.",
    )
    save_as: ModelName | None = Field(None, description="Keeps the fit as a model: the next version of this name.")
    takes_classes: ClassVar[bool] = False
    takes_times: ClassVar[bool] = False
    _sent: dict[str, Any] | None = PrivateAttr(None)

    @classmethod
    def spelt_out(cls, body: dict[str, Any], table: Table | None, taken: Collection[str] = ()) -> dict[str, Any]:
        """With plain fields in place of any formula. The same object, if it has none."""
        return with_formula_read(body, table, taken) if isinstance(body.get("formula"), str) else body

    @classmethod
    def _completed(cls, body: dict[str, Any]) -> dict[str, Any]:
        return body

    @model_validator(mode="wrap")
    @classmethod
    def _reads_formula(cls, body: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(body, dict):
            return validate(body)
        request = validate(cls._completed(plain := cls.spelt_out(body, None)))
        request._sent = None if plain is body else body
        return request

    def resolved(self, table: Table) -> Self:
        """The terms of a formula depend on the table's columns, so a request has its `x` only after this."""
        if self._sent is None:
            return self
        plain = self.spelt_out(self._sent, table, self.reserved_columns)
        return checked(type(self), plain | {"data": ""}).model_copy(update={"data": self.data})

    def with_response(self, table: Table) -> Table:
        """A default `x` would take the response's own source, so only a request with an `x` may transform it."""
        if self.y in table.types or not self.names_terms:
            return table
        return with_transformed(table, self.y, self.where, [*self.columns(table), str(getattr(self, "by", None))])

    @property
    def names_terms(self) -> bool:
        return getattr(self, "x", None) is not None

    @property
    def reserved_columns(self) -> list[str]:
        """Those that the folds and the noise keep from a formula's dot."""
        return [*self.fold_columns, *filter(None, [self.noise.subject_column])]

    @classmethod
    def refusal(cls, family: Family) -> str | None:
        """Why the method cannot take this family, if it cannot."""
        if family.categorical and not cls.takes_classes:
            return f"This method cannot take the {family} family. Those that can are additive, path, cart and mart."
        if family.censored and not cls.takes_times:
            return (
                f"This method cannot take the {family} family. Those that can are regression-spline, additive and path."
            )
        return None

    @model_validator(mode="after")
    def _takes_family(self) -> Self:
        if refusal := self.refusal(self.family):
            raise ValueError(refusal)
        return self

    @model_validator(mode="after")
    def _names_classes(self) -> Self:
        if self.levels is not None and not self.family.categorical:
            raise ValueError(f"'levels' belongs to classes. Set 'family' to '{FOR_GRADES}', or leave 'levels' out.")
        if self.levels is not None and len(set(map(label_of, self.levels))) < len(self.levels):
            raise ValueError("'levels' names a class twice.")
        if self.offset is not None and self.family.categorical:
            raise ValueError(f"The {self.family} family has several links, so it takes no 'offset'.")
        return self

    @model_validator(mode="after")
    def _counts_events(self) -> Self:
        self.at_most_one("trials", "failures")
        for name in (name for name in ("trials", "failures") if getattr(self, name) is not None):
            if not self.family.binary:
                raise ValueError(
                    f"'{name}' belongs to a count of events. Set 'family' to '{FOR_TWO_VALUES}', or leave '{name}' out."
                )
            if self.event is not None:
                raise ValueError(f"With '{name}', 'y' counts the events and has no labels. Leave 'event' out.")
        return self

    @model_validator(mode="after")
    def _has_offset(self) -> Self:
        if self.log_offset and self.offset is None:
            raise ValueError("'log_offset' needs an 'offset'.")
        return self

    def with_trials(self, column: str) -> Self:
        """Once the table has the sum of `y` and `failures`."""
        return self.model_copy(update={"trials": column})

    @model_validator(mode="after")
    def _has_follow_up(self) -> Self:
        if not self.family.censored:
            for name in (name for name in OF_FOLLOW_UP if getattr(self, name, None) not in (None, False)):
                raise ValueError(
                    f"'{name}' belongs to a time to an event. Set 'family' to '{FOR_TIMES}', or leave '{name}' out."
                )
            return self
        if self.status is None:
            raise ValueError(
                f"The {self.family} family needs 'status': a column that says whether each time in 'y' ended in an "
                "event, or was censored."
            )
        roles = [self.y, *self.follow_up_columns]
        for name in (name for name in roles if roles.count(name) > 1):
            raise ValueError(f"{quoted(name)} comes twice among 'y', 'status', 'start', 'origin' and 'strata'.")
        if self.noise.spread == "varying" or self.noise.dispersion == "estimated" or self.noise.along:
            raise ValueError(f"Of the parts of 'noise', the {self.family} family takes only a 'subject'.")
        if self.survival and self.at_rows > limits.SURVIVAL_CURVES:
            raise ValueError(f"'survival' takes up to {limits.SURVIVAL_CURVES} rows of 'at'. For more, use 'horizons'.")
        return self

    @property
    def strata_columns(self) -> list[str]:
        return [self.strata] if isinstance(self.strata, str) else self.strata or []

    @property
    def follow_up_columns(self) -> list[str]:
        return [*(name for name in (self.status, self.start, self.origin) if name is not None), *self.strata_columns]

    @property
    def wants_baseline(self) -> bool:
        return self.family.censored and bool(self.horizons or self.survival or self.save_as)

    @model_validator(mode="after")
    def _noise_is_no_response(self) -> Self:
        if self.y in self.noise.columns:
            raise ValueError(
                f"{quoted(self.y)} is the response, so it cannot also be the subject or the time in 'noise'."
            )
        return self

    @abstractmethod
    def terms(self, table: Table) -> Sequence[TermSpec]: ...

    @abstractmethod
    def memory(self, table: Table, n: int) -> float:
        """The bytes that a fit to n of the table's rows adds, erring high. A test holds it to measured peaks."""

    @property
    def in_blocks(self) -> bool:
        """Whether it can be fitted to a table that is not in memory."""
        return False

    def for_parameters(self, table: Table) -> Self | None:
        """A far quicker request that will do to learn the family's own parameters, if there is one."""
        return None

    @property
    def deals_folds(self) -> bool:
        """Whether it surely cross-validates on random folds."""
        return False

    @property
    def fold_columns(self) -> list[str]:
        return []

    @property
    def shown_columns(self) -> list[str]:
        """Those that only the report reads, so that their holes cost the fit no rows."""
        return []

    def predictors(self, table: Table) -> list[str]:
        return [column for term in self.terms(table) for column in columns_of(term)]

    def columns(self, table: Table) -> list[str]:
        """All that the fit reads."""
        extras = [name for name in (self.weights, self.trials, self.failures, self.offset) if name is not None]
        extras += self.follow_up_columns
        return list(dict.fromkeys([self.y, *self.predictors(table), *self.fold_columns, *self.noise.columns, *extras]))

    @property
    def fills_by_default(self) -> bool:
        """Whether it would rather fill than lose many rows."""
        return False

    @property
    def copies_when_filling(self) -> int:
        """About how many more copies of the predictors it holds at once, since each fold fills its own."""
        return 3 * CORES * self.fills_by_default

    def coded(self, table: Table) -> set[str]:
        """The columns that some term takes for labels, whatever their type."""
        return {name for term in self.terms(table) if not isinstance(term, str) for name in term.coded}

    def never_filled(self, table: Table) -> set[str]:
        """The columns that are more than predictors; and any that is a number to one term and a label to another."""
        specs = [term for term in self.terms(table) if not isinstance(term, str)]
        plain = {term for term in self.terms(table) if isinstance(term, str)}
        plain |= {name for spec in specs for name in spec.inputs if name not in spec.coded}
        both = self.coded(table).intersection(plain, table.slots)
        roles = self.y, self.weights, self.trials, self.failures, self.offset, *(spec.grouping for spec in specs)
        return both.union(filter(None, roles), self.fold_columns, self.noise.columns, self.follow_up_columns)

    def new_rows(self, table: Table, predictors: Sequence[str] | None = None) -> NewRows | None:
        """Those of `at`. Before the fit, its `predictors` are taken to be all that were asked for."""
        if self.at is None:
            return None
        types = {name: table.type_of(name) for name in (self.columns(table) if predictors is None else table.types)}
        names = self.predictors(table) if predictors is None else predictors
        names = [*names, *self.strata_columns] if self.horizons or self.survival else names
        return read_new_rows(
            self.at,
            types,
            names,
            self.offset,
            self.new_weights,
            optional=self.optional_columns(names),
            times=table.times,
            log_offset=self.log_offset,
        )

    def optional_columns(self, predictors: Sequence[str]) -> list[str]:
        """Those of the `predictors` that a new row may lack."""
        return []

    @property
    def new_weights(self) -> str | None:
        """The column of `at` that is read as weights, if it is there."""
        return None
