"""`fits/path`"""

from batten.methods.list_request import LIST_EXAMPLE
from batten.methods.method import Method, OtherFit
from batten.methods.path.classes.fit import fit_class_path
from batten.methods.path.classes.report import ClassPathReport
from batten.methods.path.cox.fit import fit_cox_path
from batten.methods.path.cox.report import CoxPathReport
from batten.methods.path.fit import fit_path
from batten.methods.path.report import PathReport
from batten.methods.path.request import PathRequest

METHOD = Method(
    "path",
    "Fit a penalised path",
    "Minimises deviance / (2 Σw) + λ P(b) at every λ of a grid, each to its optimum, and chooses one model. P is "
    "the lasso, ridge, elastic net, lq, group lasso or Tikhonov penalty.",
    PathRequest,
    fit_path,
    PathReport,
    LIST_EXAMPLE | {"cv": {"folds": 10}},
    classes=OtherFit(fit_class_path, ClassPathReport),
    times=OtherFit(fit_cox_path, CoxPathReport),
)
