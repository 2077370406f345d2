"""The columns that fewlabel adds to a table of records, and the mark that names an export."""

import html
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.table import Cell, cell_text, cell_values
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT

PREFIX = "fewlabel_"
# The columns to fill in. The last one lists the notes so far, and is not read back.
LABEL, NOTE = headings.FEWLABEL_LABEL, "fewlabel_note"
REASON, NOTES = "fewlabel_reason", "fewlabel_notes"
# What names the record, the decision that stood on it, and the export.
RECORD, DECISION, EXPORT = "fewlabel_record", "fewlabel_decision", "fewlabel_export"
# What a new project needs: each record's decisions, and in one row the setup. Both are JSON.
HISTORY, SETUP = "fewlabel_history", "fewlabel_setup"
# The project's settings that the setup holds.
OPTIONS = ("overlap", "target_recall", "keywords")
# A person's label or else the model's. It is not read back.
CODED = "fewlabel_coded"
# The label, reason and coded cells as they were exported, as JSON. One person's export also has
# that person's name there.
AS_EXPORTED, OWNER = "fewlabel_as_exported", "for"
# A record's text, where the columns that the setup names do not give it.
TEXT = "fewlabel_text"
# How a record of a sheet for review was chosen.
CHOSEN = "fewlabel_chosen"
# An audit sample also says its order, its pool's size, and the positives known when it was drawn.
DRAW, POOL, FOUND = "fewlabel_draw", "fewlabel_pool", "fewlabel_found"
ASREVIEW = "asreview_label"

_IN_A_NOTE = re.compile(rf"({PREFIX}\w+): (.*)", re.DOTALL)
_PARAGRAPH = re.compile("<p>(.*)</p>", re.DOTALL)


def column_of(name: str, question: Question, first: Question) -> str:
    """One of fewlabel's columns for a question. All but the first add their name."""
    return name if question.number == first.number else f"{name}_{headings.fold(question.name)}"


def coded_column(question: Question, first: Question, name: str = CODED) -> str:
    """A question's column of codes, or another column about them."""
    # Two underscores, so that no question's name can make another's heading.
    return name if question.number == first.number else f"{name}__{headings.fold(question.name)}"


def joined(labels: Labels) -> str:
    """Labels as a cell holds them."""
    return ";".join(labels) or headings.NO_CLASS


def as_written(note: str) -> str:
    """A note as it was before Zotero made HTML of it."""
    return html.unescape(match[1]) if (match := _PARAGRAPH.fullmatch(note)) else note


def our_cells(fields: Mapping[str, Cell]) -> dict[str, str]:
    """fewlabel's cells of a row, however their headings were retyped. RIS has them in notes."""
    lines = [
        part
        for note in map(as_written, cell_values(fields.get("N1", ())))
        for part in (note.split(", ") if note.startswith(RECORD) else [note])
    ]
    cells = {match[1]: match[2].strip() for match in map(_IN_A_NOTE.fullmatch, lines) if match}
    for name, cell in fields.items():
        if (plain := headings.fold(name)).startswith(PREFIX):
            cells[plain] = cell_text(cell)
    return cells


def without_ours(fields: Mapping[str, Cell]) -> dict[str, Cell]:
    """A record's fields, less what an earlier export added to them."""
    kept = {name: cell for name, cell in fields.items() if not name.startswith(PREFIX)}
    if "TY" in kept and (cell := kept.get("N1")):
        notes = cell_values(cell)
        own = tuple(
            note for note in notes if not as_written(note).startswith((PREFIX, "fewlabel rank"))
        )
        if own != notes:
            kept["N1"] = own
    return kept


@dataclass(frozen=True)
class Mark:
    """Says of an export what the project was like, so that the export need not be remembered."""

    project: str
    moment: int
    pool: int
    # The question that `fewlabel_label` is for.
    question: int
    # A sheet for review has its label cells empty. A whole export has them filled in, and one
    # person's has only what that person decided.
    kind: Literal["sheet", "whole", "own"]
    # Tells this project's log from that of a copy of it, which has gone its own way.
    stamp: str

    @classmethod
    def now(cls, state: State, question: Question, kind: Literal["sheet", "whole", "own"]) -> Self:
        """For an export that is being made."""
        return cls(
            cls.project_of(state),
            len(state.log),
            len(state.records),
            question.number,
            kind,
            _stamp(state, len(state.log)),
        )

    @staticmethod
    def project_of(state: State) -> str:
        """What the marks of a project's exports start with."""
        return str(state.settings.get("mark") or state.settings["identity"][:8])

    def __str__(self) -> str:
        return f"{self.kind}-{self.project}-{self.moment}-{self.pool}-{self.question}-{self.stamp}"

    def is_of(self, state: State) -> bool:
        """Whether this project was once as the mark says."""
        is_reached = self.project == self.project_of(state) and self.moment <= len(state.log)
        return is_reached and self.stamp == _stamp(state, self.moment)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The mark that a cell holds, if it does."""
        pattern = r"(sheet|whole|own)-(\w{8})-(\d{1,9})-(\d{1,9})-(\d{1,9})-(\w{8})"
        if (match := re.fullmatch(pattern, text.strip().lower())) is None:
            return None
        return cls(match[2], int(match[3]), int(match[4]), int(match[5]), match[1], match[6])  # type: ignore[arg-type]


def _stamp(state: State, moment: int) -> str:
    """A checksum of the last decisions before a moment. An input's are the same in every run."""
    last = state.log[max(moment - 10, 0) : moment]
    said = [(d.record, d.classes, None if d.origin == INPUT else d.time) for d in last]
    return f"{zlib.crc32(repr(said).encode()):08x}"
