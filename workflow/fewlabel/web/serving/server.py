"""Listen for requests to a model."""

import ipaddress
import socket
import sys
from contextlib import suppress
from pathlib import Path

import uvicorn

from fewlabel.core.errors import InputError
from fewlabel.models.saved.folder import load_model
from fewlabel.text.encoders.cache import only_in_memory
from fewlabel.web.serving.routes import build_server


def serve_model(folder: Path, host: str, port: int) -> None:
    """Print the address once the model is ready, and answer until interrupted."""
    with only_in_memory():
        model = load_model(folder)
        # Loading passes over a part that is not installed. A server is no use without it.
        model.classify(next(model.corpora(["A trial text."])), "document")
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        # A web page can point a name of its own at this machine. Its requests carry that name.
        host_names = ["localhost", host, shown]
        if not ipaddress.ip_address(address).is_loopback:
            host_names = ["*"]
            print(
                "warning: anyone who can reach this address can use the model, and texts travel "
                "unencrypted. Put a proxy with HTTPS and a sign-in before it.",
                file=sys.stderr,
            )
        config = uvicorn.Config(
            build_server(model, host_names),
            log_level="error",
            # A text that was put in the address by mistake would be logged with it.
            access_log=False,
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        print(f"Serving {model.name} at http://{shown}:{port}")
        print('POST {"texts": [...]} to /predict; see /openapi.json. Stop with Ctrl+C.', flush=True)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on port {port} of {host} ({error}). Give another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
