"""The ways of saying that a cell has no value."""

from collections.abc import Sequence

import polars as pl

from batten.data.files.spelling.numbers import EXACT

# Among the spellings, this one stands for every error of a spreadsheet. Polars slows down with each that it looks for.
_ANY_ERROR = "#DIV/0!"
# Not 'na' or 'Na', which can be labels.
MISSING = ["NA", "N/A", "#N/A", "NaN", "NULL", "nan", "NAN", "null", "Null", "n/a", "N/a", "#n/a", "<NA>", "NaT"]
MISSING += [_ANY_ERROR, "#VALUE!"]

# A list and no pattern, since #WOW! is a label.
_BY_LANGUAGE = {
    "en": "DIV/0! VALUE! REF! NUM! NAME? NULL! N/A SPILL! CALC! FIELD! BLOCKED! CONNECT! UNKNOWN! BUSY! ERROR! ERROR",
    "de": "WERT! BEZUG! ZAHL! NV ÜBERLAUF! KALK!",
    "fr": "VALEUR! NOMBRE! NOM? NUL! N/D EPARS! PROPAGATION!",
    "es": "¡DIV/0! ¡VALOR! ¡REF! ¡NUM! ¿NOMBRE? ¡NULO! ¡DESBORDAMIENTO! NOMBRE?",
    "it": "VALORE! RIF! NOME? NULLO! ESPANSIONE!",
    "pt": "VALOR! NÚM! NULO! N/DISP",
    "nl": "DEEL/0! DELING.DOOR.0! WAARDE! VERW! GETAL! NAAM? LEEG! N/B OVERLOOP!",
    "sv": "DIVISION/0! VÄRDEFEL! VÄRDE! REFERENS! OGILTIGT! NAMN? SKÄRNING! SAKNAS! SAKNAS",
    "da, no": "VÆRDI! VERDI! REFERENCE! NUMMER! NAVN? I/T",
    "fi": "JAKO/0! ARVO! VIITTAUS! LUKU! NIMI? TYHJÄ! PUUTTUU! PUUTTUU",
    "pl": "DZIEL/0! ARG! ADR! LICZBA! NAZWA? ZERO! N/D!",
    "cs": "DĚLENÍ_NULOU! HODNOTA! ODKAZ! ČÍSLO! NÁZEV? NENÍ_K_DISPOZICI",
    "hu": "ZÉRÓOSZTÓ! ÉRTÉK! HIV! SZÁM! NÉV? NULLA! HIÁNYZIK",
    "ru": "ДЕЛ/0! ЗНАЧ! ССЫЛКА! ЧИСЛО! ИМЯ? ПУСТО! Н/Д",
    "tr": "SAYI/0! DEĞER! BAŞV! SAYI! AD? BOŞ! YOK",
}
_ERRORS = [f"#{name}" for names in _BY_LANGUAGE.values() for name in names.split()]
# LibreOffice gives its other errors a number.
_NUMBERED = r"^(?:Err|Error|Fehler|Fout|Errore|Erro|Fel|Feil|Fejl|Virhe|Błąd|Chyba|Hiba|Ошибка)\s?:5[0-4][0-9]$"


def is_missing(words: pl.Series, spellings: Sequence[str] | None) -> pl.Series:
    """For stripped words."""
    words, listed = words.str.strip_prefix(EXACT), ["", *map(str.strip, MISSING if spellings is None else spellings)]
    if _ANY_ERROR not in listed:
        return words.is_in(listed)
    return words.is_in(listed + _ERRORS) | words.str.contains(_NUMBERED)
