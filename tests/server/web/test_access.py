"""Hosts, origins, tokens, the log, and life behind a proxy."""

import json
import logging
import re
import shutil
import socket
import subprocess

import httpx
import pytest
from pydantic import ValidationError
from support import ROOT, Api, application, eventually, problem, served

from batten.client import Client
from batten.logs import JsonLines
from batten.server.web import access, fits
from batten.settings import Settings

LINE = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}


def test_only_known_names_and_origins_are_answered(tmp_path):
    with application(tmp_path, allowed_hosts="stats.test", cors_origins="https://app.test") as api:

        def status(path="/api/v1/datasets", **headers):
            return api.client.get(path, headers={name.replace("_", "-"): v for name, v in headers.items()}).status_code

        assert [status(Host=host) for host in ("127.0.0.1:1", "[::1]:80", "Stats.test", "10.0.0.2")] == [200] * 4
        assert [status(Host=host) for host in ("rebound.test", "localhost.rebound.test", "127.0.0.1.test")] == [403] * 3
        origins = "http://localhost", "https://app.test", "http://localhost:3000", "https://other.test", "null"
        assert [status(Origin=origin) for origin in origins] == [200, 200, 403, 403, 403]
        link = {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Mode": "navigate"}
        assert [status("/", **link), status(**link), status(Sec_Fetch_Site="same-site")] == [200, 403, 403]
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type, prefer"}
        granted = [
            api.client.options("/api/v1/fits/path", headers=asking | {"Origin": origin}).headers.get(
                "access-control-allow-origin"
            )
            for origin in ("https://app.test", "https://other.test")
        ]
        assert granted == ["https://app.test", None]


def test_cors_is_off_by_default(api):
    reply = api.client.post("/api/v1/datasets", content="a\n1\n", headers={"Origin": "https://app.test"})
    assert "BATTEN_CORS_ORIGINS" in problem(reply, 403) and "access-control-allow-origin" not in reply.headers


def test_tokens_guard_every_route(tmp_path, monkeypatch):
    with application(tmp_path, token="all", predict_token="little") as api:
        client = api.client
        client.headers["Authorization"] = "Bearer all"
        api.fit("regression-spline", LINE, x="x", y="y", save_as="line")
        paths = client.get("/openapi.json").json()["paths"]
        for header, usual, predicting in ("", 401, 401), ("Bearer al", 401, 401), ("Bearer little", 403, 200):
            client.headers["Authorization"] = header
            for path, verb in ((path, verb) for path, verbs in paths.items() for verb in verbs if path != "/healthz"):
                reply = client.request(verb, path.replace("{id}", "line"), json={"data": {"x": [1]}})
                assert reply.status_code == (predicting if path.endswith("predict") else usual), path
        assert "may not read" in api.refusal("models/line/predict", 403, data="example-nile")
        del client.headers["Authorization"]
        assert client.get("/healthz").status_code in (200, 503)

        page = client.get("/curve?data=x", headers={"Accept": "text/html"})
        assert page.url.path == "/sign-in" and page.url.params["next"] == "/curve?data=x"
        assert client.post("/sign-in", data={"token": "little"}).status_code == 403 and not client.cookies
        for wanted, reached in ("/curve?data=x", "/curve?data=x"), ("//other.test", "/"), ("/\\other.test", "/"):
            reply = client.post("/sign-in", data={"token": "all", "next": wanted}, follow_redirects=False)
            assert reply.headers["location"] == reached and "HttpOnly" in reply.headers["set-cookie"]
        assert api.get("models")["total"] == 1
        forged = f"{access.COOKIE}=9{client.cookies[access.COOKIE]}"
        assert client.get("/api/v1/models", headers={"Cookie": forged}).status_code == 401
        client.post("/sign-out")
        assert client.get("/api/v1/models").status_code == 401


def test_unsafe_settings_are_refused():
    for wrong, words in (
        ({"host": "0.0.0.0"}, "--allow-no-token"),
        ({"predict_token": "a"}, "BATTEN_TOKEN"),
        ({"cors_origins": "*"}, "wildcard"),
    ):
        with pytest.raises(ValidationError, match=words):
            Settings(**wrong)
    assert Settings(host="0.0.0.0", token="a").host == Settings(host="0.0.0.0", allow_no_token=True).host


def test_the_log_and_the_metrics_hold_no_user_data(fresh, caplog, monkeypatch):
    def fail(*_):
        raise KeyError("SECRET")

    caplog.set_level(logging.DEBUG, "batten")
    caplog.handler.setFormatter(JsonLines())
    dataset = fresh.upload("SECRET,y\n1,2\n2,3\n3,5\n", name="SECRET.csv")["id"]
    fresh.fit("regression-spline", dataset, x="SECRET", y="y", save_as="SECRET")
    fresh.client.get("/SECRET?SECRET")
    fresh.client.get("/api/v1/models/SECRET", headers={"X-Request-ID": "mine-1"})
    monkeypatch.setattr(fits, "run_fit", fail)
    reply = fresh.send("fits/path", data=dataset, y="y")
    request_id, metrics = reply.headers["x-request-id"], fresh.client.get("/metrics").text
    assert request_id in problem(reply, 500)
    assert "SECRET" not in caplog.text + metrics
    lines = {(line["request_id"], line["message"]): line for line in map(json.loads, caplog.text.splitlines())}
    assert (
        lines["mine-1", "request"]["route"] == "/api/v1/models/{id}"
        and lines[request_id, "fault"]["error"] == "KeyError"
    )
    assert 'batten_requests_total{method="POST",route="/api/v1/fits/path",status="500"} 1.0' in metrics


NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@pytest.mark.skipif(NGINX is None, reason="nginx is not installed.")
def test_behind_nginx_as_the_docs_set_it_up(tmp_path, monkeypatch):
    monkeypatch.setenv("BATTEN_TOKEN", "all")
    (tmp_path / "data").mkdir()
    with served(tmp_path / "data", "--root-path", "/batten") as (url, _):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/running.md").read_text(encoding="utf-8"), re.S)[1]
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        site = f"server {{ listen 127.0.0.1:{port}; {block.replace('http://127.0.0.1:8000', url)} }}"
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {site} }}"
        )
        outside = f"http://127.0.0.1:{port}"
        with (
            subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx,
            httpx.Client(base_url=f"{outside}/batten", trust_env=False, follow_redirects=True) as browser,
        ):
            try:
                eventually(lambda: browser.get("/healthz").status_code == 200)
                wanted = browser.get("/models", headers={"Accept": "text/html"}).url.params["next"]
                page = browser.post("/sign-in", data={"token": "all", "next": wanted}, headers={"Origin": outside})
                assert page.url.path == "/batten/models"
                links = re.findall(r'(?:src|href)="(/[^"]*)"', page.text)
                assert (
                    len(links) > 5 and [link for link in links if browser.get(outside + link).status_code != 200] == []
                )
                assert browser.get("/openapi.json").json()["servers"] == [{"url": "/batten"}]
                body = {
                    "data": Api(browser).upload("x,y\n" + "1,3\n2,5\n" * 200_000)["id"],
                    "x": "x",
                    "y": "y",
                    "save_as": "a b",
                }
                job = browser.post("/api/v1/fits/regression-spline", json=body, headers={"Prefer": "respond-async"})
                assert (
                    browser.get(outside + job.headers["location"], params={"wait": 30}, timeout=60).json()["status"]
                    == "succeeded"
                )
                with Client(f"{outside}/batten") as client:
                    assert client.predict("a b", {"x": [1.5]})["predictions"]["mean"] == pytest.approx([4])
                # A proxy may also strip the prefix.
                assert httpx.get(f"{url}/static/icon.svg", trust_env=False).status_code == 200
            finally:
                nginx.terminate()


def test_a_browser_at_a_wrong_address_gets_a_page_and_a_program_a_problem(api):
    browsing = {"Accept": "text/html"}
    page = api.client.get("/curv", headers=browsing)
    assert page.status_code == 404 and "<h1>No such page</h1>" in page.text
    for path, headers in ("/curv", {}), ("/api/v1/curv", browsing):
        problem(api.client.get(path, headers=headers), 404)
