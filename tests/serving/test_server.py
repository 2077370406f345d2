"""`fewlabel serve`, as a client meets it."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import jsonschema
import pytest
from starlette.testclient import TestClient

import fewlabel
from fewlabel import TextClassifier
from fewlabel.cli import main
from fewlabel.models.saved.model import Model
from fewlabel.web.serving.messages import MAX_BODY_BYTES, MAX_TEXTS
from fewlabel.web.serving.routes import build_server
from support import environments, synthetic

DOCUMENTS = synthetic.documents(45)
TEXTS, LABELS = ([row[name] for row in DOCUMENTS] for name in ("text", "label"))
SECRET = "Mrs Quill has a rare illness"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder_folder):
    folder = tmp_path_factory.mktemp("model")
    TextClassifier(encoder=encoder_folder).fit(TEXTS, LABELS).save(folder)
    return folder


@pytest.fixture(scope="module")
def client(folder):
    with TestClient(build_server(fewlabel.load(folder), ["testserver"])) as client:
        yield client


@contextmanager
def serving(folder, log, **variables):
    code = "import sys, fewlabel.cli; sys.exit(fewlabel.cli.main())"
    command = [sys.executable, "-S", "-c", code, "serve", folder, "--port", "0"]
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | variables
        ) as server,
    ):
        try:
            first = server.stdout.readline()
            assert first.startswith("Serving"), log.read_text()
            with httpx.Client(base_url=first.split()[-1], trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.terminate()
            errors.write(server.stdout.read())


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_answers_as_the_model_does_and_as_it_describes(client, folder):
    texts, model = [*TEXTS[:3], SECRET, ""], fewlabel.load(folder)
    answer = client.post("/predict", json={"texts": texts}).json()
    found = {key: [row[key] for row in answer["predictions"]] for key in answer["predictions"][0]}
    assert found["labels"] == model.predict(texts)
    assert found["evidence"] == model.explain(texts)
    assert found["flag"] == [None, None, None, "unknown words", "no text"]
    expected = dict(zip(model.classes_, model.predict_proba(texts)[0], strict=True))
    assert found["probabilities"][0] == pytest.approx(expected)
    assert "1 row has few words" in answer["warnings"][-1]
    description = client.get("/openapi.json").json()
    content = description["paths"]["/predict"]["post"]["responses"]["200"]["content"]
    jsonschema.validate(answer, description | content["application/json"]["schema"])
    assert client.get("/health").json()["classes"] == model.classes_
    assert client.post("/predict", json={"texts": []}).json()["predictions"] == []
    assert client.post("/predict", json={"texts": texts, "thresholds": True}).status_code == 200


@pytest.mark.parametrize(
    ("request_parts", "status", "message"),
    [
        ({"content": SECRET}, 400, "Invalid JSON"),
        ({"content": b'{"texts": ["caf\xe9"]}'}, 400, "UTF-8"),
        ({"json": {"texts": SECRET}}, 400, "texts: Input should be"),
        ({"json": {"texts": [SECRET, None]}}, 400, "texts.1: "),
        ({"json": {"texts": [], SECRET: 1}}, 400, "Extra inputs"),
        ({"json": {"texts": ["a"] * (MAX_TEXTS + 1)}}, 400, "at most 1000"),
        ({"json": {"texts": ["a" * MAX_BODY_BYTES]}}, 413, "Too Large"),
        ({"content": iter([b" " * MAX_BODY_BYTES, b"{}"])}, 413, "Too Large"),
        ({"json": {"texts": []}, "headers": {"host": "other.example"}}, 400, "host"),
    ],
)
def test_a_bad_request_is_refused_without_quoting_it(client, request_parts, status, message):
    answer = client.post("/predict", **request_parts)
    assert answer.status_code == status
    assert message in answer.text
    assert "Quill" not in answer.text


def test_a_failure_is_logged_without_the_text(client, monkeypatch, caplog):
    def fail(self, corpus, *others):
        raise KeyError(corpus.texts[0])

    monkeypatch.setattr(Model, "classify", fail)
    answer = client.post("/predict", json={"texts": [SECRET]})
    assert answer.status_code == 500
    assert "KeyError" in caplog.text
    assert "Quill" not in caplog.text + answer.text


def test_a_port_in_use_is_named(folder, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", str(folder), "--port", str(taken.getsockname()[1])]) == 2
    assert "Give another --port" in capsys.readouterr().err


def test_it_serves_with_only_the_listed_packages_on_loopback_and_keeps_nothing(folder, tmp_path):
    log, cache, site = tmp_path / "log", tmp_path / "cache", tmp_path / "site"
    installed = environments.only_with(folder / "requirements.txt", site)
    assert not installed & {"torch", "transformers", "snakemake", "pyarrow", "numba", "pandas"}
    with serving(folder, log, FEWLABEL_CACHE=str(cache), PYTHONPATH=str(site)) as client:
        answer = client.post("/predict", params={"q": SECRET}, json={"texts": [TEXTS[0], SECRET]})
        assert client.base_url.host == "127.0.0.1"
    found = answer.json()["predictions"][0]["probabilities"].values()
    expected = fewlabel.load(folder).predict_proba(TEXTS[:1])[0]
    assert list(found) == pytest.approx(expected.tolist(), abs=1e-5)
    assert "Quill" not in log.read_text()
    assert not cache.exists()
