"""`fewlabel label`."""

import sys
import threading
from argparse import Namespace

from fewlabel.api.project import Project
from fewlabel.cli.options import column_options
from fewlabel.cli.questions import task_options
from fewlabel.pipeline.directory import ensure_store
from fewlabel.project import team
from fewlabel.project.home import kept_token
from fewlabel.project.review.searches import DETAILS
from fewlabel.project.state import default_labeller
from fewlabel.project.store.schema import FILE
from fewlabel.web.server import listen, serve
from fewlabel.web.site import Site
from fewlabel.web.workspace import Desk


def main(options: Namespace) -> int:
    """Start or resume a project, and serve its page."""
    with listen(options.port) as listener, open_project(options) as project:
        with project.changing() as state:
            earlier = state.settings.get("labellers", {}).get(default_labeller())
            team.set_owner(state, labeller := state.person(options.labeller or earlier))
        site = Site(kept_token(project.folder / "work"), None, project.folder, labeller)
        site.workspace.desks[project.folder] = Desk(project)
        threading.Thread(target=project.warm_up, daemon=True).start()
        serve(site, listener, not options.no_browser)
    return 0


def open_project(options: Namespace) -> Project:
    """The project in `--out`, with the files and the task that the flags give."""
    out, task, reading = options.out, task_options(options), column_options(options)
    reading |= {name: given for name in DETAILS if (given := getattr(options, name)) is not None}
    if not (out / FILE).exists():
        ensure_store(out)
    if options.files and not (out / FILE).exists():
        encoder = options.encoder != "none" and options.encoder
        project = Project.create(out, options.files, encoder=encoder, **task, **reading)
        with project.reading() as state:
            notes = state.import_notes
    else:
        project = Project(out)
        with project.changing():
            if "questions" in task:
                project.set_questions(task["questions"])
            elif task:
                project.set_task(**task)
            notes = project.add(options.files, options.source, **reading) if options.files else []
            if options.encoder:
                project.use_encoder(None if options.encoder == "none" else options.encoder)
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    return project
