"""`fewlabel serve`. The parser imports this module, so the library is imported only in `main`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL_DIR", help="results/models/<dataset>")
    add("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    add("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 takes a free one")


def main(options: Namespace) -> int:
    """Answer requests for a saved model's predictions."""
    from fewlabel.web.serving.server import serve_model

    serve_model(options.model, options.host, options.port)
    return 0
