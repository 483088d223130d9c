"""What is deleted leaves no byte in the data directory."""

import random
import resource
import sqlite3
from contextlib import closing
from pathlib import Path

from support import application
from support.jobs import NILE, start

from batten import limits
from batten.errors import BattenError
from batten.results.common import Problem
from batten.server.store.database import Database
from batten.server.store.jobs import JobStore

SECRET = "Zebediah"


def holding(folder, text=SECRET):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_a_dataset_a_model_and_a_job_leave_nothing(tmp_path):
    columns = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7], "who": [SECRET, "other"] * 3}
    wide = ",".join(f"{SECRET}{j}" for j in range(200)) + "\n" + ",".join([SECRET] * 200)
    with application(tmp_path) as api:
        kept = [api.upload("x\n1\n")["id"] for _ in range(3)]
        for make in (
            lambda: f"datasets/{api.upload(wide, name=SECRET)['id']}",
            lambda: f"models/{api.fit('additive', columns, y='y', x=['x', 'who'], save_as='m')['model']['id']}",
            lambda: start(api, "additive", {"data": columns, "y": "y", "x": ["x", "who"]}),
            lambda: start(api, body=NILE | {"x": SECRET}),
        ):
            if (route := make()).startswith("jobs"):
                api.get(route, wait=60)
            kept.append(api.upload("x\n2\n")["id"])
            assert holding(tmp_path), route
            assert api.client.delete(f"/api/v1/{route}").is_success
            assert holding(tmp_path) == [], route
        assert [one["id"] for one in api.get("datasets")["datasets"] if one["id"] in kept] == kept[::-1]


def test_a_row_that_moved_between_pages_leaves_no_copy(tmp_path):
    """Rows of uneven length make SQLite move them about, and its own secure_delete misses some of the old places."""
    rng, store = random.Random(0), JobStore(Database(tmp_path))
    with closing(sqlite3.connect(tmp_path / "batten.db")) as connection, connection:
        connection.execute("PRAGMA secure_delete = ON")
        live = []
        for i in range(2000):
            error = Problem.of(BattenError(f"<{i}>" * rng.randint(10, 300))).model_dump_json()
            connection.execute("INSERT INTO jobs VALUES (?, '', '', 0, ?)", (f"<{i}>", error))
            live.append(f"<{i}>")
            if len(live) > 60:
                connection.execute("DELETE FROM jobs WHERE id = ?", (live.pop(rng.randrange(60)),))
    store.forget(*live[::2])
    assert [i for i in range(2000) if holding(tmp_path, f"<{i}>")] == [int(one[1:-1]) for one in live[1::2]]


def test_a_start_wipes_what_an_earlier_release_left(tmp_path):
    Database(tmp_path)
    with closing(sqlite3.connect(tmp_path / "batten.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = PERSIST; PRAGMA secure_delete = OFF")
        connection.execute("INSERT INTO datasets VALUES ('a', '', '', 1, 1, NULL, 'a', ?)", (SECRET * 2000,))
        connection.execute("DELETE FROM datasets")
    assert sorted(holding(tmp_path)) == ["batten.db", "batten.db-journal"]
    with application(tmp_path):
        assert holding(tmp_path) == []


def test_old_jobs_go_with_few_descriptors_to_spare(tmp_path):
    with application(tmp_path) as api:
        api.get(start(api), wait=60)
        with api.client.app.state.context.database.transaction() as connection:
            connection.executemany("INSERT INTO jobs VALUES (?, '', '2001', 1, NULL)", zip(range(limits.JOBS // 2)))
        for old in range(limits.JOBS // 2):
            (tmp_path / "jobs" / f"{old}.json").write_text("{}")
        usual = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (len(list(Path("/dev/fd").iterdir())) + 50, usual[1]))
        try:
            assert api.get(start(api), wait=60)["status"] == "succeeded"
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, usual)
        assert len(list((tmp_path / "jobs").iterdir())) == 2
