"""The list of methods. Routes, their documentation and the tests that every method must pass derive from it."""

from batten.methods import additive, cart, lars, mars, mart, path, regression_spline, smoothing_spline, subset
from batten.methods.method import Method

METHODS: list[Method] = [
    one.METHOD for one in (smoothing_spline, regression_spline, additive, path, lars, subset, mars, cart, mart)
]
BY_NAME = {method.name: method for method in METHODS}
