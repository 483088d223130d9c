"""Batten: splines and regularised regression, as a library, a REST API and a dashboard.

The names listed here, `batten.sklearn`, `batten.client`, the HTTP API and the `batten` command are the public
interface. No other module is.
"""

import gc
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batten.errors import BattenError, BattenWarning, ColumnError, DataError, LimitError
    from batten.estimators.fitted import FittedModel
    from batten.estimators.fitting import compare, fit
    from batten.estimators.model import Model, load

__all__ = [
    "BattenError",
    "BattenWarning",
    "ColumnError",
    "DataError",
    "FittedModel",
    "LimitError",
    "Model",
    "compare",
    "fit",
    "load",
]
_HOMES = {
    "fit": "estimators.fitting",
    "compare": "estimators.fitting",
    "FittedModel": "estimators.fitted",
    "load": "estimators.model",
    "Model": "estimators.model",
}

# Hidden from type checkers, which would otherwise take any name for an attribute.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """The solvers take a second or two to import, which the client and the command's help must not wait for."""
        if name not in __all__:
            raise AttributeError(f"module 'batten' has no attribute {name!r}")
        # Importing makes a million objects and no garbage.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return getattr(import_module(f"batten.{_HOMES.get(name, 'errors')}"), name)
        finally:
            if collecting:
                gc.enable()

    def __dir__() -> list[str]:
        return __all__
