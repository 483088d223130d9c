"""The record of jobs, with each one's result as a file."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from batten import limits
from batten.errors import InterruptError, NotFoundError, quoted
from batten.logs import now
from batten.results.common import Problem
from batten.results.jobs import Job, ending
from batten.server.store.database import Database
from batten.server.store.folder import Folder

_KEPT = timedelta(days=1)
_CUT_OFF = Problem.of(
    InterruptError(
        "Batten was restarted before this job ended, or could not write its end to the data directory. "
        "Send the request again."
    )
)


class JobStore:
    def __init__(self, database: Database) -> None:
        ended = "SELECT 1 FROM jobs WHERE id = ? AND ended IS NOT NULL"
        self._database, self.folder = database, Folder(database, "jobs", lambda file: database.row(ended, file.stem))

    def _path(self, job_id: str) -> Path:
        return self.folder.path / f"{job_id}.json"

    def begin(self, job_id: str, created: str) -> None:
        """Also forgets the jobs that are too old, or too many."""
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO jobs (id, created) VALUES (?, ?)", (job_id, created))
            stale = connection.execute(
                "SELECT id FROM jobs WHERE ended < ? "
                "OR id IN (SELECT id FROM jobs ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                ((datetime.now(UTC) - _KEPT).isoformat(), limits.JOBS),
            ).fetchall()
        self.forget(*(old for (old,) in stale))

    def end(self, job_id: str, progress: float, outcome: bytes | Problem) -> None:
        with self.folder.changing(self._path(job_id), wipe=False):
            if isinstance(outcome, bytes):
                self.folder.write(self._path(job_id), outcome)
            error = None if isinstance(outcome, bytes) else outcome.model_dump_json()
            with self._database.transaction() as connection:
                query = "UPDATE jobs SET ended = ?, progress = ?, error = ? WHERE id = ? AND ended IS NULL"
                connection.execute(query, (now(), progress, error, job_id))

    def read(self, job_id: str) -> tuple[Job, bytes | None]:
        """For a job that this process is not running: so one that has not ended was cut off."""
        row = self._database.row("SELECT created, ended, progress, error FROM jobs WHERE id = ?", job_id)
        unknown = NotFoundError(f"No job has the id {quoted(job_id)}. A job is kept for a day after it ends.")
        if row is None:
            raise unknown
        created, ended, progress, text = row
        error = _CUT_OFF if ended is None else text and Problem.model_validate_json(text)
        try:
            result = None if error else self._path(job_id).read_bytes()
        except FileNotFoundError:
            raise unknown from None
        return Job(id=job_id, status=ending(error), progress=progress, created=created, error=error), result

    def forget(self, *job_ids: str) -> None:
        """Jobs go often, and only a failure's row can quote the data. So only that is worth a wipe."""
        query = "SELECT error FROM jobs WHERE id = ? AND error IS NOT NULL"
        with self._database.transaction() as connection:
            errors = [error for job_id in job_ids for (error,) in connection.execute(query, (job_id,))]
        wipe = any(ending(Problem.model_validate_json(error)) == "failed" for error in errors)
        with self.folder.changing(*map(self._path, job_ids), wipe=wipe), self._database.transaction() as connection:
            connection.executemany("DELETE FROM jobs WHERE id = ?", [(job_id,) for job_id in job_ids])
