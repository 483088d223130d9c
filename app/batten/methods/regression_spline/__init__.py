"""`fits/regression-spline`"""

from batten.methods.method import Method, OtherFit
from batten.methods.regression_spline.fit import fit_cox_spline, fit_regression_spline
from batten.methods.regression_spline.report import CoxSplineReport, RegressionSplineReport
from batten.methods.regression_spline.request import RegressionSplineRequest

METHOD = Method(
    "regression-spline",
    "Fit a regression spline",
    "Fits one unpenalised term by least squares or maximum likelihood: a polynomial, a piecewise polynomial, a "
    "spline on a few knots, or a transformation.",
    RegressionSplineRequest,
    fit_regression_spline,
    RegressionSplineReport,
    {"x": {"column": "flipper_length_mm", "kind": "natural", "df": 3}, "y": "body_mass_g"},
    times=OtherFit(fit_cox_spline, CoxSplineReport),
)
