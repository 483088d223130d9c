"""A real Dask scheduler and workers on loopback, started by the commands that the docs print."""

import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import psutil

from support import ROOT, eventually

# For one machine, and then for several.
DOCUMENTED = re.findall(r"^dask .*", (ROOT / "docs/cluster.md").read_text(encoding="utf-8"), re.MULTILINE)


class Crew(ExitStack):
    def __init__(self, folder):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address, self.folder = f"tcp://127.0.0.1:{self.port}", folder

    def start(self, command, **variables):
        arguments = [sys.executable, "-m", *shlex.split(command.replace("8786", str(self.port)))]
        log = self.enter_context((self.folder / "dask.log").open("a"))
        process = self.enter_context(
            subprocess.Popen(arguments, stdout=log, stderr=log, cwd=self.folder, env=os.environ | variables)
        )
        self.callback(_end_with_children, process)
        return process

    def scheduler(self, command=DOCUMENTED[0]):
        process = self.start(command)

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(listening)
        return process

    def worker(self, **variables):
        """One process, so that a signal reaches the worker itself."""
        return self.start(f"{DOCUMENTED[1]} --nworkers 1 --no-nanny --memory-limit 0", **variables)


def _end_with_children(process):
    children = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
    for one in process, *children:
        with suppress(psutil.NoSuchProcess):
            one.kill()
