"""An imported table: a folder of Parquet blocks with an index. docs/architecture.md describes the format."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from batten.arrays import Floats
from batten.data.blocks import BlockTable
from batten.data.describe import Column, remarks_of, times_of
from batten.data.files.options import ColumnOptions, Format, ReadOptions
from batten.data.files.pieces import pieces_of
from batten.data.files.reader import FileReader
from batten.data.files.running_summary import LateIdentifiers, RunningSummary
from batten.data.table import SECONDS_A_DAY, ColumnType, Labels, Table, assemble
from batten.errors import BattenError, FileError, StoreError
from batten.progress import checkpoint, credit, reserve
from batten.server.store.folder import sync
from batten.server.store.tables import write_table


def write_blocks(
    files: Sequence[Path], options: ReadOptions, folder: Path, reader: FileReader
) -> tuple[RunningSummary, Format]:
    try:
        return _write(files, options, folder, reader)
    except LateIdentifiers as late:
        as_text = {late.column: ColumnOptions(type="text")}
    shutil.rmtree(folder)
    return write_blocks(files, options.model_copy(update={"columns": options.columns | as_text}), folder, reader)


def _write(
    files: Sequence[Path], options: ReadOptions, folder: Path, reader: FileReader
) -> tuple[RunningSummary, Format]:
    folder.mkdir()
    summary, sizes, digest, forms = RunningSummary(options), list[int](), hashlib.sha256(), list[Format]()
    each, scratch = reserve(0.98) / max(sum(file.stat().st_size for file in files), 1), folder / "scratch"
    for file in files:
        try:
            for reading, share in pieces_of(file, options, scratch, reader):
                for warning in reading.warnings if len(files) > 1 else ():
                    warning.message = f"In {file.name}: {warning.message}"
                table, target = summary.add(reading), folder / f"{len(sizes)}.parquet"
                write_table(table, target)
                sync(target)
                table.add_to(digest)
                sizes.append(table.rows)
                forms = forms or [reading.format.model_copy(update={"lines": None})]
                credit(each * share * file.stat().st_size)
        except BattenError as error:
            raise FileError(f"In {file}: {error.detail}") from None
    scratch.unlink(missing_ok=True)
    if not sizes:
        raise FileError("The file has no data rows.")
    index = {"sizes": sizes, "levels": summary.levels, "hash": f"sha256:{digest.hexdigest()}"}
    (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")
    for path in folder / "index.json", folder, folder.parent:
        sync(path)
    return summary, forms[0]


@dataclass(frozen=True, kw_only=True)
class StoredBlocks(BlockTable):
    folder: Path

    @classmethod
    def open(cls, folder: Path, columns: Sequence[Column]) -> "StoredBlocks":
        index, parts = json.loads((folder / "index.json").read_text(encoding="utf-8")), {}
        for column in columns:
            name, kind = column["name"], column["type"]
            values: Floats | Labels = np.full(2, np.nan if column["missing"] == sum(index["sizes"]) else 0.0)
            if kind in ("category", "text"):
                levels = index["levels"].get(name, [])
                values = Labels(np.full(2, 0 if levels else -1, np.int32), levels)
            parts[name] = kind, values
        outline, gappy = assemble(parts, 2), [column["name"] for column in columns if column["missing"]]
        fields = outline.types, outline.block, outline.labels, remarks_of(columns)
        return cls(
            *fields,
            times=times_of(columns),
            sizes=index["sizes"],
            gappy=gappy,
            digest=index["hash"],
            folder=folder.resolve(),
        )

    def read(self, block: int, names: Sequence[str]) -> Table:
        checkpoint()
        path, places = self.folder / f"{block}.parquet", {name: j for j, name in enumerate(self.types)}
        try:
            frame = pl.read_parquet(path, columns=[f"c{places[name]}" for name in names], glob=False)
        except (OSError, pl.exceptions.PolarsError):
            raise StoreError(
                f"The block {path} is missing or damaged. Import the table again. A cluster's workers must see the "
                "data directory at the same path as the server does."
            ) from None
        parts = {name: self._typed(name, frame[f"c{places[name]}"]) for name in names}
        table, first = assemble(parts, self.sizes[block]), sum(self.sizes[:block])
        return Table(
            table.types, table.block, table.labels, self.remarks, np.arange(first, first + table.rows), times=self.times
        )

    def _typed(self, name: str, values: pl.Series) -> tuple[ColumnType, Floats | pl.Series | Labels]:
        kind = self.types[name]
        if name not in self.labels:
            return kind, values.to_numpy() / SECONDS_A_DAY if kind == "date" else values
        # A block in which a column has no value holds it as NaN.
        words = values if values.dtype == pl.String else pl.Series([None] * len(values), dtype=pl.String)
        return kind, Labels.of(words, self.labels[name].levels or None)
