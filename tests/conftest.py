import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from support import Api, running_server

from batten.settings import Settings
from batten.web.app import create_app

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """The application in this process."""
    app = create_app(Settings(data_dir=tmp_path_factory.mktemp("data")))
    with TestClient(app, "http://localhost") as client:
        assert app.state.context.ready.wait(300)
        yield Api(client)


@pytest.fixture
def fresh(tmp_path):
    """The application on an empty store in `tmp_path`, with a small upload limit."""
    with TestClient(create_app(Settings(data_dir=tmp_path, max_upload_bytes=50_000)), "http://localhost") as client:
        yield Api(client)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of a real `batten serve`."""
    with running_server(tmp_path_factory.mktemp("served")) as url:
        yield url
