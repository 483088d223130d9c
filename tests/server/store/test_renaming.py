from support import application, problem
from support.forms import workbook


def rename(api, dataset, name, **headers):
    return api.client.patch(f"/api/v1/datasets/{dataset}", json={"name": name}, headers=headers)


def test_a_new_name_lasts_and_passes_only_to_later_readings(tmp_path):
    with application(tmp_path) as api:
        first = api.upload(b"x,y\n1,2\n2,3\n", name="old.csv")
        earlier = api.send(f"datasets/{first['id']}/readings").json()["id"]
        renamed = rename(api, first["id"], "Größe's <b>").json()
        assert renamed == first | {"name": "Größe's <b>", "other_readings": [earlier]}
        for name in "", " \t", "x" * 256, None:
            assert "'name'" in problem(rename(api, first["id"], name))
        problem(rename(api, "unknown", "new"), 404)
    with application(tmp_path) as api:
        assert api.get(f"datasets/{first['id']}") == renamed
        api.send(f"datasets/{first['id']}/readings")
        assert [entry["name"] for entry in api.get("datasets")["datasets"]] == ["Größe's <b>", "old.csv", "Größe's <b>"]


def test_only_an_allowed_page_may_rename(tmp_path):
    with application(tmp_path, cors_origins="https://app.test") as api:
        asking = {"Origin": "https://app.test", "Access-Control-Request-Method": "PATCH"}
        assert api.client.options("/api/v1/datasets/example-nile", headers=asking).status_code == 200
        assert rename(api, "example-nile", "Ours", Origin="https://app.test").status_code == 200
        problem(rename(api, "example-nile", "Theirs", Origin="https://other.test"), 403)
        assert api.get("datasets/example-nile")["name"] == "Ours"
        assert 'method="PATCH",route="/api/v1/datasets/{id}",status="200"' in api.client.get("/metrics").text


def test_files_are_listed_by_their_newest_readings(tmp_path):
    with application(tmp_path) as api:
        book = api.upload(workbook({"A": [["x"], [1], [2]], "B": [["y"], [3], [4]]}))["id"]
        lone = api.upload(b"x\n1\n")["id"]
        second = api.send(f"datasets/{book}/readings", sheet="2").json()["id"]
        newest = api.get("datasets", readings="newest")
        assert ([entry["id"] for entry in newest["datasets"]], newest["total"]) == ([second, lone], 2)
        readings = api.get(f"datasets/{book}/readings")["readings"]
        told = [(one["id"], one["sheet"], one["options"]["sheet"]) for one in readings]
        assert told == [(second, "B", "2"), (book, "A", None)]
        assert api.get(f"datasets/{second}/readings", offset=1) == {"readings": readings[1:], "total": 2}
        problem(api.client.get("/api/v1/datasets/unknown/readings"), 404)
