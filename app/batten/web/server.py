"""Runs the application under uvicorn."""

import socket
import webbrowser
from threading import Thread

import uvicorn

from batten.errors import BattenError
from batten.settings import Settings
from batten.web.app import create_app


def run(settings: Settings) -> None:
    app = create_app(settings)
    ipv6 = ":" in settings.host
    try:
        listener = socket.create_server(
            (settings.host, settings.port), family=socket.AF_INET6 if ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise BattenError(
            f"Batten cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from None
    # Accepted connections inherit this. Without it a small reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = "localhost" if settings.host in ("0.0.0.0", "::") else f"[{settings.host}]" if ipv6 else settings.host
    url = f"http://{host}:{listener.getsockname()[1]}"
    print(f"Batten is at {url}, with its data in {settings.data_dir}. Ctrl+C stops it.", flush=True)
    if not settings.no_browser:
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
