"""Downloads, from a server of the tests' own on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fewlabel.cli import main
from fewlabel.core.errors import InputError
from fewlabel.ingest.downloads.content import fault
from fewlabel.ingest.downloads.locate import locate
from fewlabel.ingest.downloads.sources import Resource
from fewlabel.pipeline.loading import load_config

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
            known = self.headers["User-Agent"].startswith("fewlabel/")
            body = answers.pop(0) if answers and known else None
            self.send_response(503 if body is None else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(body or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def serve(*bodies, **check):
            answers.extend(bodies)
            url = f"http://127.0.0.1:{server.server_port}/data"
            return Resource(
                file="data", url=url, **check or {"sha256": hashlib.sha256(CONTENT).hexdigest()}
            )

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


@pytest.mark.parametrize("wrong", [b"<html>Sign in</html>.", CONTENT.upper()])
def test_without_a_checksum_the_content_is_checked_in_the_cache_too(serve, wrong, tmp_path):
    with pytest.raises(InputError, match=r"web page|does not start"):
        locate(serve(wrong, wrong, wrong, contains="publisher"))
    assert not list((tmp_path / "cache").iterdir())
    (tmp_path / "cache" / "data").write_bytes(wrong)
    assert locate(serve(CONTENT, contains="publisher")).read_bytes() == CONTENT


def test_fetch_fills_the_cache_with_what_a_config_needs(serve, tmp_path):
    source = serve(CONTENT).model_dump_json()
    config = tmp_path / "config.yaml"
    config.write_text(
        f"sources: {{mine: {source}}}\ndatasets: {{a: {{path: 'resource:mine', models: [stack]}}}}"
    )
    assert main(["fetch", "--config", str(config)]) == 0
    assert (tmp_path / "cache" / "data").read_bytes() == CONTENT


def test_every_source_has_a_check_which_its_mirrored_copy_passes(mirror):
    sources = load_config({}).sources.values()
    assert all(source.sha256 or source.contains for source in sources)
    mirrored = [own for own in sources if own.contains and (mirror / own.file).exists()]
    assert len(mirrored) > 5
    assert [own.file for own in mirrored if fault(own, mirror / own.file, True)] == []
