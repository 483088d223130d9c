"""The library as a guest in its caller's process."""

import _thread
import subprocess
import sys
import time
from threading import Event

import pytest
from support import DATA, close
from threadpoolctl import threadpool_info, threadpool_limits

import batten
from batten import progress
from batten.client import Client
from batten.estimators import waiting
from batten.estimators.waiting import patiently


def test_importing_it_loads_nothing_heavy():
    code = "import sys, batten; assert not {'numpy', 'pydantic', 'httpx'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def two_blas_threads():
    with threadpool_limits(2, "blas"):
        yield


def test_an_interrupt_stops_the_work_and_gives_blas_its_threads_back(two_blas_threads):
    before, stopped = threadpool_info(), Event()

    def work():
        _thread.interrupt_main()
        try:
            for _ in range(3000):
                progress.checkpoint()
                time.sleep(0.01)
        except progress.Cancelled:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        patiently("Fitting", lambda: time.sleep(0.05) or work())
    assert stopped.wait(20) and threadpool_info() == before


def test_it_says_once_that_it_compiles(capsys):
    waiting._say_compiling.cache_clear()
    patiently("Fitting", lambda: progress.note_compiling() or time.sleep(0.5))
    assert capsys.readouterr().err.count("is compiling") == 1


def test_a_published_model_predicts_as_its_fit(server):
    fit, new = batten.fit("accel ~ s(times)", DATA / "mcycle.csv"), {"times": [10, 20]}
    assert fit.publish("published", server)["version"] == 1
    with Client(server) as client:
        close(client.predict("published", new)["predictions"]["upper"], fit.predict(new)["upper"], 1e-12)
