"""The app in the test's own process, with a client for each person."""

from starlette.testclient import TestClient

import fewlabel
from fewlabel.project import team
from fewlabel.project.home import Home
from fewlabel.web.app import build_app
from fewlabel.web.guards import COOKIE, place_of
from fewlabel.web.site import Site

ORIGIN = "http://127.0.0.1:8765"


class Client:
    """One person at one project, or at home. Paths are those of the routes."""

    def __init__(self, app, token, project=None):
        self.token = token
        self.root = place_of(token) + (f"/p/{project.folder.name}" if project else "")
        headers = {"Origin": ORIGIN, "Cookie": f"{COOKIE}={token}"}
        self.http = TestClient(app.asgi, ORIGIN, headers=headers, follow_redirects=False)

    def get(self, path, status=200, **query):
        return _checked(self.http.get(self.root + path, params=query or None), status)

    def post(self, path, status=303, **fields):
        """Send a form. A list gives a field several times."""
        return _checked(self.http.post(self.root + path, data=fields), status)

    def send(self, path, value, status=200):
        """Send JSON, as a script does."""
        return _checked(self.http.post(self.root + path, json=value), status)

    def upload(self, path, file, status=303, **query):
        query = {"name": file.name} | query
        sent = self.http.post(self.root + path, params=query, content=file.read_bytes())
        return _checked(sent, status)

    def follow(self, response):
        """The page that a form led to."""
        return _checked(self.http.get(response.headers["location"]), 200)


def _checked(response, status):
    assert status in (None, response.status_code), (response.status_code, response.text[:2000])
    return response


class App:
    """`fewlabel app` on a home folder."""

    def __init__(self, folder):
        self.site = Site("the-owners-token", Home(folder))
        self.asgi = build_app(self.site)

    def create(self, files, name="study", **task):
        """A project with no encoder, whose owner is Ann."""
        project = fewlabel.Project.create(
            self.site.home.folder / name, files, **{"encoder": False} | task
        )
        with project.changing() as state:
            team.set_owner(state, "Ann")
        return project

    def owner(self, project=None):
        return Client(self, self.site.token, project)

    def invite(self, project, name):
        with project.changing() as state:
            return Client(self, team.invite(state, name), project)

    def wait(self, project, job):
        """The job of this name, once it has ended."""
        return self.site.workspace.desks[project.folder].jobs.wait(job)
