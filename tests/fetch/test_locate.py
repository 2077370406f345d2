"""Downloads, from a server of the tests' own on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fewlabel.core.errors import InputError
from fewlabel.fetch.locate import locate
from fewlabel.fetch.sources import Resource

CONTENT = b"the publisher's bytes"


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Give a source whose server sends these bodies in turn, each promising the whole length."""
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FEWLABEL_MIRROR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = answers.pop(0) if answers else None
            self.send_response(503 if body is None else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(body or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def serve(*bodies):
            answers.extend(bodies)
            url = f"http://127.0.0.1:{server.server_port}/data"
            return Resource(file="data", url=url, sha256=hashlib.sha256(CONTENT).hexdigest())

        yield serve
        server.shutdown()


def test_a_download_is_retried_and_then_cached(serve):
    source = serve(None, CONTENT[:5], CONTENT)
    assert locate(source).read_bytes() == CONTENT
    assert locate(source).read_bytes() == CONTENT  # the server has nothing more to give


@pytest.mark.parametrize(
    ("body", "message"),
    [(CONTENT[:5], "5 bytes read"), (CONTENT.upper(), "checksum"), (None, "503")],
)
def test_a_bad_download_is_named_and_leaves_no_file(serve, body, message, tmp_path):
    with pytest.raises(InputError, match=f"{message}.*FEWLABEL_MIRROR"):
        locate(serve(body, body, body))
    assert not list((tmp_path / "cache").iterdir())


def test_a_damaged_cache_is_replaced(serve, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "data").write_bytes(b"damaged")
    assert locate(serve(CONTENT)).read_bytes() == CONTENT


def test_the_mirror_comes_first_and_may_vouch_for_a_repack(serve, tmp_path):
    (tmp_path / "data").write_bytes(b"repacked")
    with pytest.raises(InputError, match="checksum"):
        locate(serve(CONTENT))
    (tmp_path / "SHA256SUMS").write_text(f"{hashlib.sha256(b'repacked').hexdigest()}  data\n")
    assert locate(serve()) == tmp_path / "data"
