"""`fits/mars`"""

from batten.methods.list_request import LIST_EXAMPLE
from batten.methods.mars.fit import fit_mars
from batten.methods.mars.report import MarsReport
from batten.methods.mars.request import MarsRequest
from batten.methods.method import Method

METHOD = Method(
    "mars",
    "Fit multivariate adaptive regression splines",
    "Adds pairs of hinge functions and their products in a forward pass, then prunes them by GCV.",
    MarsRequest,
    fit_mars,
    MarsReport,
    LIST_EXAMPLE,
)
