"""Random tables, and the many ways in which a program might save one."""

import gzip
import io
import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

import xlsxwriter

WORDS = {
    "utf-8": ["São João", "Москва", "東京", "a, b", 'say "hi"', "two\nlines", "None", "x;y", "New York"],
    "cp1252": ["São João", "Évora", "Açores", "Müller Straße", '5" pipe', "New York"],
    "cp1251": ["Москва", "Санкт-Петербург", "Новосибирск", "Екатеринбург"],
    "ascii": ["red", "green", "blue"],
}
DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y"]
TIMES = ["", "", " %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S+02:00"]


@dataclass
class Column:
    name: str
    values: list
    cells: list


@dataclass
class Saved:
    """`encoding` is set where the bytes alone cannot be expected to tell it."""

    content: bytes
    columns: list
    lines: int
    encoding: str | None = None
    options: dict = field(default_factory=dict)


def number_column(rng, rows, mark, plain):
    places, size = rng.choice([0, 1, 2, 3, 3, 5]), rng.choice([1, 100, 10**4, 10**7])
    values = [Decimal(rng.randint(-size * 10**places, size * 10**places)).scaleb(-places) for _ in range(rows)]
    group = rng.choice(["", "", ".,".replace(mark, "")] + ([] if plain else [" ", "\xa0", "'"]))
    style = rng.choice(["{}", "{}", "{}", "({})", "−{}", "{}%", "€{}", "{}e-3"] + ([] if plain else ["{} €", "{} %"]))
    group, cells = "" if "e" in style else group, []
    for value in values:
        digits = f"{abs(value):,f}".translate({ord(","): group, ord("."): mark})
        signed = style in ("({})", "−{}")
        cells.append(
            (style.format(digits) if value < 0 else digits) if signed else "-" * (value < 0) + style.format(digits)
        )
    shift = -2 if "%" in style else -3 if "e" in style else 0
    return [float(value.scaleb(shift)) for value in values], cells


def date_column(rng, rows, order, plain):
    other = "%m/%d" if order == "dmy" else "%d/%m", "" if order == "dmy" else "%d.%m"
    forms = [
        form
        for form in DATES
        if not any(part and form.startswith(part) for part in other) and not (plain and " " in form)
    ]
    form, time = rng.choice(forms), "" if plain else rng.choice(TIMES)
    reach = rng.choice([9, 9000])
    moments = [
        datetime(2003, 4, 2) + timedelta(rng.randrange(reach), rng.randrange(1, 7000) * bool(time)) for _ in range(rows)
    ]
    shift = timedelta(hours=2 * ("+" in time))
    return [(m - shift).isoformat()[: 19 if time else 10] for m in moments], [m.strftime(form + time) for m in moments]


def random_columns(rng, words, plain):
    rows, mark, order = rng.randint(3, 40), rng.choice(".,"), rng.choice(["dmy", "mdy"])
    kinds = ["number", *rng.choices(["number", "number", "date", "label"], k=rng.randint(1, 4))]
    rng.shuffle(kinds)
    columns = []
    for name, kind in zip(["dose", "yield", "site", "visit", "score"], kinds, strict=False):
        if kind == "label":
            values = cells = rng.choices(words, k=rows)
        else:
            values, cells = (
                number_column(rng, rows, mark, plain) if kind == "number" else date_column(rng, rows, order, plain)
            )
        column = Column(name, list(values), list(cells))
        for row in rng.sample(range(rows), rng.choice([0, 0, rows // 4])) if columns else ():
            column.values[row], column.cells[row] = (
                None,
                rng.choice(["NA", "N/A", "#N/A", "NaN", "NULL"] + [""] * (not plain)),
            )
        columns.append(column)
    return columns, {"decimal": mark, "date_order": order}


def as_text(seed):
    rng = random.Random(seed)
    delimiter = rng.choice([",", ",", ";", "\t", "|", " "])
    encoding = rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251"])
    spaced = delimiter == " "
    columns, options = random_columns(
        rng, WORDS["ascii" if spaced else encoding if "cp" in encoding else "utf-8"], spaced
    )
    if "cp" in encoding:
        for column in columns:
            column.cells = [cell.replace("−", "-") for cell in column.cells]
    header, extras = rng.random() < 0.9, not spaced
    rows = [list(row) for row in zip(*(column.cells for column in columns), strict=True)]
    width = len(columns)
    if extras and rng.random() < 0.2:
        rows.append(["Total"] + ["987654321098"] * (width - 1))
    if extras and rng.random() < 0.2:
        rows.insert(rng.randrange(1, len(rows)), [""] * rng.choice([1, width]))
    if header:
        numeric = [any(isinstance(value, float) for value in column.values) for column in columns]
        units = [[rng.choice(["mg/L", "(s)", "kg", "%"]) if number else "" for number in numeric]]
        rows = [[column.name for column in columns], *units * (extras and rng.random() < 0.2), *rows]
    else:
        columns = [Column(f"column_{j + 1}", column.values, column.cells) for j, column in enumerate(columns)]
    if header and rng.random() < 0.3:
        titles = rng.sample(["Field trial 7", "Exported 3 March", "Operator: unknown", ""], rng.randint(1, 3))
        rows = [[title] + [""] * (width - 1) * (extras and rng.random() < 0.5) for title in titles] + rows
    quote_all, pad, end = (
        extras and rng.random() < 0.2,
        " " * (rng.random() < 0.15),
        delimiter * (extras and rng.random() < 0.15),
    )

    def cell(text):
        needed = (delimiter in text and extras) or "\n" in text or text.count('"') > 1
        return '"' + text.replace('"', '""') + '"' if needed or quote_all else text

    lines = [
        "".join(f"{text:>26}" for text in row) if spaced else f"{pad}{delimiter}{pad}".join(map(cell, row)) + end
        for row in rows
    ]
    lines = [f"sep={delimiter}"] * (extras and rng.random() < 0.1) + lines
    text = "\n".join(lines) + "\n" * rng.choice([0, 1, 1, 3])
    content = text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding)
    content = gzip.compress(content) if rng.random() < 0.1 else content
    return Saved(
        content, columns, len(text.splitlines()), encoding if encoding.endswith(("1", "2", "le")) else None, options
    )


def workbook(sheets):
    with xlsxwriter.Workbook(
        file := io.BytesIO(), {"default_date_format": "dd/mm/yyyy", "strings_to_formulas": False}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return file.getvalue()


def as_workbook(seed):
    rng = random.Random(seed)
    columns, _ = random_columns(rng, WORDS["utf-8"], False)
    margin, titles = [None] * rng.randint(0, 2), [["Field trial 7"], []][: rng.randint(0, 2)]

    def native(value):
        return datetime.fromisoformat(value) if isinstance(value, str) and value[:2] == "20" else value

    body = [[*margin, *map(native, row)] for row in zip(*(column.values for column in columns), strict=True)]
    rows = [*titles, [*margin, *(column.name for column in columns)], *body]
    return Saved(workbook({"Notes": [["About"]], "Data": rows}), columns, len(rows))
