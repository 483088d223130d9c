"""Which coefficients and terms each method has."""

from batten.estimators import estimates
from batten.estimators.asking import OF_PATHS, OF_TERMS, Asker
from batten.estimators.replies import Columns

WITH_COEFFICIENTS = *OF_TERMS, *OF_PATHS, "subset", "mars"


def coefficients(asker: Asker) -> Columns:
    asker.require("coefficients", WITH_COEFFICIENTS, "See terms and curve.")
    if asker.method in OF_TERMS:
        return asker.columns(estimates.tested_coefficients, coefficient_table=True)
    return asker.columns(estimates.hinge_coefficients if asker.method == "mars" else estimates.chosen_coefficients)


def terms(asker: Asker) -> Columns:
    if asker.method == "smoothing-spline":
        return asker.columns(lambda fit: estimates.spline_terms(fit, str(asker.along(fit))))
    readers = dict.fromkeys(OF_TERMS, estimates.tested_terms) | dict.fromkeys(OF_PATHS, estimates.path_terms)
    return asker.columns((readers | {"subset": estimates.subset_terms}).get(asker.method, estimates.importance_terms))
