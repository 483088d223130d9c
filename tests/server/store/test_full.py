"""A data directory at its ceiling, and one on a full disk."""

import errno
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from support import application, problem
from support.driving import as_csv
from support.importing import imported
from support.jobs import NILE, start

from batten.errors import StoreError
from batten.server.store.folder import Folder
from batten.server.store.jobs import JobStore

_x, _y = np.random.default_rng(0).normal(size=(2, 5000)).tolist()
TABLE = as_csv({"x": _x, "y": _y})
CEILING = 1_000_000


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_every_write_keeps_under_the_ceiling_and_deleting_makes_room(tmp_path):
    with application(tmp_path, max_data_bytes=CEILING) as api:
        ids = [api.upload(TABLE)["id"] for _ in range(3)]
        before, fit = size(tmp_path), {"data": ids[0], "x": "x", "y": "y", "df": 5}
        assert CEILING - before < len(TABLE)
        for reply in (
            api.send_file(TABLE),
            api.send(f"datasets/{ids[0]}/readings"),
            api.send("fits/smoothing-spline", **fit, save_as="large"),
        ):
            assert "BATTEN_MAX_DATA_BYTES" in problem(reply, 507)
        job = api.get(start(api, body=fit | {"at": {"x": _x}}), wait=60)
        assert (job["status"], job["error"]["status"]) == ("failed", 507)
        assert "BATTEN_MAX_DATA_BYTES" in job["error"]["detail"]
        assert size(tmp_path) == before <= CEILING and api.get("datasets")["total"] == 3
        assert api.post("fits/smoothing-spline", **fit)["df"] == pytest.approx(5)
        assert api.client.delete(f"/api/v1/datasets/{ids.pop()}").status_code == 204
        ids.append(api.upload(TABLE)["id"])
    with application(tmp_path, max_data_bytes=CEILING) as api:
        problem(api.send_file(TABLE), 507)
    with application(tmp_path, max_data_bytes=1) as api:
        assert [api.client.delete(f"/api/v1/datasets/{one}").status_code for one in ids] == [204] * 3


def test_descriptions_count_and_imported_tables_do_not(tmp_path):
    (tmp_path / "large.csv").write_text(as_csv({"x": np.random.default_rng(0).normal(size=40_000)}))
    data = tmp_path / "data"
    assert imported(tmp_path / "large.csv", data).exit_code == 0
    before = size(data / "datasets")
    with application(data, max_data_bytes=before) as api:
        replies = [api.send_file(as_csv({f"{'x' * 200}{j}": [j] for j in range(50)})) for _ in range(8)]
        assert (replies[0].status_code, replies[-1].status_code) == (201, 507)
        assert size(data) - before <= before


@pytest.mark.parametrize(("broken", "status"), [((Folder, "write"), "failed"), ((JobStore, "end"), "interrupted")])
def test_a_job_that_cannot_be_stored_ends_once(tmp_path, monkeypatch, broken, status):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device") if status == "failed" else StoreError("No space")

    with application(tmp_path) as api, monkeypatch.context() as patch:
        patch.setattr(*broken, refuse)
        told = api.get(route := start(api), wait=60)
    with application(tmp_path) as api:
        assert api.get(route) == told
    assert told["status"] == status and "data directory" in told["error"]["detail"]


@pytest.fixture
def disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("This user may not mount a small disk.")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_a_full_disk_is_read_signed_into_and_freed(disk):
    wide = as_csv({f"Zebediah{j}": [j] for j in range(1000)})
    with application(data := disk / "data", token="all") as api:
        client = api.client
        client.post("/sign-in", data={"token": "all"})
        small, large, _ = (api.upload(text)["id"] for text in ("Obadiah\n1\n", wide, wide.replace("Zeb", "Jed")))
        api.post("fits/smoothing-spline", **NILE)
        fill(disk)
        assert "No space" in problem(api.send_file(TABLE), 507)
        told, ended = api.get(route := start(api), wait=60), dict(client.cookies)
        client.post("/sign-out")
        fill(disk)
        client.post("/sign-in", data={"token": "all"})
        for dataset, label in (small, b"Obadiah"), (large, b"Zebediah"):
            fill(disk)
            assert api.get(f"datasets/{dataset}")["rows"] == 1
            assert client.delete(f"/api/v1/datasets/{dataset}").status_code == 204
            assert not any(label in path.read_bytes() for path in data.rglob("*") if path.is_file())
        api.upload("x\n1\n")
    fill(disk)
    with application(data, token="all") as api:
        api.client.cookies = ended
        problem(api.client.get("/api/v1/datasets"), 401)
        api.client.headers["Authorization"] = "Bearer all"
        assert api.get(route) == told and told["status"] == "failed"
