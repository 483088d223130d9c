"""A real Dask scheduler and workers on loopback, started by Dask's own commands."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

from support import eventually


class Crew(ExitStack):
    def __init__(self, folder):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address, self.folder = f"tcp://127.0.0.1:{self.port}", folder

    def _start(self, *arguments, **variables):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        log = self.enter_context((self.folder / "dask.log").open("a"))
        process = self.enter_context(
            subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, env=os.environ | variables)
        )
        self.callback(process.kill)
        return process

    def scheduler(self):
        process = self._start("scheduler", "--port", str(self.port))

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(listening)
        return process

    def worker(self, **variables):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0", **variables)
