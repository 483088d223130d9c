"""A path for each class, and one of each column's size over them all."""

from collections.abc import Mapping

import numpy as np

from batten.arrays import Floats
from batten.methods.path.classes.result import ClassPathFit
from batten.methods.path.figures import PER_SD, LambdaAxis, path_lines, score_figures
from batten.results.common import Figure, Value, Values

# Lines in the figures of all the classes together.
_DRAWN = 600
_LABELLED = 6


def _per_sd(fit: ClassPathFit, names: list[str], path: Mapping[str, Values], chosen: Mapping[str, Value]) -> Floats:
    """Columns × λ, with the chosen model's last."""
    zeros = [0.0] * len(fit.lambdas)
    values = np.array([[*path.get(name, zeros), chosen[name]] for name in names], float).reshape(-1, len(zeros) + 1)
    return np.asarray(values * np.array([fit.scales[name] for name in names], float)[:, None])


def class_path_figures(fit: ClassPathFit) -> dict[str, Figure]:
    x = LambdaAxis(fit, linear=False)
    if fit.classes is None or fit.chosen.classes is None:
        names = list(fit.coefficients or {})
        values = _per_sd(fit, names, fit.coefficients or {}, fit.chosen.coefficients or {})
        return {"path": path_lines(x, PER_SD, names, values[:, :-1], np.abs(values[:, -1]))} | score_figures(fit, x)
    names = list(dict.fromkeys(name for path in fit.classes.values() for name in path.coefficients))
    values = np.array(
        [_per_sd(fit, names, fit.classes[k].coefficients, fit.chosen.classes[k].coefficients) for k in fit.levels]
    )
    spans = np.ptp(values, axis=0)
    figures = {"path": path_lines(x, "Widest gap between classes, per SD", names, spans[:, :-1], spans[:, -1])}
    # A column has one colour throughout.
    inks = np.argsort(np.lexsort((-spans[:, :-1][:, x.order].sum(axis=1), -spans[:, -1])))
    for number, own in enumerate(values, 1):
        moving = np.flatnonzero(own.any(axis=1))
        shown = [names[j] for j in moving], own[moving, :-1], np.abs(own[moving, -1])
        figures[f"path-{number}"] = path_lines(x, PER_SD, *shown, _DRAWN // len(values), inks[moving], _LABELLED)
    return figures | score_figures(fit, x)
