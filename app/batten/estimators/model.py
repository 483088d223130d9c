"""A model that predicts, with no data behind it."""

import os
from pathlib import Path
from typing import Any, get_args

from batten.caching import cached_property
from batten.client import Client
from batten.complaints import checked
from batten.data.files.options import ReadOptions
from batten.data.files.reader import FileReader
from batten.drafts import written_whole
from batten.errors import BattenError, hint, quoted
from batten.estimators.fields import as_sent
from batten.estimators.given import Data, Frame, GivenTable, Kind, given_table
from batten.estimators.showing import Summary
from batten.estimators.waiting import patiently, warn_of
from batten.estimators.words import model_brief
from batten.models.equation import SavedModel
from batten.models.export import Dialect, export_code
from batten.models.stored.compact import compact_form, exact_form
from batten.models.stored.description import Format
from batten.models.stored.document import Document, read_document
from batten.results.columns import prediction_columns
from batten.server.service.new_files import read_new_file
from batten.server.service.predicting import AskedBands, predict_rows, prove
from batten.settings import Allowance


class Model:
    """What `batten.load` gives. A fit is one too."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _saved(self) -> SavedModel:
        return self._document.restore()

    def predict(self, data: Data, **fields: Any) -> Frame:
        """A row for each of `data`: `mean`, `link`, and whatever else the model gives, such as `lower` and `upper`.

        `fields` are those of the API's predictions: `coverage`, `intervals`, `centiles` and `horizons`."""
        asked, model = checked(AskedBands, as_sent(fields)), self._saved
        given = self._rows_of(data)
        predictions, more = patiently("Predicting", lambda: predict_rows(model, given.table, asked))
        warn_of(one for one in [*given.warnings, *more] if one not in self._already_told)
        return given.kind.frame(dict(prediction_columns(predictions)), rows=True)

    def _rows_of(self, data: Data) -> GivenTable:
        if not isinstance(data, str | os.PathLike):
            return given_table(data, fitted=self._saved.types)
        read = read_new_file(Path(data), self._saved, ReadOptions(), FileReader(Allowance()), echo=False)
        return GivenTable(read.table, Kind(), warnings=read.warnings)

    def _brief(self) -> Summary:
        return model_brief(self._document)

    def __repr__(self) -> str:
        return repr(self._brief())

    def _repr_html_(self) -> str:
        return self._brief()._repr_html_()

    @property
    def _already_told(self) -> list[Any]:
        return []

    def export(
        self,
        format: Format = "json",
        *,
        dialect: Dialect = "postgresql",
        exact: bool = False,
    ) -> bytes:
        """For others, in a compact form that holds no row. The `exact` one may hold the data."""
        for name, value, known in ("format", format, get_args(Format)), ("dialect", dialect, get_args(Dialect)):
            if value not in known:
                raise BattenError(f"No {name} {quoted(str(value))}. {hint(str(value), known)}")
        document = (exact_form if exact else compact_form)(self._document)
        return (
            document.model_dump_json().encode()
            if format == "json"
            else export_code(document.restore(), format, dialect)
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the exact model, which `batten.load` and any server open. To give one away, use `export`."""
        with written_whole(Path(path)) as file:
            file.write(self.export(exact=True).decode())

    def publish(self, name: str, url: str | None = None, token: str | None = None) -> dict[str, Any]:
        """Saves it on a server as the next version of `name`, and gives its description there.

        `url` and `token` default to BATTEN_URL and BATTEN_TOKEN. Its errors are those of `batten.client`."""
        with Client(url, token) as client:
            return client.import_model(self.export(exact=True), name)


def load(path: str | os.PathLike[str]) -> Model:
    """Opens a model that was saved here or exported by a server."""
    prove(document := read_document(Path(path).read_bytes()))
    return Model(document)
