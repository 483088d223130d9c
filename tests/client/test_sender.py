"""The client against a server that follows a script, as Batten behind a failing proxy would."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from time import monotonic
from types import SimpleNamespace

import httpx
import pytest

from batten.client import Client, Refusal

DROP, CUT = "drop", "cut"
PROBLEM = {"Content-Type": "application/problem+json"}
FAULTS = [(502, "<html>"), (503, {"title": "No upstream"}, PROBLEM), (504, ""), DROP, CUT]
RUNNING = {"id": "7", "status": "running", "progress": 0.5}
STARTED, ENDED, FINE = (202, RUNNING), (200, {"status": "succeeded", "result": {"df": 3}}), (200, {"df": 3})
ROWS = {"y": [1, 2]}


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(f"{self.command} {self.path.removeprefix('/api/v1/')}")
        if (step := self.server.script.pop(0) if self.server.script else FINE) == DROP:
            return
        status, body, headers, *_ = (*(FINE if step == CUT else step), {})
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in (headers | {"Content-Length": len(content) + (step == CUT)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer


@pytest.fixture
def far(monkeypatch):
    """The server, with its `script`, the requests that it has `seen`, its `client`, and that one's `pauses`."""
    with HTTPServer(("127.0.0.1", 0), Scripted) as far, Client(f"http://127.0.0.1:{far.server_port}") as client:
        far.script, far.seen, far.pauses, far.client = [], [], [], client
        clock = SimpleNamespace(sleep=far.pauses.append, monotonic=lambda: monotonic() + sum(far.pauses))
        monkeypatch.setattr("batten.client.sender.time", clock)
        Thread(target=far.serve_forever, args=[0.01]).start()
        yield far
        far.shutdown()


def test_a_job_is_followed_through_an_outage_and_then_forgotten(far):
    far.script += [STARTED, *FAULTS, (429, ""), *FAULTS, (200, RUNNING), ENDED, (502, "")]
    assert far.client.fit("path", ROWS, y="y", save_as="m") == {"df": 3}
    waiting = "GET jobs/7?wait=10"
    assert far.seen == ["POST fits/path", waiting, *["GET jobs/7"] * 11, waiting, *["DELETE jobs/7"] * 2]


def test_a_job_that_is_lost_from_sight_is_named_and_left_running(far):
    far.script += [STARTED, *[(502, "")] * 100]
    with pytest.raises(Refusal, match="GET /api/v1/jobs/7"):
        far.client.fit("path", ROWS, y="y")
    assert "DELETE jobs/7" not in far.seen and 280 < sum(far.pauses) <= 308


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_only_what_is_safe_to_repeat_is_repeated(far, fault):
    client = far.client
    for call in lambda: client.fit("path", ROWS, y="y"), lambda: client.predict("m", ROWS), lambda: client.model("m"):
        far.script.append(fault)
        assert call() == {"df": 3}
    far.seen.clear()
    for call in (
        lambda: client.fit("path", ROWS, y="y", save_as="m"),
        lambda: client.upload(ROWS),
        lambda: client.import_model(b"{}"),
        lambda: client.delete_model("m"),
    ):
        far.script.append(fault)
        with pytest.raises((Refusal, httpx.TransportError), match="may have done this"):
            call()
    assert far.seen == ["POST fits/path", "POST datasets", "POST models", "DELETE models/m"]


def test_retries_end_and_battens_own_refusal_gets_none(far):
    far.script += [(503, {"code": "cluster-unavailable", "detail": "Gone."}, PROBLEM), *[(502, "")] * 6]
    for words in "Gone", "from a proxy":
        with pytest.raises(Refusal, match=words):
            far.client.fit("path", ROWS, y="y")
    assert far.pauses == [0.5, 1, 2, 4, 8]


def test_a_refused_connection_is_tried_again_only_where_something_has_answered(far):
    far.client.model("m")
    far.shutdown()
    far.server_close()
    with Client(f"http://127.0.0.1:{far.server_port}") as stranger:
        for client, pauses in (stranger, 0), (far.client, 5):
            with pytest.raises(httpx.ConnectError):
                client.upload(ROWS)
            assert len(far.pauses) == pauses


def test_any_retry_after_gives_a_sane_pause(far):
    wanted = {"3": 3, "1.5": 1.5, "9" * 400: 60, "inf": 60, "Fri, 31 Dec 9999 23:59:59 GMT": 60}
    wanted |= dict.fromkeys(["0", "-1", "nan", "", "soon", "1, 2", "Sun Nov  6 08:49:37 1994"], 0.5)
    wanted |= dict.fromkeys([f"Fri, 31 Dec {'9' * 30} 23:59:59 GMT", "Fri, 32 Dec 2020 23:59:59 GMT"], 0.5)
    for text in [*wanted, format_datetime(datetime.now(UTC) + timedelta(seconds=45), usegmt=True)]:
        far.script.append((429, "", {"Retry-After": text}))
        far.client.delete_model("m")
    assert far.pauses[:-1] == list(wanted.values()) and 10 < far.pauses[-1] <= 45


def test_exact_and_all_readings_are_sent_only_when_asked_for(far):
    for asked in False, True:
        far.client.export_model("m", exact=asked)
        far.client.delete_dataset("d", all_readings=asked)
    export, delete = "GET models/m/export?format=json", "DELETE datasets/d"
    assert far.seen == [export, delete, f"{export}&exact=true", f"{delete}?readings=all"]
