"""The stored form of an additive model of classes."""

from typing import Literal

import numpy as np
from pydantic import Field

from batten import limits
from batten.models.class_terms_predictor import ClassTermsPredictor
from batten.models.predictors import Predictor
from batten.models.stored.parts import Matrix, Part, Positive, Types, Vector, matrix, require, vector
from batten.models.stored.terms import SavedTerm
from batten.models.term_predictors import TermsPredictor
from batten.solvers.glm.linear_fit import LinearEstimate


class SavedClassTerms(Part):
    kind: Literal["additive-classes"] = "additive-classes"
    terms: list[SavedTerm] = Field(max_length=2 * limits.TERMS)
    centres: Matrix
    intercepts: Vector = Field(min_length=1, max_length=limits.CLASSES)
    slopes: Matrix
    covariance_root: Matrix = Field(min_length=1, max_length=limits.DENSE_COLUMNS)
    undetermined: Matrix
    lengths: list[Positive] = Field(max_length=limits.MODEL_COLUMNS + 1)

    def restore(self, types: Types) -> Predictor:
        terms, links = [term.restore(types) for term in self.terms], len(self.intercepts)
        require(len(self.centres) == len(terms), "'centres' needs a list for each term")
        require(not any(one.eliminated for term in terms for one in term.randoms), "a random term has 'effects'")
        centres = [vector(own, len(term.names), "centres") for own, term in zip(self.centres, terms, strict=True)]
        size = 1 + sum(map(len, centres))
        require(len(self.slopes) in (1, links) and len(self.undetermined) <= size, "a matrix has the wrong height")
        slopes, intercepts = matrix(self.slopes, None, size - 1, "slopes"), np.array(self.intercepts)
        require(len(slopes) > 1 or (np.diff(intercepts) < 0).all(), "'intercepts' does not descend")
        undetermined = matrix(self.undetermined, None, size, "undetermined")
        blank = LinearEstimate(np.zeros(size), np.empty((0, size)), undetermined, vector(self.lengths, size, "lengths"))
        root = matrix(self.covariance_root, None, links + slopes.size, "covariance_root")
        return ClassTermsPredictor(TermsPredictor(terms, centres, blank), intercepts, slopes, root)

    def marks(self) -> int:
        """A column for each row would give the rows away, as marks for half of them do."""
        return max(super().marks(), len(self.lengths) // 2 + 1)
