import gc

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, application, running_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the browser's tests, so that a run has one Chromium.

    Files that need no kernels come first, so that they run while those are being compiled.
    """
    first = [ROOT / "tests" / name for name in ("test_packaging.py", "jit", "tables")]
    served = {item.path for item in items if {"api", "server", "fresh"} & {*item.fixturenames}}
    early = {path for path in {item.path for item in items} - served if any(map(path.is_relative_to, first))}
    items.sort(key=lambda item: item.path not in early)
    for item in items:
        if item.path.is_relative_to(ROOT / "tests/browser"):
            item.add_marker(pytest.mark.xdist_group("browser"))


def pytest_collection_finish():
    """What has been imported lives for ever, so the garbage collector need not look at it."""
    gc.freeze()


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """The application in this process."""
    with application(tmp_path_factory.mktemp("data")) as api:
        assert api.client.app.state.context.ready.wait(600)
        yield api


@pytest.fixture
def fresh(tmp_path):
    """The application on an empty store in `tmp_path`, with a small upload limit."""
    with application(tmp_path, max_upload_bytes=50_000) as api:
        yield api


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of a real `batten serve`."""
    with running_server(tmp_path_factory.mktemp("served")) as url:
        yield url
