"""`fewlabel label`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from fewlabel.cli.options import column_options
from fewlabel.core.errors import InputError
from fewlabel.ingest.class_file import read_classes
from fewlabel.pipeline.directory import ensure_store
from fewlabel.project.desk import Desk
from fewlabel.project.store import FILE
from fewlabel.web.server import listen, serve


def main(options: Namespace) -> int:
    """Start or resume a project, and serve its page."""
    with listen(options.port) as listener, _project(options) as desk:
        serve(desk, listener, desk.sit_down(options.labeller), not options.no_browser)
    return 0


def _project(options: Namespace) -> Desk:
    out, task = options.out, _task(options)
    if not (out / FILE).exists():
        ensure_store(out)
    if options.files and not (out / FILE).exists():
        encoder = options.encoder != "none" and options.encoder
        desk = Desk.create(out, options.files, encoder=encoder, **task, **column_options(options))
        notes = [note for file in desk.files() for note in file["notes"]]
    else:
        desk = Desk(out)
        notes = desk.add(options.files, **column_options(options)) if options.files else []
        if task:
            desk.set_task(**task)
        if options.encoder:
            desk.use_encoder(None if options.encoder == "none" else options.encoder)
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    return desk


def _task(options: Namespace) -> dict[str, Any]:
    classes: Any = options.classes
    if classes is not None and "," in classes and not Path(classes[:200]).is_file():
        classes = [name.strip() for name in classes.split(",") if name.strip()]
    elif classes is not None:
        if not Path(classes).is_file():
            raise InputError(f"--classes {classes}: give a file, or names with commas between.")
        classes = read_classes(Path(classes))
    given = {
        "criteria": options.criteria,
        "classes": classes,
        "multi_label": options.multi_label or None,
    }
    return {name: value for name, value in given.items() if value is not None}
