"""`fits/additive`"""

from batten.methods.additive.classes.fit import fit_classes
from batten.methods.additive.classes.report import AdditiveClassReport
from batten.methods.additive.cox.fit import fit_cox
from batten.methods.additive.cox.report import CoxReport
from batten.methods.additive.fitting import fit_additive
from batten.methods.additive.report import AdditiveReport
from batten.methods.additive.request import AdditiveRequest
from batten.methods.method import Method, OtherFit

METHOD = Method(
    "additive",
    "Fit an additive model",
    "Fits a sum of terms. The smoothness of all `smooth` and `tensor` terms is chosen together by REML. Each term "
    "comes with its curve and tests, and `stepwise` selects among them.",
    AdditiveRequest,
    fit_additive,
    AdditiveReport,
    {"x": [{"column": "flipper_length_mm", "kind": "smooth", "k": 8}, "bill_length_mm", "sex"], "y": "body_mass_g"},
    classes=OtherFit(fit_classes, AdditiveClassReport),
    times=OtherFit(fit_cox, CoxReport),
)
