"""Work gets past workers that are paused or stopped. Without that these tests would wait for minutes, or for ever."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from distributed import Status
from gated_work import square
from support import ROOT, eventually
from support.clusters import Crew

from batten.server.cluster import roster
from batten.server.cluster.dask import Cluster

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


class Scene:
    def __init__(self, cluster, workers, pool):
        self.cluster, self.workers, self.pool = cluster, workers, pool

    def set_status(self, status, *workers):
        """As Dask's watch on a worker's memory does."""
        pids = {worker.pid for worker in workers}

        def change(dask_worker):
            if os.getpid() in pids:
                dask_worker.status = status

        self.cluster._connection.client.run(change)

    def revive(self):
        for worker in self.workers:
            worker.send_signal(signal.SIGCONT)
        self.set_status(Status.running, *self.workers)
        eventually(lambda: len(self.cluster._crew()) == 2)

    def who_works(self, folder, stall):
        """The processes that gave the answers, when `stall` comes while both workers are in their first batch."""
        work = self.pool.submit(self.cluster.map, square, folder, range(40), 1.0)
        if stall:
            eventually(lambda: all((folder / str(worker.pid)).exists() for worker in self.workers))
            stall()
        (folder / "go").touch()
        squares, pids = zip(*work.result(30), strict=True)
        assert squares == tuple(k**2 for k in range(40))
        return set(pids)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with ThreadPoolExecutor() as pool, Crew(tmp_path_factory.mktemp("crew")) as crew:
        crew.scheduler()
        workers = [crew.worker(PYTHONPATH=str(ROOT / "tests")) for _ in range(2)]
        with closing(Cluster(crew.address)) as cluster:
            eventually(lambda: len(cluster._crew()) == 2)
            yield (scene := Scene(cluster, workers, pool))
            scene.revive()


@pytest.fixture
def scene(running, monkeypatch):
    running.revive()
    monkeypatch.setattr(roster, "_STALL_SECONDS", 2)
    return running


def test_the_work_of_paused_workers_runs_here(scene, tmp_path):
    assert os.getpid() in scene.who_works(tmp_path, lambda: scene.set_status(Status.paused, *scene.workers))
    assert scene.who_works(tmp_path, None) == {os.getpid()}


def test_the_work_of_a_paused_worker_goes_to_the_other(scene, tmp_path):
    paused, other = scene.workers
    assert scene.who_works(tmp_path, lambda: scene.set_status(Status.paused, paused)) - {paused.pid} == {other.pid}


def test_the_work_of_a_stopped_worker_goes_to_the_other(scene, tmp_path):
    stopped, other = scene.workers
    assert scene.who_works(tmp_path, lambda: stopped.send_signal(signal.SIGSTOP)) == {other.pid}
    # It is remembered, so the next fit does not wait for it.
    assert len(scene.cluster._roster.ready()) == 1


def test_a_worker_that_stopped_beforehand_while_it_was_sent_data_holds_up_no_other(scene, tmp_path):
    (stopped, other), client = scene.workers, scene.cluster._connection.client
    data = client.scatter([b"rows"], workers=[name for name, pid in client.run(os.getpid).items() if pid == other.pid])
    stopped.send_signal(signal.SIGSTOP)
    copying = scene.pool.submit(client.replicate, data)
    assert scene.who_works(tmp_path, None) == {other.pid} and not copying.done()
