"""The names of months and weekdays in European languages, from Babel."""

import unicodedata
from functools import cache

# Not Croatian, whose listopad is October where the Polish and the Czech one is November.
_LANGUAGES = "de de_AT fr es it pt nl sv da nb fi pl cs sk sl hu ro el bg ru uk tr"
_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {form: i + 1 for i, name in enumerate(_ENGLISH.split()) for form in (name, name[:3])} | {"sept": 9}
_WEEKDAYS = "monday mon tuesday tue tues wednesday wed thursday thu thur thurs friday fri saturday sat sunday sun"
# Spreadsheets and typists write these, and Babel does not.
_OTHER_MONTHS = {"mrz": 3, "maerz": 3, "fev": 2, "aou": 8, "setiembre": 9}
# Months somewhere, and more often the start of a label such as Set 12.
WORDLIKE = {"gen", "set", "out", "pro", "led", "lip", "ago", "mag", "des", "ara", "haz", "tem", "nis", "sub", "kas"}


def folded(text: str) -> str:
    """In lower case and without accents, which capitals and old systems leave out."""
    text = " ".join(text.casefold().split())
    return (
        text
        if text.isascii()
        else "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    )


@cache
def _foreign(part: str) -> dict[str, int]:
    """`part` is months or days. Babel is loaded only for a word that is not English."""
    from babel import Locale

    contexts = (getattr(Locale.parse(language), part) for language in _LANGUAGES.split())
    lists = (
        one[use][width] for one in contexts for use in ("format", "stand-alone") for width in ("wide", "abbreviated")
    )
    return {folded(name).rstrip("."): number for names in lists for number, name in names.items()}


def month_number(name: str) -> int:
    """Of a `folded` word, or 0."""
    return _MONTHS.get(name) or _OTHER_MONTHS.get(name) or _foreign("months").get(name, 0)


def is_weekday(name: str) -> bool:
    return name in _WEEKDAYS.split() or name in _foreign("days")
