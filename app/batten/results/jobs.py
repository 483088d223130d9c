"""Work that was answered before it ended."""

from typing import Any, Literal

from pydantic import Field

from batten.results.common import Problem, Result, optional

Status = Literal["queued", "running", "succeeded", "failed", "cancelled", "interrupted"]


class Job(Result):
    id: str
    status: Status = Field(description="`interrupted` means that Batten stopped before the job ended.")
    progress: float = Field(description="A rough share of the work, from 0 to 1. It never falls.")
    created: str = Field(description="ISO 8601, in UTC.")
    error: Problem | None = optional("If it ended any way but `succeeded`.")
    result: dict[str, Any] | None = optional("If it `succeeded`: what the route would have answered.")


def ending(error: Problem | None) -> Status:
    if error is None:
        return "succeeded"
    return "cancelled" if error.code == "cancelled" else "interrupted" if error.code == "interrupted" else "failed"
