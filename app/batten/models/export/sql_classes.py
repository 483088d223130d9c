"""Each class's probability and the likeliest class as SQL, from the links."""

from collections.abc import Sequence

from batten.families.links import LOG, LOGIT
from batten.models.export.sql_factors import literal

_EXP, _EXPIT = LOG.code["sql"].format, LOGIT.code["sql"].format


def _greatest(values: Sequence[str], sqlite: bool) -> str:
    return f"{'MAX' if sqlite else 'GREATEST'}({', '.join(values)})"


def _softmax(links: Sequence[str], own: str, sqlite: bool) -> str:
    others = " + ".join(_EXP(f"({link} - {own})") for link in links if link != own)
    return f"WHEN {_greatest(links, sqlite)} - {own} > 700 THEN 0 ELSE 1 / (1 + {others})"


def _between(above: str | None, below: str | None) -> str:
    """expit(above) - expit(below), as a product that loses no digits in the tails."""
    factors = [_EXPIT(f"({sign}{link})") for sign, link in (("", above), ("0 - ", below)) if link]
    factors += [f"(1 - {_EXP(f'({below} - {above})')})"] if above and below else []
    return f"ELSE {' * '.join(factors)}"


def chances(links: Sequence[str], ordered: bool, sqlite: bool) -> list[str]:
    """All are NULL if any link is."""
    if ordered:
        cases = list(map(_between, [None, *links], [*links, None]))
    else:
        cases = [_softmax(links, own, sqlite) for own in links]
    return [f"CAST(CASE WHEN {' + '.join(links)} IS NULL THEN NULL {one} END AS DOUBLE PRECISION)" for one in cases]


def likeliest(chances: Sequence[str], classes: Sequence[str], sqlite: bool) -> str:
    cases = (f"\n  WHEN {one} THEN {literal(label, sqlite)}" for one, label in zip(chances, classes, strict=True))
    return f"CASE {_greatest(chances, sqlite)}{''.join(cases)}\nEND"
