"""`fits/lars`"""

from batten.methods.lars.fit import fit_lars
from batten.methods.lars.report import LarsReport
from batten.methods.lars.request import LarsRequest
from batten.methods.list_request import LIST_EXAMPLE
from batten.methods.method import Method

METHOD = Method(
    "lars",
    "Follow a path by least angles",
    "The exact piecewise-linear path of least angle regression, the lasso or forward stagewise, corner by corner.",
    LarsRequest,
    fit_lars,
    LarsReport,
    LIST_EXAMPLE | {"variant": "lar"},
)
