import re
import subprocess
import sys
import threading
from datetime import date, timedelta

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support import DATA, ROOT, codes, problem

from batten import limits
from batten.data.files.reader import FileReader
from batten.server.web import app as app_module
from batten.server.web.app import create_app
from batten.settings import Settings

CSV = "x,y,g\n1,2.5,a\n2,,b\n3,4,a\n"


def stored(folder):
    return sorted(path.name for path in (folder / "datasets").iterdir())


def test_a_dataset_is_described_listed_paged_and_deleted(fresh, tmp_path):
    first = fresh.upload(CSV, name="first.csv")
    second = fresh.client.post("/api/v1/datasets", files={"file": ("second.csv", CSV)}).json()
    assert (first["name"], second["name"], first["rows"], first["warnings"]) == ("first.csv", "second.csv", 3, [])
    assert (
        first["columns"][1] | {"name": "y", "type": "number", "missing": 1, "min": 2.5, "max": 4, "mean": 3.25}
        == first["columns"][1]
    )
    assert fresh.get(f"datasets/{first['id']}") == first
    page = fresh.get("datasets", offset=1, limit=1)
    assert ([entry["id"] for entry in page["datasets"]], page["total"]) == ([first["id"]], 2)
    assert fresh.get(f"datasets/{first['id']}/rows", offset=1)["columns"] == {
        "x": [2, 3],
        "y": [None, 4],
        "g": ["b", "a"],
    }
    for dataset in first, second:
        assert fresh.client.delete(f"/api/v1/datasets/{dataset['id']}").status_code == 204
    assert stored(tmp_path) == []
    assert first["id"] in fresh.refusal("fits/path", 404, data=first["id"], y="y")


def test_limits_are_refused(fresh, monkeypatch):
    monkeypatch.setattr(FileReader, "run", lambda _, call: call())
    for name in "ROWS", "COLUMNS":
        with monkeypatch.context() as patch:
            patch.setattr(limits, name, 2)
            assert f"3 {name.lower()} is past the limit of 2" in problem(fresh.send_file(CSV), 413)
    data = {"x": list(range(2000)), "y": [0, 1] * 1000}
    assert "levels" in fresh.refusal("fits/path", 413, data=data, y="y", x=[{"column": "x", "kind": "category"}])
    assert "at most 1000" in fresh.refusal("fits/path", data=data, y="y", lambdas=[1] * 1001)
    assert "500" in fresh.refusal("basis", data=data, x={"column": "x", "kind": "natural", "df": 501})


def test_health_waits_for_the_kernels_while_pages_are_served(tmp_path, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(app_module, "prepare_kernels", lambda _: compiled.wait())
    app = create_app(Settings(data_dir=tmp_path))
    with TestClient(app, "http://localhost") as client:
        assert "compiling" in problem(client.get("/healthz"), 503)
        assert client.get("/docs").status_code == 200
        compiled.set()
        assert app.state.context.ready.wait(60) and client.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("content", "kind", "words"),
    [
        ('{"data": ', "application/json", "not valid JSON"),
        ('{"data": "x"}', "application/x-www-form-urlencoded", "Content-Type"),
        ("[1]", "application/json", "JSON object"),
        ('{"data": "x", "x": "a"}', "application/json", "'y' is required"),
        ('{"data": "x", "x": "a", "y": "b", "df": NaN}', "application/json", "'df' should be a finite number"),
        ('{"data": {"a": 1}, "x": "a", "y": "b"}', "application/json", "'data.a' should be a valid list"),
        ('{"data": {"a": ["\\ud800"]}, "x": "a", "y": "b"}', "application/json", "Unicode"),
        ('{"data": {"a": [1]}, "x": "a", "y": "\\ud800"}', "application/json", "Unicode"),
        ('{"data": "\\ud800", "x": "a", "y": "b"}', "application/json", "Unicode"),
        ('{"data": {"\\ud800": [1]}, "x": "a", "y": "b"}', "application/json", "Unicode"),
    ],
)
def test_malformed_requests(api, content, kind, words):
    assert words in problem(
        api.client.post("/api/v1/fits/smoothing-spline", content=content, headers={"Content-Type": kind})
    )


@pytest.mark.parametrize("page", ["/", "/curve", "/learn/noise", "/docs", "/nowhere"])
def test_a_page_may_load_nothing_from_another_origin(api, page):
    sources = {
        one for rule in api.client.get(page).headers["content-security-policy"].split(";") for one in rule.split()
    }
    assert "default-src" in sources
    assert {one for one in sources if "'" not in one and "-" not in one} == {"data:", "blob:"}


def test_unknown_routes_and_parameters(api):
    assert "/docs" in problem(api.client.get("/api/v1/nothing"), 404)
    assert "GET" in problem(api.client.get("/api/v1/fits/path"), 405)
    assert "Did you mean 'limit'" in problem(api.client.get("/api/v1/datasets?limt=1"))


def test_every_route_has_a_description_and_an_example_that_works(api):
    operations = [
        (path, verb, one)
        for path, verbs in api.client.get("/openapi.json").json()["paths"].items()
        for verb, one in verbs.items()
    ]
    assert len(operations) >= 15
    for path, verb, operation in operations:
        assert operation["summary"] and operation["description"], path
        # These need something that an earlier call made.
        if re.search("models|jobs", path):
            continue
        for parameter in operation.get("parameters", []):
            if parameter["required"]:
                path = path.replace(f"{{{parameter['name']}}}", next(iter(parameter["examples"].values()))["value"])
        body = {}
        for kind, media in list(operation.get("requestBody", {}).get("content", {}).items())[:1]:
            body = (
                {"json": next(iter(media["examples"].values()))["value"]}
                if "json" in kind
                else {"content": media["example"]}
            )
        reply = api.client.request(verb, path, **body)
        assert reply.is_success and str(reply.status_code) in operation["responses"], (path, reply.text)
        assert not path.endswith("grouped") or all("fit" in group for group in reply.json()["groups"])


def test_each_example_has_a_first_fit(api):
    examples = api.get("examples")["examples"]
    assert len(examples) >= 5
    for example in examples:
        method, request = example["suggestion"].values()
        result = api.post(f"fits/{method}{'/grouped' if 'by' in request else ''}", **request)
        assert example["credit"] and result["rows"]["used"] >= 100
        # The noise of the two time series is correlated, and the other examples are clean.
        if request.get("x") in ("year", "date"):
            assert result["noise"]["correlation"]["along"] == request["x"]
        assert codes(result) == []


@pytest.mark.parametrize(
    ("file", "method", "want"),
    [
        ("mcycle", "smoothing-spline", {"x": "times", "y": "accel"}),
        ("discoveries", "smoothing-spline", {"x": "year", "y": "count"}),
        ("hitters", "path", {"y": "Salary"}),
    ],
)
def test_the_suggested_first_fit(api, file, method, want):
    suggestion = api.get(f"datasets/{api.upload(DATA / f'{file}.csv')['id']}/suggestion")
    assert suggestion["method"] == method and suggestion["request"] | want == suggestion["request"]
    assert api.post(f"fits/{method}", **suggestion["request"])["rows"]["used"] >= 100


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        (None, lambda rng, mean: mean + rng.normal(size=400)),
        (None, lambda rng, mean: (40 + mean + 5 * rng.normal(size=400)).round()),
        ("poisson", lambda rng, mean: rng.poisson(mean)),
        ("negative-binomial", lambda rng, mean: rng.poisson(rng.gamma(1, mean))),
        ("gamma", lambda rng, mean: rng.gamma(1, 100 * mean)),
        ("tweedie", lambda rng, mean: rng.gamma(rng.poisson(1, 400), 100 * mean)),
        ("multinomial", lambda rng, _: rng.choice(["class_0", "class_1", "class_2"], 400)),
        ("ordinal", lambda rng, _: rng.choice(["mild", "moderate", "severe"], 400)),
    ],
)
def test_the_suggested_family_suits_the_response_and_says_why(api, family, draw):
    x = (rng := np.random.default_rng(0)).uniform(size=400)
    rows = "".join(f"{a},{b}\n" for a, b in zip(x, draw(rng, np.exp(2 * x)), strict=True))
    suggestion = api.get(f"datasets/{api.upload(f'x,outcome{chr(10)}{rows}')['id']}/suggestion")
    assert suggestion["request"].get("family") == family and suggestion["reason"].startswith("outcome ")
    assert api.post(f"fits/{suggestion['method']}", **suggestion["request"])["rows"]["used"] == 400


def test_a_suggestion_keeps_to_what_is_settled(api):
    rows = "".join(
        f"{i},{i % 7},{i * 37 % 101},{'yes' if i * 37 % 101 + i % 9 > 50 else 'no'},{i % 7 + i / 900}\n"
        for i in range(90)
    )
    route = f"datasets/{api.upload(f'id,a,b,sick,size{chr(10)}{rows}')['id']}/suggestion"
    asked = [{"family": "binomial"}, {"y": "b", "method": "path"}, {"y": "a", "method": "smoothing-spline"}]
    found = [api.get(route, **wish)["request"] for wish in asked]
    assert [(one["y"], one["x"]) for one in found] == [("sick", "b"), ("b", ["a", "sick", "size"]), ("a", "size")]
    assert "two values" in problem(api.client.get("/api/v1/datasets/example-nile/suggestion?family=binomial"))
    assert "'nope'" in problem(api.client.get(f"/api/v1/{route}?y=nope"))


def test_a_date_is_the_suggested_axis_only_if_the_response_changes_with_it(api):
    for trend, want in (0, "lead"), (0.02, "visit"):
        rows = [f"{date(2024, 1, 1) + timedelta(i)},{i * 37 % 11},{i * 37 % 11 + trend * i}" for i in range(400)]
        dataset = api.upload("\n".join(["visit,lead,y", *rows]))
        assert api.get(f"datasets/{dataset['id']}/suggestion")["request"]["x"] == want


def test_a_taken_port_is_a_clear_message(server, tmp_path):
    command = [sys.executable, "-m", "batten", "serve", "--port", server.rsplit(":")[-1], "--data-dir", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "Choose another --port" in done.stderr and "Traceback" not in done.stderr


def test_settings_limits_and_codes_are_documented(api):
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [name for name in Settings.model_fields if f"BATTEN_{name.upper()}" not in text] == []
    sizes = {
        name: value for name, value in vars(limits).items() if re.fullmatch("[A-Z_]+", name) and type(value) is int
    }
    assert [name for name, value in sizes.items() if f"{value:,}" not in text] == []
    notice = api.client.get("/openapi.json").json()["components"]["schemas"]["Notice"]
    assert [code for code in notice["properties"]["code"]["enum"] if f"`{code}`" not in text] == []
