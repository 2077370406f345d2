"""The list of projects, and the ways to start one."""

import threading
from pathlib import Path
from urllib.parse import quote

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import practice, team
from fewlabel.project.counts import count
from fewlabel.project.home import Home, Summary, archive, is_archived, tidy_title
from fewlabel.project.methods.files import add_files
from fewlabel.project.state import State, new_state
from fewlabel.project.store.schema import FILE
from fewlabel.project.uploads import Upload
from fewlabel.project.wording import counted
from fewlabel.web import upload_form
from fewlabel.web.routing import Access, Area
from fewlabel.web.task_form import add_typed_question
from fewlabel.web.visit import Visit

area = Area()
upload_form.add_routes(area, "/new", Access.HOME)
# A backup holds the PDFs too.
MAX_BACKUP_BYTES = 32 << 30
# So that two new projects of one name get two folders.
_creating = threading.Lock()


def _home(visit: Visit) -> Home:
    assert visit.site.home is not None
    return visit.site.home


def _path(folder: Path) -> str:
    return f"/p/{quote(folder.name, safe='')}/"


def _summary(visit: Visit, folder: Path) -> Summary:
    if folder in visit.site.workspace.desks:
        try:
            with visit.site.workspace.using(folder) as desk, desk.project.reading() as state:
                return _home(visit).summary(folder, state)
        except InputError as error:
            return Summary(folder.name, problem=str(error))
    return _home(visit).summary(folder)


@area.get("/", Access.HOME)
def projects(visit: Visit) -> Response:
    """Each project with its progress."""
    listed = [
        {
            "name": folder.name,
            "path": _path(folder),
            "summary": _summary(visit, folder),
            "archived": is_archived(folder),
        }
        for folder in _home(visit).projects()
    ]
    return visit.render(
        "home/projects.html",
        projects=listed,
        folder=_home(visit).folder,
        batch=upload_form.new_batch_name(),
        backup_limit=MAX_BACKUP_BYTES,
    )


@area.get("/new", Access.HOME, examples=[{"batch": "0" * 16}])
def new_project(visit: Visit) -> Response:
    """How the dropped files were read, and the form for the task."""
    return visit.render(
        "home/new.html", batch=upload_form.batch_of(visit), owner=_home(visit).owner
    )


@area.post("/new", Access.HOME)
def create(visit: Visit) -> Response:
    """Make the project, whole or not at all."""
    batch, home = upload_form.batch_of(visit), _home(visit)
    title, uploads = tidy_title(visit.text("title")), batch.ready()
    with _creating:
        with new_state(batch.folder / "project" / FILE) as state:
            state.store.set(title=title, encoder=None if "encoder" in visit.fields else False)
            team.set_owner(state, visit.text("owner") or home.owner)
            if visit.text("task") in ("screening", "classifying"):
                add_typed_question(visit, state)
            notes = [note for upload in uploads for note in _take_in(visit, state, upload)]
            welcome = _welcome(state)
            home.remember_owner(team.owner(state))
        folder = (batch.folder / "project").rename(home.free_folder(title))
    batch.discard()
    visit.say(welcome, notes)
    return visit.go(_path(folder))


def _take_in(visit: Visit, state: State, upload: Upload) -> list[str]:
    """Add a file, and give the notes that its preview did not show."""
    reading = upload.reading
    if visit.text("task") == "later" and "label" not in reading.options:
        reading.options["ignore_labels"] = True
    notes = add_files(state, upload.path, reading.options)
    return [note for note in notes if note not in reading.notes and "new source" not in note]


def _welcome(state: State) -> str:
    counts = count(state, state.question(required=False))
    text = f"The project has {counted(counts.records, 'record')}"
    if counts.duplicates:
        text += f", {counted(counts.duplicates, 'of them a duplicate', 'of them duplicates')}"
    if counts.labelled:
        text += f". Your files had decisions for {counts.labelled:,}"
    if counts.task == "screening":
        text += ". For the PRISMA diagram, give each file's database and date under Searches"
    return f"{text}."


@area.post("/practice", Access.HOME)
def start_practice(visit: Visit) -> Response:
    """Make a practice project, and open it."""
    with _creating:
        practice.create_practice(folder := _home(visit).free_folder("practice"), _home(visit).owner)
    visit.say("These abstracts are invented, so try anything. Press I to include, or E to exclude.")
    return visit.go(_path(folder))


@area.upload("/restore", Access.HOME, limit=MAX_BACKUP_BYTES)
def restore(visit: Visit) -> Response:
    """Make a further project from a backup."""
    with _creating:
        folder = _home(visit).restore(visit.file)
    visit.say("The backup is restored, as a project of its own. Reviewers need new invitations.")
    return visit.go(f"{_path(folder)}progress")


@area.post("/archive", Access.HOME)
def set_archived(visit: Visit) -> Response:
    """Put a project away, or bring it back."""
    if (folder := _home(visit).find(visit.fields.get("name", ""))) is None:
        raise InputError("That project is no longer here. Reload the page.")
    archive(folder, away := "back" not in visit.fields)
    visit.say(
        "The project is archived. Nothing is deleted, but its reviewers cannot open it."
        if away
        else "The project is back."
    )
    return visit.go("/")
