"""Hosts, origins and cookies; HTTPS; and the routes of `fewlabel label` that scripts rely on."""

import shutil
import socket
import sqlite3
import ssl
import subprocess
from contextlib import closing

import httpx
import pytest
from starlette.testclient import TestClient

from fewlabel import cli
from fewlabel.web.app import build_app
from fewlabel.web.guards import place_of
from fewlabel.web.site import Site
from support.app import ORIGIN
from support.page import Server

BROWSER = {"Sec-Fetch-Mode": "navigate"}


@pytest.fixture
def project(app, tmp_path):
    (file := tmp_path / "rows.csv").write_text(
        "id,text,url\na,<script>alert(1)</script> heart,javascript:alert(1)\n"
        "b,soil,https://example.org/b\n"
    )
    return app.create(file, criteria="heart")


@pytest.fixture
def script(project):
    """A client of `fewlabel label`, with the cookie that the first version set."""
    asgi = build_app(Site("secret", sole_project=project.folder))
    headers = {"Origin": ORIGIN, "Cookie": "fewlabel-8765-token=secret"}
    with TestClient(asgi, ORIGIN, headers=headers, follow_redirects=False) as client:
        yield client


def decision(project, /, **changes):
    sent = {"project": project.settings["identity"], "request": "r1", "by": "first"}
    return sent | {"action": "label", "id": "a", "labels": ["include"]} | changes


def test_the_first_versions_routes_answer_to_the_owners_token(script, project):
    pages = "/ /start /progress /prisma.svg /records /record?id=a /export?format=csv /api/activity"
    for path in [*pages.split(), "/api/opinion?id=a&by=first", "/style.css"]:
        assert script.get(path).status_code == 200, path
        assert script.get(path, headers={"Cookie": "fewlabel-8765-token=no"}).status_code == 403
    offered = script.post("/api/queue", json={"by": "first", "held": ["b"]}).json()["records"]
    assert [record["id"] for record in offered] == ["a"]
    for _ in range(2):
        tally = script.post("/api/decide", json=decision(project)).json()
    assert tally == {"labelled": 1, "total": 2, "found": 1}
    assert script.get("/api/last?by=first").json()["request"] == "r1"
    script.post("/api/decide", json=decision(project, action="undo", request="r2", undoes="r1"))
    named = script.post("/labeller", data={"labeller": "sécond"}).headers["set-cookie"]
    cookies = {"Cookie": f"fewlabel-8765-token=secret; {named.partition(';')[0]}"}
    script.post("/record", data={"id": "a", "labels": "exclude"}, headers=cookies)
    done = [(entry["labeller"], entry["action"]) for entry in project.history("a")]
    assert done == [("first", "label"), ("first", "undo"), ("sécond", "label")]
    form = {"task": "screening", "criteria": "soil", "target": "90", "keywords": "a, b"}
    assert script.post("/start", data=form).headers["location"] == "/"
    assert (project.settings["classes"]["include"], project.settings["overlap"]) == ("soil", False)


def test_a_browser_gets_a_cookie_for_its_own_path_and_gives_up_the_old_one(script):
    for path, headers in (("/records?q=a&token=secret", {"Cookie": ""}), ("/records?q=a", {})):
        answer = script.get(path, headers=BROWSER | headers)
        assert answer.headers["location"] == f"{place_of('secret')}/records?q=a"
        new, *old = answer.headers.get_list("set-cookie")
        assert "HttpOnly" in new
        assert f"Path={place_of('secret')}/;" in new
    assert "Max-Age=0" in old[0]
    refused = script.get("/records", headers=BROWSER | {"Cookie": ""})
    assert (refused.status_code, place_of("secret") in refused.text) == (403, False)


def test_a_scripts_cookie_jar_is_let_in_by_the_link(script):
    del script.headers["Cookie"]
    assert script.get("/?token=secret", follow_redirects=True).status_code == 200
    assert script.get("/api/last").status_code == 200


@pytest.mark.parametrize(
    "host", ["example.org", "localhost.example.org", "a@localhost", "[", "localhost:x"]
)
def test_another_host_name_is_refused(script, host):
    assert script.get("/?token=secret", headers={"Host": host}).status_code == 400


def test_a_tunnel_may_use_another_port(script):
    headers = {"Host": "localhost:9000", "Cookie": "fewlabel-9000-token=secret"}
    assert script.get("/", headers=headers).status_code == 200


@pytest.mark.parametrize("origin", ["", "null", "http://example.org", "http://127.0.0.1:1"])
def test_another_site_cannot_write(script, project, origin):
    answer = script.post("/api/decide", json=decision(project), headers={"Origin": origin})
    assert (answer.status_code, project.history("a")) == (403, [])


def test_a_decision_is_refused_for_good_only_if_it_is_wrong(script, project):
    def status(**changes):
        return script.post("/api/decide", json=decision(project, **changes)).status_code

    assert script.post("/api/decide", content="{").status_code == 400
    assert (status(labels=["other"]), status(project="another")) == (400, 503)
    with closing(sqlite3.connect(project.folder / "labels.sqlite")) as database:
        database.execute("ALTER TABLE offers RENAME TO away")
        assert status() == 503
        database.execute("ALTER TABLE away RENAME TO offers")
    assert status() == 200


def test_text_stays_text_and_links_are_web_links(script):
    page = script.get("/record?id=a")
    assert "&lt;script&gt;" in page.text
    assert "javascript:" not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert 'href="https://example.org/b"' in script.get("/record?id=b").text


def test_scripts_are_javascript_whatever_the_system_says(script, monkeypatch):
    monkeypatch.setattr("starlette.responses.guess_type", lambda _: ("text/plain", None))
    assert script.get("/static/shell.js").headers["content-type"].startswith("text/javascript")
    assert script.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("app --public-url http://lab.example --behind-proxy", "give https://HOST"),
        ("app --public-url https://lab.example", "either --certificate, or --behind-proxy"),
        ("app --host 127.0.0.1", "need --certificate"),
        ("app --public-url https://a --host 127.0.0.1 --port 0 --certificate no.pem", "as PEM"),
        ("app --port BUSY", "--port"),
        ("label --port 0", "fewlabel label FILE"),
    ],
)
def test_flags_that_cannot_work_say_what_to_do(flags, advice, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        flags = flags.replace("BUSY", str(busy.getsockname()[1])).split()
        assert cli.main([*flags, "--home" if "app" in flags else "--out", str(tmp_path)]) == 2
    assert advice in capsys.readouterr().err


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_it_serves_https_itself(tmp_path):
    program = shutil.which("openssl") or pytest.skip("needs openssl, to make a certificate")
    pem, key, port = tmp_path / "cert.pem", tmp_path / "key.pem", free_port()
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext"
    made = [program, *request.split(), "subjectAltName=IP:127.0.0.1", "-out", pem, "-keyout", key]
    subprocess.run(made, check=True, capture_output=True)
    flags = ["--public-url", f"https://127.0.0.1:{port}", "--host", "127.0.0.1", "--port", port]
    trust = ssl.create_default_context(cafile=pem)
    with (
        Server(tmp_path / "home", *flags, "--certificate", pem, "--key", key, app=True) as server,
        httpx.Client(verify=trust, trust_env=False, timeout=60) as client,
    ):
        entered = client.get(server.link)
        assert "Secure" in entered.headers["set-cookie"]
        practice = f"{server.address}{entered.headers['location']}practice"
        assert client.post(practice, headers={"Origin": server.address}).status_code == 303
        with pytest.raises(httpx.TransportError):
            client.get(server.link.replace("https", "http"))
    (kept,) = (tmp_path / "home").glob(".fewlabel/page-token*")
    assert kept.stat().st_mode & 0o077 == 0


def test_behind_a_proxy_it_refuses_what_came_over_plain_http(app, project):
    public, port = "https://lab.example", free_port()
    flags = ["--public-url", public, "--behind-proxy", "--port", port]
    with (
        Server(app.site.home.folder, *flags, app=True) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as proxy,
    ):
        link = f"/?token={server.token}"
        for headers in ({}, {"X-Forwarded-Proto": "http", "Host": "lab.example"}):
            assert "Plain HTTP is refused" in proxy.get(link, headers=headers).text
        proxy.headers.update({"X-Forwarded-Proto": "https", "Host": "lab.example"})
        assert proxy.get(link, headers={"Host": "other.example"}).status_code == 400
        proxy.headers["Cookie"] = proxy.get(link).headers["set-cookie"].partition(";")[0]
        team = f"{place_of(server.token)}/p/study/team"
        for origin, status in (("http://lab.example", 403), (public, 303)):
            sent = proxy.post(f"{team}/invite", data={"name": "Ben"}, headers={"Origin": origin})
            assert sent.status_code == status
        assert f"{public}/p/study/?token=" in proxy.get(team).text
