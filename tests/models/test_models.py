import json
import random
from importlib.metadata import version

import pytest
from support import assert_alike, codes, problem
from support.saved_cases import AT, CASES, TABLE, expected, save

from batten.methods import METHODS

LINE = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}


def exported(api, key):
    return api.client.get(f"/api/v1/models/{key}/export?exact=true").raise_for_status().content


def send_model(api, content, **query):
    return api.client.post("/api/v1/models", content=content, params=query)


def send_rows(api, key, text, **query):
    return api.client.post(f"/api/v1/models/{key}/predict", content=text, params=query)


def test_every_method_has_a_case():
    assert {method for method, _ in CASES.values()} >= {method.name for method in METHODS}


@pytest.mark.parametrize("name", CASES)
def test_a_model_predicts_as_its_fit_did_here_and_elsewhere(api, fresh, name):
    fit = save(api, name)
    answer = api.post(f"models/{fit['model']['id']}/predict", data=AT)
    assert_alike(answer["predictions"], expected(fit))
    assert sum(value is not None for value in answer["predictions"]["mean"]) >= 3
    if "groups" in fit:
        assert {"unseen-level", "extrapolation"} <= set(codes(answer))
    else:
        assert sorted(answer["warnings"], key=str) == sorted(fit["warnings"], key=str)
    assert send_model(fresh, exported(api, name), name="copy").status_code == 201
    again = fresh.post("models/copy/predict", data=AT)
    assert (again["predictions"], again["warnings"]) == (answer["predictions"], answer["warnings"])


def test_versions_are_kept_and_their_numbers_never_used_again(fresh, tmp_path):
    def saved(slope):
        data = {"x": LINE["x"], "y": [slope * x for x in LINE["x"]]}
        return fresh.fit("regression-spline", data, x="x", y="y", save_as="dose é")["model"]

    def at_two(key):
        return pytest.approx(fresh.post(f"models/{key}", data=[{"x": 2}])["predictions"]["mean"][0])

    first, second = saved(1), saved(2)
    assert (first["version"], second["version"]) == (1, 2)
    assert [at_two(key) for key in ("dose é/predict", "dose é/predict?version=1", f"{first['id']}/predict")] == [
        4,
        2,
        2,
    ]
    assert [(one["version"], one["versions"]) for one in fresh.get("models", latest=True)["models"]] == [(2, 2)]
    assert "which 'version'" in problem(fresh.client.delete("/api/v1/models/dose é"))
    assert fresh.client.delete("/api/v1/models/dose é?version=2").status_code == 204
    assert at_two("dose é/predict") == 2
    assert saved(3)["version"] == 3
    assert at_two("dose é/predict") == 6
    assert "no version 2" in fresh.refusal("models/dose é/predict?version=2", 404, data=[])
    assert "Did you mean 'dose é'" in fresh.refusal("models/dose e/predict", 404, data=[])
    assert len(list((tmp_path / "models").iterdir())) == fresh.get("models", name="dose é")["total"] == 2


def test_a_model_outlives_its_dataset_and_says_where_it_came_from(fresh):
    dataset = fresh.upload("x;y\n1;3\n2;5\n3;7\n4;9\n", name="line.csv")
    for name, data in ("file", dataset["id"]), ("inline", LINE), ("other", LINE | {"y": [3, 5, 7, 9.5]}):
        fresh.fit("smoothing-spline", data, x="x", y="y", df=2, save_as=name)
    fresh.client.delete(f"/api/v1/datasets/{dataset['id']}")
    assert fresh.post("models/file/predict", data={"x": [2.5]})["predictions"]["mean"] == pytest.approx([6])
    file, inline, other = (fresh.get(f"models/{name}") for name in ("file", "inline", "other"))
    assert (file["request"], file["batten_version"]) == ({"x": "x", "y": "y", "df": 2}, version("batten"))
    assert (file["data"]["id"], file["data"]["name"], inline["data"]["id"]) == (dataset["id"], "line.csv", None)
    assert file["data"]["hash"] == inline["data"]["hash"] != other["data"]["hash"]
    assert file["inputs"] == [{"name": "x", "type": "number", "typical": 3, "min": 1, "max": 4}]


def test_new_rows_may_be_columns_rows_a_file_or_a_dataset(api):
    key = save(api, "smooths")["model"]["id"]
    columns = {"a": [1.5, None], "b": [0.25, 1], "g": ["007", "007"], "day": ["2024-03-01", "2024-03-02"]}
    want = api.post(f"models/{key}/predict", data=columns)["predictions"]
    rows = [
        {"a": 1.5, "b": 0.25, "g": "007", "day": "2024-03-01"},
        {"b": 1, "g": "007", "day": "2024-03-02", "extra": 1},
    ]
    assert api.post(f"models/{key}/predict", data=rows)["predictions"] == want
    text = "day;g;b;a\r\n01/03/2024;007;0,25;1,5\r\n02/03/2024;007;1;\r\n"
    assert "date_order" in problem(send_rows(api, key, text))
    assert send_rows(api, key, text, date_order="dmy").json()["predictions"] == want
    dataset = api.send(f"datasets/{api.upload(text)['id']}/readings", date_order="dmy", columns={"g": {"type": "text"}})
    assert api.post(f"models/{key}/predict", data=dataset.json()["id"])["predictions"] == want
    reply = api.client.post(f"/api/v1/models/{key}/predict?date_order=dmy&echo=true", files={"file": text}).json()
    assert (reply["predictions"], reply["columns"]) == (want, columns)


def test_a_file_of_new_rows_is_read_as_the_model_needs(api):
    key = save(api, "lars")["model"]["id"]
    want = api.post(f"models/{key}/predict", data={"a": [2, 2], "b": [0, 0], "g": ["low", "Low"]})["predictions"]
    assert want["mean"][0] != want["mean"][1]
    assert send_rows(api, key, "a,b,g\n2,0,low\n2,0,Low\n").json()["predictions"] == want
    key = save(api, "line")["model"]["id"]
    want = api.post(f"models/{key}/predict", data={"a": [2, None, 3]})["predictions"]
    assert send_rows(api, key, "a\n2\nNA\n3\n").json()["predictions"] == want
    skips = ["rows-skipped" in codes(send_rows(api, key, text).json()) for text in ("a\n2\n\n3\n", "\na\n2\n3\n\n\n")]
    assert skips == [True, False]


def test_bands_may_be_asked_for_afresh(api):
    wanted = {"coverage": 0.5, "intervals": ["prediction"]}
    key = save(api, "natural")["model"]["id"]
    assert_alike(
        api.post(f"models/{key}/predict", data=AT, **wanted)["predictions"], expected(save(api, "natural", **wanted))
    )
    assert "no bands" in api.refusal(f"models/{save(api, 'lars')['model']['id']}/predict", data=AT, coverage=0.5)


def test_refusals_name_the_cause(api):
    route = f"models/{save(api, 'by group')['model']['id']}/predict"
    assert "needs the column 'g'" in api.refusal(route, data={"a": [1]})
    assert "must hold numbers" in api.refusal(route, data={"a": ["one"], "g": ["low"]})
    assert "'data' is required" in api.refusal(route, at=AT)
    assert "Did you mean 'version'" in api.refusal(f"{route}?vesion=1", data=AT)
    assert "Content-Type" in problem(api.client.post(f"/api/v1/{route}", content='{"data": {"a": [1]}}'))
    for name in "a/b", "..", " a", "0123456789abcdef", "":
        assert "save_as" in api.refusal("fits/path", data=TABLE, y="y", save_as=name)
    assert "saves no model" in api.refusal("compare", data=TABLE, y="y", fits=[{"method": "path"}], save_as="m")
    assert api.post(route, data=[])["predictions"]["mean"] == []


def test_what_is_no_model_is_not_imported(api, fresh):
    whole = exported(api, save(api, "cart")["model"]["id"])
    for content in b"", b"{}", whole[:-9], json.dumps(api.fit("path", TABLE, y="y")):
        assert "not a model" in problem(send_model(fresh, content[:40_000]))
    document = json.loads(whole)
    assert "version 3" in problem(send_model(fresh, json.dumps(document | {"format_version": 3, "novel": 1})))
    assert "'novel'" in problem(send_model(fresh, json.dumps(document | {"novel": 1})))
    document["equations"][0]["predictor"]["left"][0] = 0
    assert "do not form trees" in problem(send_model(fresh, json.dumps(document)))
    assert fresh.get("models")["total"] == 0


def places(node):
    """Each container with one of its keys, taking only the first of a list's numbers."""
    for key in node if isinstance(node, dict) else range(len(node)):
        if isinstance(node[key], dict | list):
            yield from places(node[key])
        if isinstance(node, dict) or key == 0:
            yield node, key


def test_a_damaged_model_is_refused_or_still_answers(api):
    rng, statuses, answers = random.Random(0), [], []
    for name in CASES:
        whole = exported(api, save(api, name)["model"]["id"])
        for _ in range(15):
            document = json.loads(whole)
            node, key = rng.choice(list(places({"inputs": document["inputs"], "equations": document["equations"]})))
            old = node[key]
            shorter = old[:-1] if isinstance(old, list) else None
            node[key] = rng.choice([shorter, -1, 0, 10**6, 1e308, "g", "category", [], not old])
            reply = send_model(api, json.dumps(document), name="damaged")
            statuses.append(reply.status_code)
            if reply.status_code == 201:
                answers.append(api.send("models/damaged/predict", data=AT).status_code)
                assert answers[-1] in (200, 422), (name, key, node[key])
    assert set(statuses) == {201, 422} and answers.count(200) > len(answers) / 2


@pytest.mark.parametrize("method", ["additive", "path"])
def test_a_category_of_one_level_knows_no_other(api, method):
    fit = api.fit(
        method, TABLE | {"site": ["here"] * 120}, x=["a", "site"], y="y", at={"a": [2, 2], "site": ["here", "there"]}
    )
    assert [value is None for value in fit["predictions"]["mean"]] == [False, True]


def test_a_files_other_columns_come_back_as_written_and_na_may_be_a_level(api):
    data = {"g": ["NA", "EU"] * 2, "y": [1, 3, 1, 3]}
    key = api.fit("regression-spline", data, x="g", y="y", save_as="regions")["model"]["id"]
    reply = send_rows(
        api, key, "id;g;note;z\n00123;EU;AA;-1,5\n00124;NA;Aa;1,10\n7;N/A;NA;2\n", echo=True, coverage=0.5
    ).json()
    assert reply["predictions"]["mean"] == [pytest.approx(3), pytest.approx(1), None]
    assert reply["columns"] == {
        "id": ["00123", "00124", "7"],
        "g": ["EU", "NA", None],
        "note": ["AA", "Aa", "NA"],
        "z": [-1.5, "1,10", "2"],
    }


def test_exported_code_takes_a_boolean_however_the_file_spelt_it(api):
    api.fit(
        "regression-spline", api.upload("flag,y\nTrue,3\nFalse,1\nTrue,3\n")["id"], x="flag", y="y", save_as="flags"
    )
    exec(api.client.get("/api/v1/models/flags/export?format=python&exact=true").text, module := {})
    assert [module["predict"]({"flag": flag})["mean"] for flag in (True, "True", False)] == pytest.approx([3, 3, 1])
