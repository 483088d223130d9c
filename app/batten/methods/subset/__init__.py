"""`fits/subset`"""

from batten.methods.list_request import LIST_EXAMPLE
from batten.methods.method import Method
from batten.methods.subset.fit import fit_subset
from batten.methods.subset.report import SubsetReport
from batten.methods.subset.request import SubsetRequest

METHOD = Method(
    "subset",
    "Find the best subset of terms",
    "Finds the subset of each size with the least deviance, by branch and bound, or a good one by forward, "
    "backward or swap search, and chooses one size. A term enters whole.",
    SubsetRequest,
    fit_subset,
    SubsetReport,
    LIST_EXAMPLE,
)
