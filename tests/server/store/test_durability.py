import re
import resource
import sqlite3
import sys
from contextlib import closing

import httpx
import pytest
from support import DATA, Api, application, problem, served

from batten.errors import StoreError
from batten.server.store.folder import Folder
from batten.server.web.app import create_app
from batten.settings import Settings

LINE = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stored(folder):
    return {name for name in contents(folder) if not name.startswith("batten.")}


def test_what_was_acknowledged_survives_a_kill_and_a_failed_write(tmp_path):
    with served(tmp_path) as (url, process), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        api = Api(client)
        dataset = api.upload(DATA / "hitters.csv")
        fit = api.fit("path", dataset["id"], y="Salary", cv={"column": "fold"})
        api.fit("regression-spline", LINE, x="x", y="y", save_as="line")
        before = stored(tmp_path)
        if sys.platform == "linux":
            # Writes fail past this size, as on a full disk: first those of large files, then the database's too.
            for room in 100_000, 2_000:
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
                many = {"x": list(range(room // 4)), "y": list(range(room // 4))}
                for reply in (
                    api.send_file("x,y\n" + "1,2\n" * room),
                    api.send_file("x,y\n" + "".join(f"{i},{i}\n" for i in range(room // 12))),
                    api.send("fits/smoothing-spline", data=many, x="x", y="y", df=2, save_as="line"),
                ):
                    assert re.search("data directory .*: (File too large|disk I/O error)", problem(reply, 507))
                assert api.post("models/line/predict", data={"x": [5]})["model"]["version"] == 1
        assert stored(tmp_path) == before
        process.kill()
    with application(tmp_path) as api:
        assert api.get(f"datasets/{dataset['id']}") == dataset
        assert api.fit("path", dataset["id"], y="Salary", cv={"column": "fold"}) == fit
        assert api.post("models/line/predict", data={"x": [5]})["predictions"]["mean"] == pytest.approx([11])


def test_a_start_clears_what_a_crash_left_and_nothing_else(tmp_path, monkeypatch):
    with application(tmp_path) as api, monkeypatch.context() as patch:
        patch.setattr(Folder, "_settle", lambda *_: None)
        kept, gone = (api.upload("x,y\n1,2\n")["id"] for _ in range(2))
        api.client.delete(f"/api/v1/datasets/{gone}")
        (tmp_path / "models" / "half.draft").write_text("{")
        (tmp_path / "models" / "from-a-later-backup.json").write_text("{}")
    assert f"datasets/{gone}.parquet" in stored(tmp_path)
    with application(tmp_path):
        assert stored(tmp_path) == {
            f"datasets/{kept}.parquet",
            f"datasets/{kept}.original",
            "models/from-a-later-backup.json",
        }


def test_a_damaged_file_is_a_clear_error(fresh, tmp_path):
    model = fresh.fit("regression-spline", LINE, x="x", y="y", save_as="line")["model"]
    (tmp_path / "models" / f"{model['id']}.json").write_text("{")
    assert "from a backup" in fresh.refusal("models/line/predict", 507, data={"x": [1]})


def test_a_store_from_a_newer_batten_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "batten.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 2")
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "new.draft").write_text("{")
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="format version 2"):
        create_app(Settings(data_dir=tmp_path))
    assert contents(tmp_path) == before


def test_a_directory_has_one_server(fresh, tmp_path):
    with pytest.raises(StoreError, match="Another Batten"):
        create_app(Settings(data_dir=tmp_path))


def test_a_directory_that_lost_its_database_is_refused(tmp_path):
    with application(tmp_path) as api:
        api.fit("regression-spline", LINE, x="x", y="y", save_as="line")
    (tmp_path / "batten.db").unlink()
    with pytest.raises(StoreError, match="but no batten"):
        create_app(Settings(data_dir=tmp_path))
