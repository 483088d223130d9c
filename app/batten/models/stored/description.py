"""What the API says about a saved model."""

from typing import Literal

from pydantic import ConfigDict, Field

from batten.errors import Notice
from batten.families import NamedFamily
from batten.models.stored.document import Document, ModelFacts
from batten.results.common import NoiseUsed, Saved
from batten.results.groups import grouped_warnings

Format = Literal["json", "python", "javascript", "sql", "xlsx"]


class ModelEntry(Saved):
    versions: int = Field(description="How many versions of this name there are.")
    created: str = Field(description="When it was saved or imported here. ISO 8601, in UTC.")
    method: str
    y: str
    family: NamedFamily


class ModelSummary(ModelFacts):
    bands: bool = Field(description="Whether its predictions have them.")
    coverage: float | None
    noise: NoiseUsed | None = Field(None, description="Of a model that has bands and no groups.")
    centiles: list[float] | None = Field(None, description="Those that its predictions give.")
    parameters: dict[str, float] | None = Field(None, description="The family's own, in a model with no groups.")
    classes: list[str] | None = Field(None, description="Lowest first, if they have an order.")
    warnings: list[Notice] = Field(description="Those of the fit that bear on its predictions.")
    formats: list[Format] = Field(description="What it can be exported as.")

    @classmethod
    def of(cls, document: Document) -> "ModelSummary":
        first = document.equations[0]
        parts = first.predictor.parts if first.predictor.kind == "stacked" else [first.predictor]
        trees = any(part.kind == "trees" for part in parts)
        return cls(
            **{name: getattr(document, name) for name in ModelFacts.model_fields},
            bands=first.bands is not None,
            coverage=None if first.bands is None else first.bands.coverage,
            noise=first.bands.noise.used if first.bands and first.bands.noise and document.by is None else None,
            centiles=first.bands.centiles.asked if first.bands and first.bands.centiles else None,
            parameters=first.parameters if document.by is None else None,
            classes=list(dict.fromkeys(level for one in document.equations for level in one.classes or ())) or None,
            warnings=grouped_warnings([(one.level, one.warnings) for one in document.equations]),
            formats=["json"] if trees else ["json", "python", "javascript", "sql", "xlsx"],
        )


class ModelDescription(ModelSummary, ModelEntry):
    model_config = ConfigDict(extra="ignore")
