"""Sends requests, and sends them again where that can do no harm."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import httpx

from batten.client.replies import Refusal

_SHORTEST_PAUSE, _LONGEST_PAUSE, _OUTAGE_SECONDS = 0.5, 60, 300
_GATEWAY = 502, 503, 504
_UNSENT = httpx.ConnectError, httpx.ConnectTimeout
_DROPPED = httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError
_UNSURE = "Batten may have done this all the same, so look before you send it again."

_Outcome = httpx.Response | httpx.TransportError


class Sender:
    def __init__(self, http: httpx.Client, retries: int) -> None:
        self._http, self._retries, self._answered = http, retries, False

    def once(self, verb: str, route: str, /, *body: Any, **query: Any) -> httpx.Response:
        """For a request that changes something. It goes again only if it surely was not begun."""
        outcome = _retried(partial(self._attempt, verb, route, query, *body), self._not_begun, self._retries)
        if isinstance(outcome, _DROPPED):
            outcome.add_note(_UNSURE)
        return _checked(outcome, _UNSURE)

    def repeating(self, verb: str, route: str, /, *body: Any, **query: Any) -> httpx.Response:
        """For a request that may be done twice."""
        return _checked(_retried(partial(self._attempt, verb, route, query, *body), self._passing, self._retries))

    def poll(self, route: str, wait: float) -> httpx.Response:
        outcome = self._attempt("GET", route, {"wait": wait})
        deadline = time.monotonic() + _OUTAGE_SECONDS
        for failures in count():
            away = isinstance(outcome, httpx.TransportError) or outcome.status_code in (429, *_GATEWAY)
            if not away or time.monotonic() >= deadline:
                break
            time.sleep(_pause(outcome, failures))
            # It may be the waiting that a proxy will not stand.
            outcome = self._attempt("GET", route, {})
        return _checked(outcome)

    def discard(self, route: str) -> None:
        """Failing to tidy up must not hide the answer, or the error that led here, nor keep either waiting long."""
        attempt = partial(self._attempt, "DELETE", route, {})
        with suppress(httpx.HTTPError):
            _retried(attempt, self._passing, min(self._retries, 2), longest=1)

    def _attempt(
        self,
        verb: str,
        route: str,
        query: dict[str, Any],
        content: bytes | Path | None = None,
        headers: dict[str, str] | None = None,
    ) -> _Outcome:
        params = {name: value for name, value in query.items() if value is not None}
        with ExitStack() as files:
            body = files.enter_context(content.open("rb")) if isinstance(content, Path) else content
            try:
                reply = self._http.request(verb, route, content=body, headers=headers, params=params)
            except httpx.TransportError as error:
                return error
        self._answered = True
        return reply

    def _not_begun(self, outcome: _Outcome) -> bool:
        if isinstance(outcome, httpx.Response):
            return outcome.status_code == 429
        # An address that has never answered is more likely wrong than restarting.
        return self._answered and isinstance(outcome, _UNSENT)

    def _passing(self, outcome: _Outcome) -> bool:
        from_proxy = isinstance(outcome, httpx.Response) and outcome.status_code in _GATEWAY and not _refusal(outcome)
        return from_proxy or isinstance(outcome, _DROPPED) or self._not_begun(outcome)


def _retried(
    attempt: Callable[[], _Outcome], again: Callable[[_Outcome], bool], retries: int, longest: float = _LONGEST_PAUSE
) -> _Outcome:
    for failures in range(retries):
        if not again(outcome := attempt()):
            return outcome
        time.sleep(_pause(outcome, failures, longest))
    return attempt()


def _pause(outcome: _Outcome, failures: int, longest: float = _LONGEST_PAUSE) -> float:
    asked = _retry_after(outcome.headers.get("Retry-After", "")) if isinstance(outcome, httpx.Response) else None
    seconds = _SHORTEST_PAUSE * 2 ** min(failures, 4) if asked is None else asked
    return float(min(max(_SHORTEST_PAUSE, seconds), longest))


def _retry_after(text: str) -> float | None:
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return None


def _refusal(reply: httpx.Response) -> Refusal | None:
    """Batten's own. A proxy may send problem JSON too."""
    if reply.headers.get("Content-Type", "").startswith("application/problem+json"):
        with suppress(ValueError, KeyError, TypeError):
            return Refusal(reply.status_code, reply.json()["code"], reply.json()["detail"])
    return None


def _checked(outcome: _Outcome, way_out: str = "Is Batten running behind it?") -> httpx.Response:
    if isinstance(outcome, httpx.TransportError):
        raise outcome
    if outcome.is_success:
        return outcome
    status = outcome.status_code
    advice = f"That comes from a proxy. {way_out}" if status in _GATEWAY else "Is that Batten's address?"
    raise _refusal(outcome) or Refusal(status, "refused", f"{outcome.url} answered {status}. {advice}")
