import pytest
from hypothesis import HealthCheck, settings
from support import application, running_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """The application in this process."""
    with application(tmp_path_factory.mktemp("data")) as api:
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
    with running_server(tmp_path_factory.mktemp("served")) as url:
        yield url
