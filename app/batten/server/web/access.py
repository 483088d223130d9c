"""Who may call: hosts, origins and tokens."""

import hmac
import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection

from batten.errors import AccessError, TokenError, quoted
from batten.server.store.sessions import Sessions
from batten.server.web.throttle import Throttle
from batten.settings import Settings

COOKIE = "batten-session"

_OPEN = re.compile(r"/(healthz|sign-in|sign-out|static/.*)")
_PREDICT = re.compile(r"/api/v1/models/[^/]+/predict")
_LONG_TOKEN = 32


def _is_address(name: str) -> bool:
    try:
        return bool(ip_address(name.strip("[]")))
    except ValueError:
        return False


def _same(given: str, secret: str | None) -> bool:
    return secret is not None and hmac.compare_digest(given.strip().encode(errors="replace"), secret.encode())


class Access:
    def __init__(self, settings: Settings) -> None:
        self._token = settings.token.get_secret_value() if settings.token else None
        self._predict_token = settings.predict_token.get_secret_value() if settings.predict_token else None
        self.sessions, self._throttle = Sessions(settings.data_dir, self._token), Throttle()
        self._hosts = {"localhost", "127.0.0.1", settings.host.lower(), *settings.allowed_hosts}
        self._origins = set(settings.cors_origins)
        self._any_host = bool(self._token and not settings.on_loopback and not settings.allowed_hosts)

    def check_host(self, headers: Headers) -> None:
        """A site can point its own name at this machine, and so share its origin. It cannot move an address."""
        name = re.sub(r":\d*$", "", headers.get("host", "localhost")).lower().rstrip(".")
        if not (self._any_host or name in self._hosts or _is_address(name)):
            raise AccessError(f"Batten does not answer to the name {quoted(name)}. Add it to BATTEN_ALLOWED_HOSTS.")

    def check_origin(self, headers: Headers, method: str, path: str) -> None:
        """Browsers say which page a request comes from. Other callers send neither header."""
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site in ("same-origin", "none") or origin in self._origins:
            return
        if site is None and (origin is None or origin.partition("://")[2].lower() == headers.get("host", "").lower()):
            return
        # Another site may link to a page.
        followed = origin is None and method == "GET" and headers.get("sec-fetch-mode") == "navigate"
        if not followed or path.startswith("/api/"):
            raise AccessError(
                f"A page at {quoted(origin or 'another site')} may not call Batten. Add it to BATTEN_CORS_ORIGINS."
            )

    def check_token(self, caller: HTTPConnection, method: str, path: str) -> bool:
        """Returns whether the caller may only predict."""
        if self._token is None or _OPEN.fullmatch(path):
            return False
        scheme, _, given = caller.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            if not self.signed_in(caller):
                raise TokenError("This Batten has a token. Send the header 'Authorization: Bearer TOKEN', or sign in.")
            return False
        if not self._among(caller, given, self._token, self._predict_token):
            raise TokenError("The token is wrong.")
        predict_only = _same(given, self._predict_token)
        if predict_only and (method != "POST" or not _PREDICT.fullmatch(path)):
            raise AccessError("This token may only predict: POST /api/v1/models/{id}/predict.")
        return predict_only

    def signed_in(self, caller: HTTPConnection) -> bool:
        return self.sessions.has(caller.cookies.get(COOKIE, ""))

    def may_sign_in(self, caller: HTTPConnection, given: str) -> bool:
        return self._among(caller, given, self._token)

    def _among(self, caller: HTTPConnection, given: str, *tokens: str | None) -> bool:
        right = any(_same(given, token) for token in tokens)
        # A long token is past guessing at any speed, so a guesser need not shut out those who have it.
        if not (right and len(given.strip()) >= _LONG_TOKEN):
            self._throttle.attempt(caller.client.host if caller.client else "", given, right)
        return right
