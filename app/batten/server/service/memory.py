"""The memory that a whole request may need, with its filter, groups and new rows."""

from pathlib import Path

import numpy as np

from batten import limits
from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.data.where import meeting
from batten.design.frame.missing import holes_to_fill
from batten.design.frame.request import DataRequest, FitRequest
from batten.design.frame.subsample import SUBSAMPLE_CELLS
from batten.design.matrix import total_width
from batten.inference.request import CurveRequest
from batten.methods.basis import BasisRequest
from batten.methods.compare.request import CompareRequest
from batten.methods.method import Method
from batten.threads import CORES

_A_GROUP, _A_NEW_ROW, _SAVING_A_ROW, _A_CELL = 60_000, 600, 250, 64
# What each mark in JSON announces, in bytes of Python objects: a value, half a string, a list, a dictionary.
_MARKS = {b",": 48, b'"': 24, b"[": 100, b"{": 200}


def for_json(text: bytes) -> int:
    """To parse and check it. Its length alone says little: `{}` takes a hundred times its own."""
    return 4 * len(text) + sum(size * text.count(mark) for mark, size in _MARKS.items())


def for_json_file(file: Path) -> int:
    with file.open("rb") as stream:
        return sum(map(for_json, iter(lambda: stream.read(2**22), b"")))


def for_predictions(rows: int, echoed_cells: int = 0) -> int:
    """Past these limits the request is refused for its size."""
    return _A_NEW_ROW * min(rows, limits.NEW_ROWS) + _A_CELL * min(echoed_cells, limits.RESULT_CELLS)


def for_model(stored_bytes: int) -> int:
    """To load or export it."""
    return 8 * stored_bytes


def _kept(request: DataRequest, table: Table) -> tuple[int, float]:
    """How many rows `where` keeps, and the bytes of their copy."""
    n = int(meeting(table, request.where).sum()) if request.where else table.rows
    return n, 8 * n * len(table.types) * (n < table.rows)


def _for_filling(request: FitRequest, table: Table, n: int) -> float:
    """The filled table, and each fold's own. Boosting holds all its folds at once."""
    if request.missing == "drop" or not (table.extent.missing.any() or table.labels):
        return 0
    # A filter or a group may lose more of its rows than the table does.
    parted = request.fills_by_default and (request.where or getattr(request, "by", None))
    if not holes_to_fill(
        table, request.model_copy(update={"missing": "fill"}) if parted else request, request.columns(table)
    ):
        return 0
    return n * total_width(request.terms(table), table) * (32 + 12 * request.copies_when_filling)


def for_fit(method: Method, request: FitRequest, table: Table) -> int:
    if isinstance(table, BlockTable):
        # The subsample, and a block on each thread.
        columns = len(request.columns(table))
        rows = min(SUBSAMPLE_CELLS // max(columns, 8), sum(table.sizes)) + CORES * max(table.sizes)
        centiles = request.centiles_memory(table, rows) if isinstance(request, CurveRequest) else 0
        return int(request.memory(table, rows) + centiles + 32 * rows * columns)
    (n, copy), by = _kept(request, table), getattr(request, "by", None)
    needed, groups = request.memory(table, n) + _for_filling(request, table, n), 1
    if by is not None:
        sizes = np.bincount(table.levels(by)[1] + 1, minlength=2)[1:]
        groups = min(len(sizes), limits.GROUPS)
        # Each group's curve is kept until all are done.
        needed = min(CORES, groups) * request.memory(table, min(int(sizes.max()), n)) + 100 * n
    if isinstance(request, CurveRequest):
        needed += request.centiles_memory(table, n)
    if request.save_as is not None and method.name == "smoothing-spline":
        needed += _SAVING_A_ROW * min(n, limits.MODEL_NUMBERS // 3)
    replies = groups * _A_GROUP / (1 if getattr(request, "detail", "full") == "full" else 20)
    return int(copy + needed + replies + _A_NEW_ROW * min(groups * request.at_rows, limits.NEW_ROWS))


def for_comparison(request: CompareRequest, table: Table) -> int:
    n, copy = _kept(request, table)
    return int(copy + request.memory(table, n) + (CORES + 1) * _for_filling(request, table, n))


def for_basis(request: BasisRequest, table: Table) -> int:
    (n, copy), size = _kept(request, table), total_width([request.x], table)
    return int(copy + 32 * n * size + _A_CELL * min((request.at_rows or n) * size, limits.RESULT_CELLS))
