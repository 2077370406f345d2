"""An exporter is a database or a labelling tool whose files fewlabel recognises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fewlabel.ingest.formats.table import Record

# Turns the records that a program writes into one for each text, with its labels in cells. It is
# also given the file that is being read, for its notes and errors.
Reshape = Callable[[Any, Iterator[Record]], Iterator[Record]]


@dataclass(frozen=True)
class Exporter:
    """How to recognise a program's files, and what their columns mean.

    Headings are separated by spaces, written as `headings.meaning` gives them, and in order of
    preference.
    """

    name: str
    # A table is this exporter's if it has all the headings of one of these sets, if a cell of its
    # first records matches `cell_mark`, or if those records pass `fits`.
    marks: tuple[str, ...] = ()
    cell_mark: str | None = None
    fits: Callable[[Sequence[Record]], bool] | None = None
    # Whether it exports references, whose other columns describe them and are no labels.
    bibliographic: bool = True
    # The columns, or the tags, of each role. The title and the abstract make the text.
    title: str = ""
    abstract: str = ""
    id: str = ""
    label: str = ""
    notes: str = ""
    pmid: str = ""
    # Where users name the columns of answers: what its templates call them.
    questions: str = ""
    # Its own columns that are neither text nor label, whatever they hold.
    metadata: str = ""
    # What the values of its label columns stand for. None is unlabelled.
    values: Mapping[str, str | None] = field(default_factory=dict)
    # A pattern for the codes that it puts into a tagged title or abstract, as for italics.
    markup: str = ""
    # A pattern for what it puts between several labels, besides the usual `;` and `|`.
    separator: str = ""
    # Whether an empty list is a record that nobody has labelled, where no record has two labels.
    empty_is_unlabelled: bool = False
    reshape: Reshape | None = None
