"""Saved models: a row for each version, and its document as a file."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from batten.errors import BattenError, ExactOnlyError, ModelError, NotFoundError, StoreError, hint, quoted
from batten.logs import now
from batten.models.equation import SavedModel
from batten.models.stored.compact import compact_form
from batten.models.stored.description import ModelDescription, ModelEntry, ModelSummary
from batten.models.stored.document import Document, read_document
from batten.progress import checkpoint
from batten.results.common import Saved
from batten.server.store.cache import LruCache
from batten.server.store.database import Database
from batten.server.store.folder import Folder

_ENTRY = "id, name, version, (SELECT count(*) FROM models WHERE name = m.name), created, method, y, family"
_LATEST = "version = (SELECT max(version) FROM models WHERE name = m.name)"


def _entry(row: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(ModelEntry.model_fields, row, strict=False))


class ModelStore:
    """A `key` is an id or a name. A name without a version means the latest."""

    def __init__(self, database: Database, cache_bytes: int) -> None:
        self._database, stored = database, "SELECT 1 FROM models WHERE id = ?"
        self.folder = Folder(database, "models", lambda file: database.row(stored, file.stem))
        self._caches = {compact: LruCache[SavedModel | str](cache_bytes) for compact in (False, True)}
        self._found: dict[tuple[str, int | None], Saved] = {}
        self._lock = Lock()

    def _path(self, model_id: str) -> Path:
        return self.folder.path / f"{model_id}.json"

    def add(self, document: Document) -> Saved:
        model_id, name, summary = secrets.token_hex(8), document.name, ModelSummary.of(document).model_dump_json()
        with self.folder.changing(self._path(model_id)):
            self.folder.write(self._path(model_id), document.model_dump_json().encode())
            checkpoint()
            with self._lock, self._database.transaction() as connection:
                connection.execute(
                    "INSERT INTO model_names VALUES (?, 1) "
                    "ON CONFLICT (name) DO UPDATE SET last_version = last_version + 1",
                    (name,),
                )
                query = "SELECT last_version FROM model_names WHERE name = ?"
                (version,) = connection.execute(query, (name,)).fetchone()
                row = model_id, name, version, now(), document.method, document.y, document.family.name, summary
                connection.execute("INSERT INTO models VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
                self._found.pop((name, None), None)
        return Saved(id=model_id, name=name, version=version)

    def find(self, key: str, version: int | None) -> Saved:
        if saved := self._found.get((key, version)):
            return saved
        with self._lock, self._database.transaction() as connection:
            query = "SELECT id, name, version FROM models WHERE id = ? OR name = ? ORDER BY version DESC"
            rows = connection.execute(query, (key, key)).fetchall()
            for row in rows:
                if version in (None, row[2]):
                    saved = self._found[key, version] = Saved(id=row[0], name=row[1], version=row[2])
                    return saved
            names = [name for (name,) in connection.execute("SELECT DISTINCT name FROM models LIMIT 1000")]
        if rows:
            kept = "… " * (len(rows) > 10) + ", ".join(str(row[2]) for row in reversed(rows[:10]))
            raise NotFoundError(f"The model {quoted(key)} has no version {version}. It has {kept}.")
        advice = hint(key, names) if names else ""
        advice = advice if advice.startswith("Did") else "GET models lists them."
        raise NotFoundError(f"No model has the id or name {quoted(key)}. {advice}")

    def at_hand(self, key: str, version: int | None, compact: bool) -> tuple[Saved, SavedModel] | None:
        """What `find` and `load` would give, if that needs neither the disk nor a wait."""
        saved = self._found.get((key, version))
        model = saved and self._caches[compact].get(saved.id)
        return (saved, model) if saved and isinstance(model, SavedModel) else None

    def size(self, saved: Saved) -> int:
        """Of its file."""
        with self._reading(saved):
            return self._path(saved.id).stat().st_size

    @contextmanager
    def _reading(self, saved: Saved) -> Iterator[None]:
        try:
            yield
        except (OSError, ModelError) as error:
            self.find(saved.id, None)  # It may have been deleted a moment ago.
            raise _damaged(saved) from error

    def document(self, saved: Saved) -> Document:
        with self._reading(saved):
            return read_document(self._path(saved.id).read_bytes())

    def load(self, saved: Saved, compact: bool) -> SavedModel:
        """That a model has no compact form is remembered too, since finding out takes as long."""
        cache = self._caches[compact]

        def load() -> SavedModel | str:
            found: SavedModel | str
            document = self.document(saved)
            try:
                with self._reading(saved):
                    found = (compact_form(document) if compact else document).restore()
                size = sum(8 * one.stored_size for one in found.equations) if compact else self.size(saved)
            except ExactOnlyError as error:
                found, size = error.detail, 0
            cache.put(saved.id, found, size + 20_000)
            return found

        if isinstance(model := cache.fetch(saved.id, load), str):
            raise ExactOnlyError(model)
        return model

    def describe(self, saved: Saved) -> ModelDescription:
        row = self._database.row(f"SELECT {_ENTRY}, summary FROM models m WHERE id = ?", saved.id)
        if row is None:
            raise NotFoundError(f"The model {quoted(saved.name)} was deleted a moment ago.")
        return ModelDescription.model_validate(json.loads(row[-1]) | _entry(row), strict=False)

    def page(self, offset: int, limit: int, name: str | None, latest: bool) -> tuple[list[ModelEntry], int]:
        """Newest first, and how many there are in all."""
        chosen = f"FROM models m WHERE (:name IS NULL OR name = :name) AND {_LATEST if latest else 1}"
        values = {"name": name, "limit": limit, "offset": offset}
        with self._database.transaction() as connection:
            query = f"SELECT {_ENTRY} {chosen} ORDER BY rowid DESC LIMIT :limit OFFSET :offset"
            rows = connection.execute(query, values).fetchall()
            (total,) = connection.execute(f"SELECT count(*) {chosen}", values).fetchone()
        return [ModelEntry(**_entry(row)) for row in rows], total

    def delete(self, key: str, version: int | None) -> None:
        saved = self.find(key, version)
        if key != saved.id and version is None:
            raise BattenError(f"Say which 'version' of {quoted(key)} to delete, or give its id.")
        with self.folder.changing(self._path(saved.id)), self._lock, self._database.transaction() as connection:
            connection.execute("DELETE FROM models WHERE id = ?", (saved.id,))
            self._found.clear()
        for cache in self._caches.values():
            cache.drop(saved.id)


def _damaged(saved: Saved) -> StoreError:
    return StoreError(
        f"The file of version {saved.version} of {quoted(saved.name)} is missing or damaged. "
        f"Restore models/{saved.id}.json from a backup."
    )
