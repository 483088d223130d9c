"""The list of families. Nothing outside this folder tests a family's name: it asks for a property."""

from typing import Annotated

import numpy as np
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from batten.arrays import Floats
from batten.families import binomial, cox, gamma, gaussian, multinomial, negative_binomial, ordinal, poisson, tweedie
from batten.families.family import Family

_LISTED: list[Family] = [
    gaussian.Gaussian(),
    binomial.Binomial(),
    poisson.Poisson(),
    negative_binomial.NegativeBinomial(),
    gamma.Gamma(),
    tweedie.Tweedie(),
    multinomial.Multinomial(),
    ordinal.Ordinal(),
    cox.Cox(),
]
FAMILIES = {family.name: family for family in _LISTED}
# What a response is taken for when nobody says.
FOR_NUMBERS, FOR_TWO_VALUES = _LISTED[0], next(family for family in _LISTED if family.binary)
FOR_LABELS, FOR_GRADES = FAMILIES["multinomial"], FAMILIES["ordinal"]
FOR_COUNTS, FOR_CLUMPS = FAMILIES["poisson"], FAMILIES["negative-binomial"]
FOR_TIMES = FAMILIES["cox"]
UNIT_VARIANCE = gaussian.UnitVariance()


def _by_name(*_: object) -> core_schema.CoreSchema:
    names = core_schema.literal_schema(list(FAMILIES))
    given = core_schema.no_info_before_validator_function(lambda one: getattr(one, "name", one), names)
    written = core_schema.plain_serializer_function_ser_schema(str, return_schema=names)
    return core_schema.no_info_after_validator_function(FAMILIES.__getitem__, given, serialization=written)


# A field that is a name in JSON, and the family itself in Python.
NamedFamily = Annotated[Family, GetPydanticSchema(_by_name)]


def described_links() -> str:
    return " ".join(f"`{one}`: {one.words.response}, by the {one.link.name} link." for one in _LISTED)


def for_amounts(least: float) -> Family:
    return FAMILIES["gamma" if least > 0 else "tweedie"]


def suiting(y: Floats) -> list[Family]:
    """The families of numbers that admit all of these."""
    if y.min() < 0 or y.max() == 0:
        return [FOR_NUMBERS]
    return [FOR_COUNTS, FOR_CLUMPS] * (not np.any(y % 1)) + [for_amounts(y.min())]
