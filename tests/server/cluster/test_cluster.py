import signal
import subprocess
import sys
import time

import pytest
from support import application, assert_alike, eventually, problem
from support.clusters import Crew
from support.importing import FRAME, imported
from support.jobs import ENDLESS, start
from support.sensors import sensors

from batten import executor
from batten.server.cluster import connection, dask

# A connection to a scheduler that was killed is left for the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


def test_a_cluster_gives_the_local_answers_and_outlives_its_parts(api, tmp_path, monkeypatch):
    """One story, since starting workers is most of its time."""
    FRAME.write_parquet(file := tmp_path / "rows.parquet")
    blocks, rounds, one_round = imported(file, tmp_path / "data").stdout.strip(), [], dask.Cluster._round
    monkeypatch.setattr(dask.Cluster, "_round", lambda *given: rounds.append(given[3]) or one_round(*given))
    groups = {"data": sensors(120), "x": "x", "y": "y", "by": "g", "figures": True}
    penguins = {"data": "example-penguins", "y": "body_mass_g", "x": ["bill_length_mm", "sex"], "cv": {"folds": 3}}
    with Crew(tmp_path) as crew, application(tmp_path / "data", cluster=crew.address, cache_bytes=0) as far:
        cluster, scheduler = far.client.app.state.context.executor, crew.scheduler()
        workers = [crew.worker(), crew.worker()]
        eventually(lambda: len(cluster._crew()) == 2)

        far.post("fits/path", **penguins)
        far.post("fits/smoothing-spline/grouped", **groups | {"data": sensors(20)})
        assert not rounds
        want = api.post("fits/smoothing-spline/grouped", **groups)
        assert_alike(far.post("fits/smoothing-spline/grouped", **groups), want)
        assert len(rounds) == 1 and len(rounds[0]) == 2 and "error" in want["groups"][0]

        smooth = {"x": [{"kind": "smooth", "column": "a", "k": 5}], "y": "y", "data": blocks}
        requests = [
            (
                "fits/path",
                penguins
                | {
                    "y": "sex",
                    "x": ["bill_length_mm"],
                    "family": "binomial",
                    "lambdas": [0.1, 0.01],
                    "stability": {"resamples": 4},
                },
            ),
            ("fits/cart", penguins),
            ("compare", {name: penguins[name] for name in ("data", "y", "cv")} | {"fits": [{"method": "path"}]}),
            ("fits/additive", smooth),
            ("fits/additive", smooth | {"noise": {"spread": "varying", "subject": {"column": "day"}}}),
            ("fits/path", {"data": blocks, "x": ["a", "b"], "y": "y", "cv": {}}),
        ]
        monkeypatch.setattr("batten.design.frame.subsample.SUBSAMPLE_CELLS", 10_000)
        for route, body in requests:
            local, before = far.post(route, **body), len(rounds)
            with monkeypatch.context() as patch:
                patch.setattr(executor, "WORTH_SENDING", 1e-12)
                assert_alike(far.post(route, **body), local)
            assert len(rounds) > before, route

        # Each of these groups would take ten minutes, so the next fit ends only if the workers were freed.
        endless = ENDLESS | {"data": ENDLESS["data"] | {"g": [0] * 250 + [1] * 50}, "by": "g"}
        with monkeypatch.context() as patch:
            patch.setattr("batten.server.service.groups.MANY_GROUPS", 2)
            job = start(far, "subset/grouped", endless)
            eventually(lambda: any(cluster._connection.client.processing().values()))
            time.sleep(0.5)
            assert far.client.delete(f"/api/v1/{job}").json()["status"] == "cancelled"

        slow = {
            "data": {name: [None if v != v else v for v in own.tolist()] for name, own in sensors(200).items()},
            "x": "x",
            "y": "y",
            "by": "g",
            "df": 2.5,
        }
        job = start(far, "smoothing-spline/grouped", slow)
        eventually(lambda: far.get(job)["progress"] > 0)
        workers[0].kill()
        assert far.get(job)["status"] == "running"
        assert_alike(far.get(job, wait=60)["result"], api.post("fits/smoothing-spline/grouped", **slow))

        # A worker is asked beforehand, and each batch checks again.
        for change, words in [
            ((cluster, "_identity", "9.9"), "workers run Batten"),
            ((dask.Parcel, "__getstate__", lambda _: {"sender": "9.9", "_packed": b""}), "was replaced"),
        ]:
            with monkeypatch.context() as patch:
                patch.setattr(*change)
                assert words in far.refusal("fits/smoothing-spline/grouped", 503, **groups)

        monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.5)
        for end in signal.SIGSTOP, signal.SIGKILL:
            scheduler.send_signal(end)
            assert "does not answer" in problem(far.send("fits/smoothing-spline/grouped", **groups), 503)
        far.post("fits/path", **penguins)
        monkeypatch.setattr(connection, "PATIENCE_SECONDS", 10)
        crew.scheduler()
        # With no worker left, the work runs in the server.
        assert_alike(far.post("fits/smoothing-spline/grouped", **groups), want)


def test_dask_is_not_needed_without_a_cluster():
    code = (
        "import sys; import batten.cli, batten.server.web.server; assert not {'dask', 'distributed'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
