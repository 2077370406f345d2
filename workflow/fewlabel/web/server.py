"""Serving the page, on this machine alone."""

import os
import secrets
import socket
import sys
import threading
import webbrowser
import zlib
from contextlib import suppress
from pathlib import Path

import uvicorn

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError
from fewlabel.project.state import default_labeller
from fewlabel.web.app import build_app
from fewlabel.web.training import Training

_PORTS = range(8765, 8865)


def listen(port: int | None) -> socket.socket:
    """A socket on loopback: at this port, or at the first free one from 8765."""
    for number in _PORTS if port is None else [port]:
        with suppress(OSError, OverflowError):
            listener = socket.create_server(("127.0.0.1", number))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {number} is in use, or not allowed. Give another with --port.")


def _token(folder: Path) -> str:
    """Kept, for the owner's eyes only, so that an open page works again after a restart."""
    user = os.getuid() if hasattr(os, "getuid") else zlib.crc32(bytes(Path.home()))
    path = folder / "work" / f"page-token-{user}"
    path.parent.mkdir(exist_ok=True)
    path.touch(0o600)
    if not path.read_text():
        path.write_text(secrets.token_urlsafe(24))
    return path.read_text()


def serve(
    project: Project, listener: socket.socket, labeller: str | None, open_browser: bool
) -> None:
    """Print the link, and answer until interrupted."""
    with project.changing() as state:
        names = {default_labeller(): default_labeller()} | state.settings.get("labellers", {})
        labeller = names[default_labeller()] = state.person(labeller or names[default_labeller()])
        state.store.set(labellers=names)
    token, training = _token(project.folder), Training(project.folder)
    link = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
    print(f"Label at {link}\nEvery decision is saved as you go. Stop with Ctrl+C.")
    threading.Thread(target=project.warm_up, daemon=True).start()
    # Without a display, `webbrowser` would start a text browser in the terminal.
    if open_browser and (
        sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
    ):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    config = uvicorn.Config(
        build_app(project, training, labeller, token),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        training.stop()
