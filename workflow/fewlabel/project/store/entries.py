"""The rows of the store's tables that a project keeps in memory.

A *moment* is the number of decisions that had been made, and a *pool* the number of records that
the project had. Both only ever grow, so they say what was known when something happened.
"""

import time
from dataclasses import dataclass, field
from typing import Literal

Action = Literal[
    # A person's answer. From a third person it resolves a conflict, and from a file it replaces.
    "label",
    # A person's independent answer, which never overrules anybody.
    "vote",
    # A person's final answer, whatever others say.
    "settle",
    # A file's answer that stands beside the project's, and is a conflict if the two differ.
    "claim",
    # A Maybe: the record is put off.
    "skip",
    "note",
    "undo",
    # In version 1, the label of a file that was older than the record's decision.
    "overruled",
]
# The actions that give a record classes.
ANSWERS = ("label", "vote", "settle", "claim")

# How a record came before the labeller. `search` is any way of the labeller's own, and `required`
# is for records that the ranking cannot vouch for, such as those with no text.
Chosen = Literal[
    "ranked", "random", "audit", "pilot", "uncertain", "cover", "required", "search", "imported"
]
# Records that are drawn in these ways measure the model, so its opinion of them stays hidden.
AT_RANDOM = ("random", "audit", "pilot")
BY_MODEL = ("ranked", "uncertain", "cover")

# The origin of the decisions that people make in fewlabel, and of the labels in an input file.
DIRECT, INPUT = "direct", "input"
# The setting that counts, by source, the duplicates that version 1 did not keep as records.
UNLISTED = "unlisted_duplicates"


@dataclass(slots=True)
class Decision:
    """One entry of the log. One from a returned sheet has that file's name as its origin."""

    question: int
    record: int
    action: Action
    # The classes' numbers, which stay the same when a class is renamed.
    classes: tuple[int, ...] = ()
    labeller: str = ""
    time: float = field(default_factory=time.time)
    note: str = ""
    reason: str = ""
    origin: str = DIRECT
    # Which copy of which export it came from.
    sheet: str = ""
    chosen: Chosen = "imported"
    # The list of offers that the record was in, and its place there from 0.
    draw: int | None = None
    position: int | None = None
    # The duplicates whose decisions were in view, and which this one therefore follows.
    copies: tuple[int, ...] = ()
    replaces: int | None = None
    undoes: int | None = None
    # Shared by the decisions of one action, so that a retry adds none, and one undo takes all back.
    request: str | None = None
    number: int = 0

    @property
    def author(self) -> str:
        """The person who made it, or else the file that it came from."""
        return self.labeller or self.origin


# `duplicate` is the same publication or response again, and `equal` another one in the same words.
# Both share their decisions. `possible` awaits a person, who may find the two `distinct`.
# `unlinked` ends a link between copies that a correction has made different.
LinkKind = Literal[
    "duplicate", "equal", "possible", "distinct", "unlinked", "same study", "separate studies"
]


@dataclass(slots=True)
class Link:
    """What is known of two records. The last link of a pair stands. fewlabel's own has no name."""

    first: int
    second: int
    kind: LinkKind
    why: str = ""
    labeller: str = ""
    time: float = field(default_factory=time.time)
    number: int = 0


@dataclass(slots=True)
class Draw:
    """A list of records that were offered together, to a person or in a sheet."""

    question: int
    moment: int
    pool: int
    labeller: str
    number: int = 0


@dataclass(slots=True)
class Sample:
    """Records drawn at random from the `drawn_from` that had no answer, in the order drawn."""

    question: int
    # An audit measures. In a pilot round, every member of the team decides each record.
    kind: Literal["audit", "pilot"]
    moment: int
    pool: int
    drawn_from: int
    members: tuple[int, ...]
    number: int = 0


@dataclass(slots=True)
class Change:
    """Something other than a decision that was done to the project, in words for its team."""

    moment: int
    labeller: str
    description: str
    time: float = field(default_factory=time.time)
    number: int = 0


@dataclass(slots=True)
class Import:
    """A file that was taken in, with the number of its rows and the notes on reading it."""

    source: int | None
    name: str
    sha256: str
    rows: int
    notes: tuple[str, ...]
    # For a returned sheet, which copy it is. For a source's file, its options for reading.
    sheet: str = ""
    time: float = field(default_factory=time.time)
    number: int = 0


@dataclass(slots=True)
class Source:
    """A search, or a batch of records. `name` is its file's name, numbered if two share that."""

    name: str
    file: str
    database: str = ""
    origin: Literal["database", "register", "other", "previous"] = "database"
    searched: str = ""
    round: int = 0
    number: int = 0


@dataclass(slots=True)
class Labeller:
    """A person or a model. Files are not listed: a decision's origin names its file."""

    name: str
    kind: Literal["person", "model"] = "person"
    role: Literal["owner", "reviewer"] | None = None
    token_hash: str | None = None
    revoked: bool = False
