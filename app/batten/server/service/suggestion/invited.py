"""A response, with its family and the columns that could explain it."""

from typing import Any

from batten.data.describe import FEW
from batten.families import FOR_CLUMPS, FOR_COUNTS, FOR_NUMBERS, FOR_TWO_VALUES
from batten.server.service.suggestion.family import Choice, family_for
from batten.server.service.suggestion.glance import Seen, studied
from batten.server.service.suggestion.reading import LikelyFit
from batten.server.service.suggestion.roles import Roles
from batten.server.service.suggestion.trials import Tried, exposure_of


class Invited:
    """`why` says what marks y as the response, without a full stop."""

    def __init__(self, roles: Roles, y: Seen, why: str, tried: Tried | None) -> None:
        self.roles, self.y, self.why, self.rows = roles, y, tried.why if tried else why, roles.table.rows
        cells = roles.frequency if roles.frequency is not y and not tried else None
        self.spent = [tried.other, *tried.spent] if tried else [cells] if cells else []
        self.others = roles.predictors(y, self.spent)
        self.time = roles.series(y, self.others)
        self.x = self.time or roles.best_axis(y, self.others)
        self.fields: dict[str, Any] = {tried.field: tried.other.name} if tried else {}
        if cells:
            self.fields["weights"], self.why = cells.name, f"{cells.name} counts the cases in each row, {why}"
        self.choice = Choice(FOR_TWO_VALUES, f"{self.why}.") if tried else self._family()
        if roles.subject and roles.subject not in (y, *self.others):
            self.fields["noise"] = {"subject": {"column": roles.subject.name}}

    def _family(self) -> Choice:
        choice = family_for(self.y.column, self.roles.table, self.x.name if self.x else None)
        counted = choice.family in (FOR_COUNTS, FOR_CLUMPS)
        if counted and len(self.others) > 1 and (exposure := exposure_of(self.y, studied(self.others))):
            self.others, self.spent = [c for c in self.others if c is not exposure], [*self.spent, exposure]
            self.x = self.time or self.roles.best_axis(self.y, self.others)
            self.fields |= {"offset": exposure.name, "log_offset": True}
            self.why = f"{self.y.name} is a count with {exposure.name} as its exposure"
        return choice

    def fit(self, method: str, title: str, why: str, choice: Choice | None = None, **fields: Any) -> LikelyFit:
        family, reason = choice or self.choice
        request = {"y": self.y.name} | ({} if family is FOR_NUMBERS else {"family": family.name}) | self.fields
        request = {name: value for name, value in (request | fields).items() if value is not None}
        return LikelyFit(method=method, request=request, title=title, why=f"{why}.", reason=reason)

    def term(self, column: Seen) -> Any:
        if self.roles.is_coded(column):
            return {"column": column.name, "kind": "category"}
        if column.labelled or column.distinct < 10:
            return column.name
        knots = min(10 if self.rows < 200 else FEW, column.distinct)
        return {"column": column.name, "kind": "smooth"} | ({"k": knots} if knots < FEW else {})
