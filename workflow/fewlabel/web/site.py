"""What one server serves, and to whom."""

import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from fewlabel.project import team
from fewlabel.project.home import Home
from fewlabel.web.workspace import Workspace


@dataclass
class Site:
    """A home folder with its projects, or else one project alone, as `fewlabel label` has it."""

    # The owner's.
    token: str
    home: Home | None = None
    sole_project: Path | None = None
    # The owner's name there. It is the server's own, since two may serve one project.
    labeller: str | None = None
    # Where a network reaches the server: "https://HOST[:PORT]". None keeps it to this machine.
    public_url: str | None = None
    workspace: Workspace = field(default_factory=Workspace)
    # What each person's next page is to tell them, by their address: (kind, text).
    messages: defaultdict[str, list[tuple[str, str]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def is_owners(self, token: str) -> bool:
        """Whether this is the owner's token."""
        return secrets.compare_digest(team.token_hash(token), team.token_hash(self.token))

    def folder_of(self, name: str | None) -> Path | None:
        """The project that an address names, if there is one."""
        if self.home is None:
            return self.sole_project if name is None else None
        return None if name is None else self.home.find(name)
