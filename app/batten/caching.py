"""`cached_property` as Python 3.12 has it.

In 3.11 each such property has one lock for all instances, so fits on different threads would take turns in it.
"""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property(functools.cached_property):  # noqa: TID251
        def __get__(self, instance: object, owner: type | None = None) -> object:
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))
