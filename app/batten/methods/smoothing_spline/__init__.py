"""`fits/smoothing-spline`"""

from batten.methods.method import Method
from batten.methods.smoothing_spline.fitter import fit_spline
from batten.methods.smoothing_spline.grouped import fit_many
from batten.methods.smoothing_spline.report import SplineReport
from batten.methods.smoothing_spline.request import SmoothingSplineRequest

METHOD = Method(
    "smoothing-spline",
    "Fit a smoothing spline",
    "Minimises deviance + λ ∫ f''(t)² dt over all functions, with t = x scaled to [0, 1]. Every distinct x is a "
    "knot. λ is given, solved for from `df`, or chosen by REML (the default), GCV or leave-one-out.",
    SmoothingSplineRequest,
    fit_spline,
    SplineReport,
    {"x": "flipper_length_mm", "y": "body_mass_g", "at": {"flipper_length_mm": [195, 210]}},
    many=fit_many,
)
