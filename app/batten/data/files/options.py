"""What a caller may say about how a file is read, and the account of how it was."""

import codecs
from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

from batten.data.table import ColumnType
from batten.spec import Spec

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
_LineNumbers = Annotated[list[Annotated[int, Field(ge=1, le=10**12)]], Field(max_length=10_000)]

_DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}
_NOT_CHARACTER_SETS = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7"}


class FileOptions(Spec):
    """Each overrides what would be detected."""

    encoding: str | None = Field(None, description="Such as utf-8, utf-16 or cp1252.")
    delimiter: str | None = Field(
        None, description="One character, or comma, semicolon, tab, pipe or space. A space stands for any run of them."
    )
    decimal: Decimal | None = Field(None, description="The decimal mark.")
    header_row: int | None = Field(None, ge=0, description="The line that holds the names, from 1; 0 if there is none.")
    date_order: DateOrder | None = Field(None, description="Day, month or a two-digit year first.")
    sheet: str | None = Field(None, description="A workbook's sheet, by name or by number from 1.")
    missing: Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=100)] | None = Field(
        None, description="The spellings of a missing value, in place of the default. An empty cell is always missing."
    )

    fault_codes: bool | None = Field(None, description="false keeps a logger's -9999 and the like as values.")

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            b"    ".decode(name, "ignore")
            if (known := codecs.lookup(name).name) not in _NOT_CHARACTER_SETS:
                return known
        except (LookupError, ValueError):
            pass
        raise ValueError("There is no such encoding. Try utf-8, utf-16 or cp1252.")

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, text: str | None) -> str | None:
        delimiter = _DELIMITER_NAMES.get(text or "", text)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise ValueError("Give one character, or comma, semicolon, tab, pipe or space.")
        return delimiter


class ColumnOptions(Spec):
    type: ColumnType | None = Field(None, description="For a number or a date, cells that are not one become missing.")
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    merge_labels: bool | None = Field(None, description="false keeps labels apart that differ only in letter case.")
    fault_codes: bool | None = None


class ReadOptions(FileOptions):
    columns: dict[str, ColumnOptions] = Field(default_factory=dict, description="Options for single columns, by name.")
    skip_lines: _LineNumbers = Field(default_factory=list, description="Lines, or rows of a sheet, to leave out.")
    keep_lines: _LineNumbers = Field(default_factory=list, description="Lines that are data, whatever they look like.")

    def past(self, lines: int) -> "ReadOptions":
        """For the part of a file that has so many lines before it."""
        own = {
            name: [one - lines for one in getattr(self, name) if one > lines] for name in ("skip_lines", "keep_lines")
        }
        return self.model_copy(update=own)


Reason = Literal["blank", "separator-line", "title", "units", "repeated-header", "total", "note", "left-out"]


class SkippedRow(BaseModel):
    line: int
    text: str


class Skipped(BaseModel):
    reason: Reason
    count: int = 0
    lines: list[int] = Field(default_factory=list, description="The first 100.")
    text: str = Field("", description="The first of them.")
    rows: list[SkippedRow] = Field(default_factory=list, description="The first 100 that are not blank.")


class Lines(BaseModel):
    """Every line of the file, or row of the sheet: `total` is the sum of the rest."""

    total: int
    header: int
    data: int
    skipped: list[Skipped]


class EncodingChoice(BaseModel):
    encoding: str
    sample: str = Field(description="A word of the file, as this encoding reads it.")


class Format(BaseModel):
    """How the file was read. What does not apply to it is null."""

    kind: Literal["text", "workbook", "parquet", "stata", "spss", "sas"]
    archive: Literal["gzip", "zip"] | None = None
    encoding: str | None = None
    encodings: list[EncodingChoice] | None = Field(
        None, description="For text that is not Unicode: the encoding that was used, and then others that would do."
    )
    delimiter: str | None = None
    decimal: Decimal | None = None
    header_row: int | None = None
    date_order: DateOrder | None = None
    sheet: str | None = None
    sheets: list[str] | None = None
    missing: list[str] | None = None
    lines: Lines | None = None


class Conventions(Spec):
    """How a model's data was written. They settle what a file of new rows leaves in doubt."""

    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    missing: Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=100)] | None = Field(
        None, description="The spellings of a missing value, if they were not the default."
    )

    @classmethod
    def of(cls, form: Format, given: ReadOptions) -> "Conventions | None":
        """One that some column was told to depart from is no guide."""
        found = {"decimal": form.decimal, "date_order": form.date_order}
        columns = given.columns.values()
        kept = {key: own for key, own in found.items() if all(getattr(one, key) in (None, own) for one in columns)}
        conventions = cls.model_validate(kept | {"missing": given.missing})
        return None if conventions == cls() else conventions
