import fcntl
import gc
import os
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, application, running_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the browser's tests, so that a run has one Chromium."""
    for item in items:
        if item.path.is_relative_to(ROOT / "tests/browser"):
            item.add_marker(pytest.mark.xdist_group("browser"))


def pytest_collection_finish():
    """What has been imported lives for ever, so the garbage collector need not look at it."""
    gc.freeze()


@contextmanager
def one_worker_at_a_time(tmp_path_factory):
    """The first to start Batten compiles the kernels, and the others then find them in the cache."""
    run = tmp_path_factory.getbasetemp()
    with ((run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / "starting").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """The application in this process."""
    with ExitStack() as running:
        with one_worker_at_a_time(tmp_path_factory):
            api = running.enter_context(application(tmp_path_factory.mktemp("data")))
            assert api.client.app.state.context.ready.wait(300)
        yield api


@pytest.fixture
def fresh(tmp_path):
    """The application on an empty store in `tmp_path`, with a small upload limit."""
    with application(tmp_path, max_upload_bytes=50_000) as api:
        yield api


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of a real `batten serve`."""
    with ExitStack() as running:
        with one_worker_at_a_time(tmp_path_factory):
            url = running.enter_context(running_server(tmp_path_factory.mktemp("served")))
        yield url
