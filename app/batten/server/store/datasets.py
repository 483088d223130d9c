"""Stored datasets."""

import json
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import polars as pl

from batten.complaints import checked
from batten.data.blocks import BlockTable
from batten.data.describe import Column, Dataset, DatasetEntry, ReadingEntry, describe_columns
from batten.data.files.interpret import Reading
from batten.data.files.options import Format, ReadOptions
from batten.data.files.reader import FileReader
from batten.data.table import Table
from batten.errors import BattenError, NotFoundError, Notice, StoreError, quoted
from batten.logs import now
from batten.progress import checkpoint
from batten.server.store.blocks import StoredBlocks, write_blocks
from batten.server.store.cache import LruCache
from batten.server.store.database import Database
from batten.server.store.folder import Folder, publish, sync
from batten.server.store.tables import read_table, write_table
from batten.threads import spread

_ENTRY = list(DatasetEntry.model_fields)
_SAME_FILE = "original = (SELECT original FROM datasets WHERE id = ?)"
_NEWEST = "rowid IN (SELECT max(rowid) FROM datasets GROUP BY original)"


class DatasetStore:
    def __init__(self, database: Database, cache_bytes: int, reader: FileReader, held_bytes: int) -> None:
        """An imported table of more than `held_bytes` stays in its blocks."""
        self._held_bytes = held_bytes
        self._database, self.folder = database, Folder(database, "datasets", self._wanted)
        self._cache: LruCache[Table] = LruCache(cache_bytes)
        self._reader, self._lock = reader, Lock()

    def _wanted(self, file: Path) -> object:
        column = "original" if file.suffix == ".original" else "id"
        return self._database.row(f"SELECT 1 FROM datasets WHERE {column} = ?", file.stem)

    def add(self, name: str, file: Path, options: ReadOptions, dataset_id: str | None = None) -> Dataset:
        """Stores the table in a draft, and keeps the draft as its original."""
        # The disk takes the bytes while the cores read them.
        with ThreadPoolExecutor(1) as disk:
            synced = disk.submit(sync, file)
            reading, original = self._reader.read(file, options), self._original(file.stem)
        with self.folder.changing(original):
            synced.result()
            given = {"id": dataset_id or file.stem, "name": name, "options": options, "source": None}
            return self._insert(given, reading, file.stem, lambda: publish(file, original))

    def memory_to_read(self, dataset_id: str) -> int:
        """What to set aside for another reading. If there is no file, that reading will say why."""
        (original,) = self._row(dataset_id, "original")
        with suppress(FileNotFoundError):
            return self._reader.memory(self._original(original))
        return 0

    def file(self, dataset_id: str) -> Path:
        """The bytes that were uploaded."""
        (original,) = self._row(dataset_id, "original")
        if not (path := self._original(original)).exists():
            raise NotFoundError(f"The dataset {quoted(dataset_id)} has no uploaded file. An imported table keeps none.")
        return path

    def _without(self, source: str, file: Path, options: ReadOptions, rows: Sequence[int]) -> ReadOptions:
        """The options, with the lines of these rows of the source among those to skip."""
        dataset = self.describe(source)
        if max(rows) >= dataset.rows:
            raise BattenError(f"'leave_out' has {max(rows):,}, but the rows run from 0 to {dataset.rows - 1:,}.")
        if len(lines := self._reader.lines(file, dataset.options)) != dataset.rows:
            raise BattenError("This Batten finds other rows in the file than were stored. Read it again first.")
        skipped = sorted({*options.skip_lines, *lines[list(rows)].tolist()})
        return checked(ReadOptions, options.model_dump(exclude_unset=True) | {"skip_lines": skipped})

    def add_reading(self, source: str, options: ReadOptions, leave_out: Sequence[int] = ()) -> Dataset:
        """Stores another reading of a dataset's original, which the two then share."""
        name, original = self._row(source, "name, original")
        if self._blocks(source).exists():
            raise BattenError("An imported table keeps no file to read again. Import it again with these options.")
        try:
            options = self._without(source, self._original(original), options, leave_out) if leave_out else options
            reading = self._reader.read(self._original(original), options)
        except FileNotFoundError:
            raise _unknown(source) from None
        given = {"id": secrets.token_hex(8), "name": name, "options": options, "source": source}
        return self.with_readings(self._insert(given, reading, original, lambda: None))

    def _insert(self, given: dict[str, Any], reading: Reading, original: str, keep: Callable[[], None]) -> Dataset:
        """`given` are the fields of its description that do not come from the file."""
        table, target = reading.table, self._path(given["id"])

        def write() -> None:
            with self.folder.draft() as draft:
                write_table(table, draft)
                publish(draft, target)

        with self.folder.changing(target):
            tasks: list[Callable[[], Any]] = [write, keep, lambda: describe_columns(table, reading.facts)]
            *_, columns = spread(lambda task: task(), tasks)
            dataset = _described(given, table.rows, columns, reading.format, reading.warnings)
            self._record(dataset, original, self._original(original))
        self._remember(dataset.id, table)
        return dataset

    def add_files(self, name: str, files: Sequence[Path], options: ReadOptions) -> Dataset:
        """Copies them in as blocks, a piece at a time. A server may be running meanwhile."""
        dataset_id = secrets.token_hex(8)
        with self.folder.changing(folder := self._blocks(dataset_id)):
            summary, form = write_blocks(files, options, folder, self._reader)
            given = {"id": dataset_id, "name": name, "options": options, "source": None, "imported": True}
            dataset = _described(given, summary.rows, summary.columns(), form, list(summary.warnings.values()))
            self._record(dataset, dataset_id, folder / "0.parquet")
        return dataset

    def _record(self, dataset: Dataset, original: str, needed: Path) -> None:
        description = dataset.model_dump_json(exclude={"other_readings"})
        row = [*(getattr(dataset, field) for field in _ENTRY), original, description]
        checkpoint()
        with self._lock, self._database.transaction() as connection:
            if not needed.exists():
                raise _unknown(dataset.source or dataset.id)
            connection.execute("INSERT INTO datasets VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def has(self, dataset_id: str) -> bool:
        return self._database.row("SELECT 1 FROM datasets WHERE id = ?", dataset_id) is not None

    def describe(self, dataset_id: str) -> Dataset:
        return Dataset.model_validate_json(self._row(dataset_id, "description")[0])

    def rename(self, dataset_id: str, name: str) -> Dataset:
        dataset = self.describe(dataset_id).model_copy(update={"name": name})
        row = name, dataset.model_dump_json(exclude={"other_readings"}), dataset_id
        with self._database.transaction() as connection:
            if not connection.execute("UPDATE datasets SET name = ?, description = ? WHERE id = ?", row).rowcount:
                raise _unknown(dataset_id)
        return self.with_readings(dataset)

    def with_readings(self, dataset: Dataset) -> Dataset:
        others = [other for other in self._sharing(dataset.id) if other != dataset.id]
        return dataset.model_copy(update={"other_readings": others})

    def _sharing(self, dataset_id: str) -> list[str]:
        """All the readings of its file, oldest first."""
        query = f"SELECT id FROM datasets WHERE {_SAME_FILE} ORDER BY rowid"
        with self._database.transaction() as connection:
            return [found for (found,) in connection.execute(query, (dataset_id,))]

    def _row(self, dataset_id: str, columns: str) -> Any:
        if (row := self._database.row(f"SELECT {columns} FROM datasets WHERE id = ?", dataset_id)) is None:
            raise _unknown(dataset_id)
        return row

    def page(self, offset: int, limit: int, one_a_file: bool = False) -> tuple[list[DatasetEntry], int]:
        """Newest first, and how many there are in all."""
        rows, total = self._listed(_ENTRY, _NEWEST if one_a_file else "1", offset, limit)
        return [DatasetEntry(**dict(zip(_ENTRY, row, strict=True))) for row in rows], total

    def readings(self, dataset_id: str, offset: int, limit: int) -> tuple[list[ReadingEntry], int]:
        """Those of its file, itself included, in the same way."""
        own = "json_extract(description, '$.options', '$.format.sheet')"
        rows, total = self._listed([*_ENTRY, own], _SAME_FILE, offset, limit, dataset_id)
        if not total:
            raise _unknown(dataset_id)
        fields = [*_ENTRY, "options", "sheet"]
        return [ReadingEntry(**dict(zip(fields, [*row, *json.loads(last)], strict=True))) for *row, last in rows], total

    def _listed(self, columns: list[str], where: str, offset: int, limit: int, *values: str) -> tuple[list[Any], int]:
        with self._database.transaction() as connection:
            query = f"SELECT {', '.join(columns)} FROM datasets WHERE {where} ORDER BY rowid DESC LIMIT ? OFFSET ?"
            rows = connection.execute(query, (*values, limit, offset)).fetchall()
            return rows, connection.execute(f"SELECT count(*) FROM datasets WHERE {where}", values).fetchone()[0]

    def table(self, dataset_id: str) -> Table:
        return self._cache.fetch(dataset_id, lambda: self._load(dataset_id))

    def _load(self, dataset_id: str) -> Table:
        dataset = self.describe(dataset_id)
        try:
            path = self._blocks(dataset_id) if dataset.imported else self._path(dataset_id)
            table = (StoredBlocks.open if dataset.imported else read_table)(path, dataset.columns)
            if isinstance(table, BlockTable) and table.bytes_of(list(table.types)) <= self._held_bytes:
                table = table.whole(list(table.types))
        except (OSError, pl.exceptions.PolarsError) as error:
            self.describe(dataset_id)  # It may have been deleted a moment ago.
            raise StoreError(
                f"The file of dataset {quoted(dataset_id)} is missing or damaged. Upload it again."
            ) from error
        self._remember(dataset_id, table)
        return table

    def delete(self, dataset_id: str, all_readings: bool = False) -> None:
        """The original goes with its last reading."""
        with self._lock:
            (original,) = self._row(dataset_id, "original")
            others = [one for one in self._sharing(dataset_id) if one != dataset_id] if all_readings else []
            # One at a time, since each holds descriptors. The one named goes last, so that a failure can be retried.
            for one in *others, dataset_id:
                files = self._path(one), self._blocks(one), self._original(original)
                with self.folder.changing(*files), self._database.transaction() as connection:
                    connection.execute("DELETE FROM datasets WHERE id = ?", (one,))
                self._cache.drop(one)

    def _original(self, original: str) -> Path:
        return self.folder.path / f"{original}.original"

    def _blocks(self, dataset_id: str) -> Path:
        return self.folder.path / f"{dataset_id}.blocks"

    def _path(self, dataset_id: str) -> Path:
        return self.folder.path / f"{dataset_id}.parquet"

    def _remember(self, dataset_id: str, table: Table) -> None:
        with self._lock:
            if self._path(dataset_id).exists() or self._blocks(dataset_id).exists():
                self._cache.put(dataset_id, table, _size(table))


def _described(given: dict[str, Any], rows: int, columns: list[Column], form: Format, notes: list[Notice]) -> Dataset:
    found = {"rows": rows, "column_count": len(columns), "columns": columns, "format": form, "warnings": notes}
    return Dataset(created=now(), **given | found)


def _size(table: Table) -> int:
    labels = sum(column.codes.nbytes + 80 * len(column.levels) for column in table.labels.values())
    return table.block.nbytes + labels


def _unknown(dataset_id: str) -> NotFoundError:
    return NotFoundError(
        f"No dataset has the id {quoted(dataset_id)}. Upload the file, and use the id that comes back."
    )
