"""Signing in and out, guessing the token, and what a browser may keep."""

import re
import time
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from support import application, problem

COOKIE = "batten-session"


def sign_in(api, token="all"):
    """The cookie of a browser that had none."""
    api.client.post("/sign-in", data={"token": token})
    cookie = api.client.cookies[COOKIE]
    api.client.cookies.clear()
    return {"Cookie": f"{COOKIE}={cookie}"}


def statuses(api, *sessions):
    return [api.client.get("/api/v1/datasets", headers=session).status_code for session in sessions]


def test_a_session_outlives_a_restart_but_not_signing_out_or_its_token(tmp_path):
    with application(tmp_path, token="all") as api:
        ended, replaced, kept = (sign_in(api) for _ in range(3))
        api.client.post("/sign-out", headers=ended)
        api.client.post("/sign-in", data={"token": "all"}, headers=replaced)
        assert statuses(api, ended, replaced, kept) == [401, 401, 200]
        assert api.client.get("/sign-in?next=/models", headers=kept).url.path == "/models"
    secret = kept["Cookie"].partition("=")[2].encode()
    assert not any(secret in path.read_bytes() for path in tmp_path.glob("batten.*"))
    for token, status in ("all", 200), ("other", 401), ("all", 401):
        with application(tmp_path, token=token) as api:
            assert statuses(api, ended, replaced, kept) == [401, 401, status]


def test_sessions_are_bounded_in_time_and_number(tmp_path, monkeypatch):
    monkeypatch.setattr("batten.server.store.sessions._MOST", 2)
    with application(tmp_path, token="all") as api:
        held = [sign_in(api) for _ in range(3)]
        for days, status in (6.99, 200), (7.01, 401):
            later = time.time() + days * 86_400
            monkeypatch.setattr("batten.server.store.sessions.time", lambda later=later: later)
            assert statuses(api, *held) == [401, status, status]


def test_a_damaged_file_of_sessions_only_signs_people_out(tmp_path):
    (tmp_path / "batten.sessions").write_bytes(b"\xff{")
    with application(tmp_path, token="all") as api:
        assert statuses(api, sign_in(api)) == [200]


def test_only_assets_may_be_kept(api):
    def keeping(*paths):
        return {api.client.get(path).headers["cache-control"] for path in paths}

    rows, unknown = "/api/v1/datasets/example-nile/rows", "/api/v1/models/static/x"
    assert keeping(rows, unknown, "/", "/table?data=example-nile", "/metrics") == {"no-store"}
    assert keeping("/static/icon.svg", "/vendor/swagger/swagger-ui.css") == {"no-cache"}
    sheet = re.search(r'href="([^"]+base\.css)"', api.client.get("/").text)[1]
    assert keeping(sheet) == {"max-age=31536000, immutable"}
    assert keeping(f"{sheet}.lost", "/static/stamped/older/css/base.css") == {"no-cache"}


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr("batten.server.web.throttle.monotonic", lambda: clock.now)
    return clock


def bearing(api, token, address="192.0.2.1"):
    """The address is only a label on a call within this process."""
    caller = TestClient(api.client.app, "http://localhost", client=(address, 1))
    return caller.get("/api/v1/datasets", headers={"Authorization": f"Bearer {token}"})


def test_guesses_are_slowed_at_both_doors_and_sessions_go_on(tmp_path, clock):
    with application(tmp_path, token="all", predict_token="little") as api:
        session = sign_in(api)
        for i in range(5):
            assert api.client.post("/sign-in", data={"token": f"a{i}"}).status_code == 403
            assert bearing(api, f"b{i}", "testclient").status_code == 401
            # Knowing the lesser token buys no guesses.
            assert bearing(api, "little", "testclient").status_code == (403 if i < 4 else 429)
        for token in "wrong", "all":
            reply, page = bearing(api, token, "testclient"), api.client.post("/sign-in", data={"token": token})
            assert "Try again in 10 s" in problem(reply, 429) and reply.headers["retry-after"] == "10"
            assert page.status_code == 429 and "Try again in 10 s" in page.text and not api.client.cookies
        assert statuses(api, session) == [200] and bearing(api, "all").status_code == 200
        clock.now += 10
        assert [bearing(api, token, "testclient").status_code for token in ("all", "c", "d")] == [200, 401, 429]


def test_many_addresses_gain_little_and_shut_out_no_known_caller(tmp_path, clock):
    with application(tmp_path, token="all") as api:
        assert bearing(api, "all").status_code == 200
        assert [bearing(api, f"a{i}", f"2001:db8::{i}").status_code for i in range(11)] == [401] * 10 + [429]
        assert [bearing(api, f"b{i}", f"::ffff:198.51.100.{i}").status_code for i in range(91)] == [401] * 90 + [429]
        assert bearing(api, "all").status_code == 200


def test_a_shared_address_is_not_shut_by_a_stale_program_nor_ever_to_a_long_token(tmp_path, clock):
    with application(tmp_path, token=(long := "0123456789abcdef" * 2), predict_token="little") as api:
        assert [bearing(api, "stale").status_code for _ in range(20)] == [401] * 20
        assert bearing(api, "little").status_code == 403
        assert [bearing(api, f"a{i}").status_code for i in range(10)] == [401] * 9 + [429]
        assert [bearing(api, token).status_code for token in ("little", long)] == [429, 200]
