"""`fewlabel.Project`."""

from pathlib import Path

from fewlabel.project import project
from fewlabel.project.store import FILE


class Project(project.Project):
    """A labelling project. A folder that `fewlabel run` has worked in opens as one, too."""

    def __init__(self, folder: project.File) -> None:
        if not (Path(folder).expanduser() / FILE).exists():
            from fewlabel.pipeline.directory import ensure_store

            ensure_store(Path(folder).expanduser())
        super().__init__(folder)
