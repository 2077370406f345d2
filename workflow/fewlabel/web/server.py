"""Serving the app: on this machine alone, unless a network is asked for."""

import os
import socket
import ssl
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from fewlabel.core.errors import InputError
from fewlabel.web.app import build_app
from fewlabel.web.site import Site

LOOPBACK = "127.0.0.1"
_PORTS = range(8765, 8865)


def listen(port: int | None, host: str = LOOPBACK) -> socket.socket:
    """A socket at this port, or at the first free one from 8765."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in _PORTS if port is None else [port]:
        with suppress(OSError, OverflowError):
            listener = socket.create_server((host, number), family=family)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(
        f"Port {number} of {host} is in use, or not allowed. Give another with --port."
    )


def serve(
    site: Site,
    listener: socket.socket,
    open_browser: bool,
    certificate: Path | None = None,
    key: Path | None = None,
) -> None:
    """Print the owner's link, and answer until interrupted.

    A site with a public address and no certificate stands behind a proxy on this machine, whose
    header X-Forwarded-Proto says whether a request came over HTTPS.
    """
    config = uvicorn.Config(
        build_app(site),
        log_level="error",
        lifespan="on",
        ws="none",
        proxy_headers=site.public_url is not None and certificate is None,
        forwarded_allow_ips=LOOPBACK,
        server_header=False,
        timeout_graceful_shutdown=3,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise InputError(
            f"{certificate}: cannot be used with the key {key or 'in it'} ({error.strerror}). "
            "Give a certificate and its key, both as PEM."
        ) from error
    address = site.public_url or f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    link = f"{address}/?token={site.token}"
    where = "Label at" if site.sole_project else "Your projects are at"
    print(f"{where} {link}\nEvery decision is saved as you go. Stop with Ctrl+C.")
    # Without a display, `webbrowser` would start a text browser in the terminal.
    if open_browser and (
        sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
    ):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        site.workspace.close()
