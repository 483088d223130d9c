"""What stands for a missing value in an export."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from batten.data.table import ColumnType
from batten.design.filling import Filling
from batten.design.terms.expression import ColumnFunction, Key, LinkExpression, Lookup, Summand, is_label, key_of
from batten.models.equation import SavedModel

# An export reads number codes as numbers, so among them the level of the missing needs one too.
_NO_CODE = -1e99


def _key(value: float | str | None, kind: ColumnType) -> Key | None:
    return _NO_CODE if isinstance(value, str) and not is_label(kind) else value


def fill_keys(model: SavedModel, columns: Iterable[str]) -> dict[str, list[Key | None]]:
    """For each of the columns that any group fills, what each group fills it with."""
    fillings = [one.filling.values for one in model.equations]
    filled = (name for name in columns if any(name in own for own in fillings))
    return {name: [_key(own.get(name), model.types[name]) for own in fillings] for name in filled}


def with_code_keys(
    links: Sequence[LinkExpression], filling: Filling, types: Mapping[str, ColumnType]
) -> list[LinkExpression]:
    """With numbers again for the keys of the codes that filling made labels."""

    @cache
    def rekeyed(one: ColumnFunction) -> ColumnFunction:
        level, kind = filling.values.get(one.column), types[one.column]
        if not isinstance(one, Lookup) or not isinstance(level, str) or is_label(kind):
            return one
        keys = (_NO_CODE if label == level else key_of(str(label), kind) for label in one.values)
        return replace(one, values=dict(zip(keys, one.values.values(), strict=True)))

    if not filling:
        return list(links)
    return [
        replace(link, summands=[Summand(weight, list(map(rekeyed, own))) for weight, own in link.summands])
        for link in links
    ]
