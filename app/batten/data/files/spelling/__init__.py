"""The spellings of numbers, dates and times. Each word is read in every way that it can be, and a column decides."""

from batten.data.files.spelling.distinct import encode
from batten.data.files.spelling.missing import MISSING, is_missing
from batten.data.files.spelling.numbers import EXACT
from batten.data.files.spelling.vocabulary import Vocabulary, dates_over_numbers

__all__ = ["EXACT", "MISSING", "Vocabulary", "dates_over_numbers", "encode", "is_missing"]
