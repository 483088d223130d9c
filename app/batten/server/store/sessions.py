"""Who is signed in. Memory answers, and a file of hashes lets sessions outlive a restart."""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path
from threading import Lock
from time import time

from pydantic import BaseModel, Field, ValidationError

from batten.logs import log
from batten.server.store.folder import publish, sync

SESSION_SECONDS = 7 * 86_400
_MOST = 1_000


class _Record(BaseModel):
    """`token` is the slow hash of the one that opened the sessions. `ends` has each one's hash, oldest first."""

    salt: str = Field(default_factory=secrets.token_hex)
    token: str = ""
    ends: dict[str, float] = {}


def _hashed(cookie: str) -> str:
    return hashlib.sha256(cookie.encode(errors="replace")).hexdigest()


class Sessions:
    def __init__(self, directory: Path, token: str | None) -> None:
        self._path, self._lock, self._record = directory / "batten.sessions", Lock(), _Record()
        with suppress(OSError, ValidationError):
            self._record = _Record.model_validate_json(self._path.read_bytes())
        salt = self._record.salt
        current = hashlib.scrypt(token.encode(), salt=salt.encode(), n=2**14, r=8, p=1).hex() if token else ""
        if self._record.token != current:
            self._record = _Record(salt=salt, token=current)
            self._discard()

    def has(self, cookie: str) -> bool:
        """Needs neither the disk nor a wait."""
        return self._record.ends.get(_hashed(cookie), 0) > time()

    def begin(self) -> str:
        """The new session's cookie. On a full disk it lasts until the next start."""
        cookie = secrets.token_urlsafe(32)
        with self._lock:
            live = [(hashed, end) for hashed, end in self._record.ends.items() if end > time()]
            self._record.ends = dict([*live, (_hashed(cookie), time() + SESSION_SECONDS)][-_MOST:])
            self._saved()
        return cookie

    def end(self, cookie: str) -> None:
        """On a full disk the whole file goes, since a restart must not bring this session back."""
        with self._lock:
            if self._record.ends.pop(_hashed(cookie), None) and not self._saved():
                self._discard()

    def _saved(self) -> bool:
        draft = self._path.with_name("batten.sessions.draft")
        try:
            draft.touch(0o600)
            draft.write_text(self._record.model_dump_json())
            publish(draft, self._path)
        except OSError:
            log.warning("the sessions could not be stored, so a restart may sign people out")
            return False
        return True

    def _discard(self) -> None:
        try:
            self._path.unlink(missing_ok=True)
            sync(self._path.parent)
        except OSError:
            log.error("batten.sessions could not be removed, so a restart may bring back sessions that have ended")
