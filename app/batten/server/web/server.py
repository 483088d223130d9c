"""Runs the application under uvicorn."""

import asyncio
import socket
import sys
import time
import warnings
import webbrowser
from threading import Thread

import uvicorn
from pydantic.warnings import UnsupportedFieldAttributeWarning

from batten import logs
from batten.errors import BattenError
from batten.server.web.app import create_app
from batten.server.web.context import Context
from batten.settings import Settings


class _Server(uvicorn.Server):
    """On a signal it stops listening, and lets requests and jobs end. What is left after a while is told why."""

    def __init__(self, config: uvicorn.Config, context: Context) -> None:
        super().__init__(config)
        self._queues, self._seconds = context.queues, context.settings.shutdown_seconds

    @property
    def _busy(self) -> bool:
        sending = any(one.transport.get_write_buffer_size() for one in self.server_state.connections)
        return sending or bool(self.server_state.tasks) or any(queue.busy for queue in self._queues)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        logs.log.info("stopping")
        for server in self.servers:
            server.close()
        deadline = time.monotonic() + self._seconds
        while self._busy and time.monotonic() < deadline and not self.force_exit:
            await asyncio.sleep(0.05)
        for queue in self._queues:
            await asyncio.to_thread(queue.stop)
        await super().shutdown(sockets)
        # Uvicorn cancels what is left, but does not wait for it to answer.
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=1)


def run(settings: Settings) -> None:
    logs.write_to_stderr(settings.log_level)
    # FastAPI hides this itself, in a way that fails while another thread is loading kernels.
    warnings.simplefilter("ignore", UnsupportedFieldAttributeWarning)
    app = create_app(settings)
    ipv6 = ":" in settings.host
    family = socket.AF_INET6 if ipv6 else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise BattenError(
            f"Batten cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from None
    # Accepted connections inherit this. Without it a small reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = "localhost" if settings.host in ("0.0.0.0", "::") else f"[{settings.host}]" if ipv6 else settings.host
    url = f"http://{host}:{listener.getsockname()[1]}{settings.root_path}"
    print(f"Batten is at {url}, with its data in {settings.data_dir}. Ctrl+C stops it.", flush=True)
    if not settings.no_browser:
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
    # The event loop needs the interpreter several times for each request, and waits this long for it each time.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1)
    _Server(config, app.state.context).run([listener])
