"""What a released Batten stored and exported must open for ever. Never change or remake the files that this reads."""

import json
import shutil

import pytest
from support import DATA, application, assert_alike

FOLDER = DATA / "format-1"
RECORD = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with application(shutil.copytree(FOLDER / "data", tmp_path_factory.mktemp("old") / "data")) as api:
        yield api


def test_the_datasets_open_whole(old):
    for dataset_id, columns in RECORD["datasets"].items():
        assert old.values({"id": dataset_id}) == columns
        assert old.send(f"datasets/{dataset_id}/readings").status_code == 201


def test_the_job_is_on_record(old):
    assert old.get(f"jobs/{RECORD['job']}")["result"]["df"] == pytest.approx(3)


def test_stored_and_exported_models_answer_as_their_fits_did(old):
    for name, want in RECORD["predictions"].items():
        assert_alike(old.post(f"models/{name}/predict", data=RECORD["at"])["predictions"], want)
        exported = (FOLDER / "exported" / f"{name.replace(' ', '-')}.json").read_bytes()
        model = old.client.post("/api/v1/models", content=exported).json()
        assert model["version"] == 2
        assert_alike(old.post(f"models/{model['id']}/predict", data=RECORD["at"])["predictions"], want)


@pytest.mark.parametrize("cache_bytes", [0, 10**8])
def test_an_imported_table_opens_whole(tmp_path, cache_bytes):
    with application(shutil.copytree(FOLDER / "imported", tmp_path / "data"), cache_bytes=cache_bytes) as api:
        assert api.values({"id": "db4e5066daf0d6f3"}) == {
            "dose": [1.5, None, 3, -4.25, 1e9],
            "site": ["north", "süd", "north", None, "east"],
            "day": ["2024-02-28", "2024-02-29", None, "2024-03-02", "1969-12-31"],
            "seen": ["2024-02-28T06:30:00", "2024-02-29T18:00:00", "2024-03-01T00:00:01", None, "2024-03-03T12:00:00"],
        }
