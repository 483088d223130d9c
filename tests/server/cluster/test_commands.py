"""Dask serves HTTP on every interface unless it is told otherwise, even with --no-dashboard."""

import re

import psutil
import pytest
import yaml
from distributed import Client
from support import ROOT
from support.clusters import DOCUMENTED, Crew

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def listening(*parents):
    family = [one for parent in parents for top in [psutil.Process(parent.pid)] for one in (top, *top.children(True))]
    return [end.laddr.ip for one in family for end in one.net_connections() if end.status == psutil.CONN_LISTEN]


def test_the_documented_commands_listen_on_loopback_alone(tmp_path):
    with Crew(tmp_path) as crew:
        processes = crew.scheduler(DOCUMENTED[0]), crew.start(DOCUMENTED[1])
        with Client(crew.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        # Work and HTTP for the scheduler and for each worker, and one port for each worker's nanny.
        assert listening(*processes) == ["127.0.0.1"] * 8


def test_across_machines_the_commands_differ_only_in_their_private_addresses():
    assert [re.sub(r"10\.0\.0\.\d", "127.0.0.1", command) for command in DOCUMENTED[2:]] == DOCUMENTED[:2]
    assert all("--dashboard-address 127.0.0.1:0" in command for command in DOCUMENTED)


@pytest.mark.parametrize("name", ["scheduler", "worker"])
def test_compose_keeps_dask_off_every_other_network(name):
    service = SERVICES[name]
    assert "--dashboard-address 127.0.0.1:0" in service["command"]
    assert service["networks"] == ["cluster"] and "ports" not in service


def test_compose_builds_its_image_once_and_never_pulls_it():
    assert [name for name, service in SERVICES.items() if "build" in service] == ["batten"]
    assert [service["pull_policy"] for service in SERVICES.values()] == ["build", "never", "never"]
    assert len({service["image"] for service in SERVICES.values()}) == 1
