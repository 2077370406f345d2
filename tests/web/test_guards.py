import http.client
import json
import socket
import sqlite3
from contextlib import closing

import pytest

import fewlabel
from support.commands import run
from support.page import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    rows = "id,text,url\na,<script>alert(1)</script> heart,javascript:alert(1)\nb,soil,https://example.org/b\n"
    (folder / "rows.csv").write_text(rows)
    arguments = [folder / "rows.csv", "--criteria", "heart", "--encoder", "none"]
    with Server(folder / "project", *arguments) as running:
        running.folder = folder / "project"
        yield running


def send(server, path, body=None, **headers):
    own = {"Cookie": f"fewlabel-{server.port}-token={server.token}", "Origin": server.address}
    headers = {name: value for name, value in (own | headers).items() if value is not None}
    with closing(http.client.HTTPConnection("127.0.0.1", int(server.port))) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def decision(server, **changes):
    with fewlabel.Project(server.folder) as project:
        sent = {"project": project.settings["identity"], "request": "r1", "by": "first"}
    return json.dumps(sent | {"action": "label", "id": "a", "labels": ["include"]} | changes)


@pytest.mark.parametrize(
    "path", ["/", "/records", "/export?format=csv", "/static/label.js", "/?token=é"]
)
def test_nothing_is_served_without_the_token(server, path):
    path = path.replace("é", "%C3%A9")
    assert send(server, path)[0] == 200
    assert send(server, path, Cookie=None)[0] == 403
    assert send(server, path, Cookie=f"fewlabel-{server.port}-token=wrong")[0] == 403


def test_the_link_trades_its_token_for_a_cookie_that_scripts_cannot_read(server):
    status, _, headers = send(server, f"/?token={server.token}", Cookie=None)
    assert (status, headers["location"]) == (303, "/")
    assert "HttpOnly" in headers["set-cookie"]
    (kept,) = (server.folder / "work").glob("page-token*")
    assert kept.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "host", ["example.org", "localhost.example.org", "a@localhost", "[", "localhost:x"]
)
def test_another_host_name_is_refused(server, host):
    assert send(server, f"/?token={server.token}", Host=host)[0] == 400


def test_a_tunnel_may_use_another_port(server):
    cookie = f"fewlabel-9000-token={server.token}"
    assert send(server, "/", Host="localhost:9000", Cookie=cookie)[0] == 200


@pytest.mark.parametrize("origin", [None, "null", "http://example.org", "http://127.0.0.1:1"])
def test_another_site_cannot_write(server, origin):
    assert send(server, "/api/decide", decision(server, id="b"), Origin=origin)[0] == 403
    assert fewlabel.Project(server.folder).history("b") == []


def test_a_retry_decides_once(server):
    assert [send(server, "/api/decide", decision(server))[0] for _ in range(2)] == [200, 200]
    assert len(fewlabel.Project(server.folder).history("a")) == 1


def test_a_decision_is_refused_for_good_only_if_it_is_wrong(server):
    assert send(server, "/api/decide", decision(server, labels=["other"]))[0] == 400
    assert send(server, "/api/decide", "{")[0] == 400
    assert send(server, "/api/decide", decision(server, project="another"))[0] == 503


def test_text_stays_text_and_links_are_web_links(server):
    _, page, headers = send(server, "/record?id=a")
    assert "&lt;script&gt;" in page
    assert "javascript:" not in page
    assert "default-src 'none'" in headers["content-security-policy"]
    assert 'href="https://example.org/b"' in send(server, "/record?id=b")[1]


def test_a_busy_port_and_a_missing_project_say_what_to_do(server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert "--port" in run(
            "fewlabel", "label", "--out", server.folder, "--port", port, status=2
        )
    assert "fewlabel label FILE" in run(
        "fewlabel", "label", "--out", tmp_path, "--port", 0, status=2
    )


def test_a_store_that_cannot_be_written_has_the_page_try_again(papers, tmp_path):
    with Server(tmp_path / "p", papers, "--criteria", "heart", "--encoder", "none") as server:
        server.folder = tmp_path / "p"
        sent = decision(server, id="heart0")
        with closing(sqlite3.connect(server.folder / "labels.sqlite")) as database:
            database.execute("ALTER TABLE offers RENAME TO away")
            status, message, _ = send(server, "/api/decide", sent)
            assert status == 503
            assert "can be written to" in message
            database.execute("ALTER TABLE away RENAME TO offers")
        assert send(server, "/api/decide", sent)[0] == 200
