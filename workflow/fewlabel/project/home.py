"""A folder of projects, as `fewlabel app` shows it."""

import json
import os
import re
import tempfile
import unicodedata
import zlib
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from itertools import count as numbers
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.project import team
from fewlabel.project.counts import count
from fewlabel.project.migration import open_state
from fewlabel.project.state import State, default_labeller
from fewlabel.project.store.backups import restore_backup
from fewlabel.project.store.schema import FILE

MAX_TITLE = 120
# A file of this name in a project's folder takes it off the list, and closes it to its reviewers.
ARCHIVED = "archived"


def title_of(state: State) -> str:
    """What a project is called."""
    return str(state.settings.get("title") or state.store.path.parent.name)


def tidy_title(title: str) -> str:
    """A title as it is kept."""
    if not 0 < len(title := " ".join(title.split())) <= MAX_TITLE:
        raise InputError(f"Give the project a name, of at most {MAX_TITLE} characters.")
    return title


def kept_token(folder: Path) -> str:
    """The owner's token, in a file for their eyes only, so that pages work after a restart."""
    user = os.getuid() if hasattr(os, "getuid") else zlib.crc32(bytes(Path.home()))
    path = folder / f"page-token-{user}"
    folder.mkdir(exist_ok=True)
    path.touch(0o600)
    if not path.read_text():
        path.write_text(team.new_token())
    return path.read_text()


@dataclass(frozen=True)
class Summary:
    """What the list shows of a project. The counts are those of its first question."""

    title: str
    task: str | None = None
    records: int = 0
    decided: int = 0
    conflicts: int = 0
    reviewers: int = 0
    owner: str = ""
    changed: float = 0
    # Why it cannot be opened.
    problem: str | None = None


def summarise(state: State) -> Summary:
    """A project in a few counts."""
    counts = count(state, state.question(required=False))
    return Summary(
        title_of(state),
        counts.task,
        counts.asked,
        counts.labelled,
        len(counts.conflicts),
        sum(not entry.revoked for entry in team.reviewers(state)),
        team.owner(state),
        state.store.path.stat().st_mtime,
    )


class Home:
    """Each folder in it that has a store is a project."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        # For the app's own files, such as uploads that are not yet a project.
        self.own = self.folder / ".fewlabel"
        self.scratch = self.own / "uploads"
        try:
            self.scratch.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{folder}: cannot be written ({error.strerror}). Choose another with --home."
            ) from error

    def projects(self) -> list[Path]:
        """The projects' folders, the last changed first."""
        stores = sorted(self.folder.glob(f"*/{FILE}"), key=lambda path: -path.stat().st_mtime)
        return [store.parent for store in stores]

    def find(self, name: str) -> Path | None:
        """The folder of the project with this name. A name is never taken for a path."""
        found = (folder for folder in self.folder.iterdir() if folder.name == name)
        return next((folder for folder in found if (folder / FILE).is_file()), None)

    def free_folder(self, title: str) -> Path:
        """A folder for a new project, named after its title."""
        plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
        stem = "-".join(re.findall(r"[a-z0-9]+", plain))[:40].strip("-") or "project"
        folders = (self.folder / (stem + f"-{n}" * (n > 1)) for n in numbers(1))
        return next(folder for folder in folders if not folder.exists())

    @property
    def owner(self) -> str:
        """The name that the owner gave last, or else this machine's user's."""
        with suppress(FileNotFoundError):
            return (self.own / "owner").read_text("utf-8")
        return default_labeller()

    def remember_owner(self, name: str) -> None:
        """Keep the owner's name for their next project."""
        (self.own / "owner").write_text(name, "utf-8")

    def restore(self, backup: Path) -> Path:
        """Make a further project from a backup, and return its folder.

        Its invitations are revoked, since the backup may be older than a revocation.
        """
        with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
            restore_backup(backup, made := Path(scratch, backup.stem.strip(". ") or "project"))
            with closing(open_state(made / FILE)) as state, state.changing():
                title = f"{title_of(state)[: MAX_TITLE - 11]} (restored)"
                state.store.set(title=title)
                for reviewer in team.reviewers(state):
                    team.revoke(state, reviewer.name)
            return made.rename(self.free_folder(title))

    def summary(self, folder: Path, state: State | None = None) -> Summary:
        """A project's summary. It is kept in a file, so that a closed project need not be read."""
        kept, changed = folder / "work" / "summary.json", (folder / FILE).stat().st_mtime
        with suppress(OSError, ValueError, TypeError):
            if (summary := Summary(**json.loads(kept.read_text()))).changed == changed:
                return summary
        try:
            if state is None:
                with closing(open_state(folder / FILE)) as opened:
                    opened.refresh()
                    summary = summarise(opened)
            else:
                summary = summarise(state)
        except InputError as error:
            return Summary(folder.name, changed=changed, problem=str(error))
        with suppress(OSError):
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps(asdict(summary)))
        return summary


def is_archived(folder: Path) -> bool:
    """Whether a project has been put away."""
    return (folder / ARCHIVED).is_file()


def archive(folder: Path, archived: bool) -> None:
    """Put a project away, or bring it back. Nothing is deleted."""
    if archived:
        (folder / ARCHIVED).touch()
    else:
        (folder / ARCHIVED).unlink(missing_ok=True)
