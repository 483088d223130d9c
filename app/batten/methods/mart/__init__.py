"""`fits/mart`"""

from batten.methods.list_request import LIST_EXAMPLE
from batten.methods.mart.fit import fit_mart
from batten.methods.mart.report import MartClassReport, MartReport
from batten.methods.mart.request import MartRequest
from batten.methods.method import Method, OtherFit

METHOD = Method(
    "mart",
    "Fit boosted trees",
    "Adds small trees, each fitted to what the others left. Their number is chosen by cross-validation.",
    MartRequest,
    fit_mart,
    MartReport,
    LIST_EXAMPLE,
    classes=OtherFit(fit_mart, MartClassReport),
)
