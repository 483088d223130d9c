"""Lists come in pages."""

from pydantic import Field

from batten.spec import Spec


class Paging(Spec):
    offset: int = Field(0, ge=0, le=10**12)
    limit: int = Field(100, ge=0, le=100_000)
