"""The list of families. Nothing outside this folder tests a family's name: it asks for a property."""

from typing import Annotated

from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from batten.families import binomial, gaussian, poisson
from batten.families.family import Family
from batten.families.links import IDENTITY

_LISTED: list[Family] = [
    gaussian.Gaussian(),
    binomial.Binomial(),
    poisson.Poisson(),
]
FAMILIES = {family.name: family for family in _LISTED}
# What a response is taken for when nobody says.
FOR_NUMBERS, FOR_TWO_VALUES = _LISTED[0], next(family for family in _LISTED if family.binary)
UNIT_VARIANCE = gaussian.UnitVariance()


def _by_name(*_: object) -> core_schema.CoreSchema:
    names = core_schema.literal_schema(list(FAMILIES))
    given = core_schema.no_info_before_validator_function(lambda one: getattr(one, "name", one), names)
    written = core_schema.plain_serializer_function_ser_schema(str, return_schema=names)
    return core_schema.no_info_after_validator_function(FAMILIES.__getitem__, given, serialization=written)


# A field that is a name in JSON, and the family itself in Python.
NamedFamily = Annotated[Family, GetPydanticSchema(_by_name)]


def described_links() -> str:
    first, *rest = (family for family in _LISTED if family.link is not IDENTITY)
    return (
        ", and ".join([f"{first} uses the {first.link.name} link", *(f"{one} the {one.link.name}" for one in rest)])
        + "."
    )
