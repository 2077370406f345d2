"""The input files of a run, into the project of its working directory.

Use it within `State.changing`.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from fewlabel.ingest.dataset.snapshot import Snapshot
from fewlabel.ingest.rows import Columns, ParsedRows
from fewlabel.project import codebook, snapshot
from fewlabel.project.files.input_labels import infer_question, inferred_task
from fewlabel.project.files.sources import FileImport, last_imports
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT

File = tuple[Path, ParsedRows]


@dataclass
class RunInput:
    """What the store remembers of the files that were last run on."""

    # Of the files, the options and the code. While it stays, the files are not read again.
    digest: str = ""
    question: int = 0
    # The imports of the labelled files and of the unlabelled ones, and all sources that runs added.
    labelled: list[int] = field(default_factory=list)
    unlabelled: list[int] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    columns: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    exporters: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, state: State) -> Self:
        """As stored. In the store of an earlier release's run, all sources are a run's."""
        earlier = {"sources": list(state.sources)} if "datasets" in state.settings else {}
        return cls(**state.settings.get("run_input", earlier))

    def question_in(self, state: State) -> Question:
        """The question that the files' labels answer."""
        asked = (question for question in state.questions if question.number == self.question)
        return next(asked, state.question(required=False))

    def snapshot(self, state: State) -> Snapshot:
        """The rows to train on."""
        columns = Columns(**self.columns)
        found = snapshot.of_input(
            state, self.question_in(state), self.labelled, self.unlabelled, self.sources, columns
        )
        found.notes, found.exporters = self.notes + found.notes, self.exporters
        return found


def import_input(
    state: State,
    digest: str,
    whole: ParsedRows,
    labelled: Sequence[File],
    unlabelled: Sequence[File],
) -> list[str]:
    """Bring the store up to date with the files, and return the notes on decisions that it had.

    Args:
        state: The project.
        digest: As in `RunInput`.
        whole: The labelled files, as they were read together.
        labelled: Each of them with its rows.
        unlabelled: The unlabelled files that are small enough to be kept.
    """
    before, question = RunInput.of(state), _question_for(state, whole)
    names = {path.name for path, _ in [*labelled, *unlabelled]}
    # A file may have been renamed, so it may be any earlier input that is not among these.
    gone = [
        n
        for n, entry in last_imports(state).items()
        if n in before.sources and entry.name not in names
    ]
    imports, notes = [], []
    for path, parsed in [*labelled, *unlabelled]:
        entry = FileImport(state, path, parsed).run(replaces=gone, question=question)
        gone = [number for number in gone if number != entry.source]
        imports.append(entry)
        notes += [note for note in entry.notes if note not in parsed.notes]
    now = RunInput(
        digest,
        question.number if question else 0,
        [entry.number for entry in imports[: len(labelled)]],
        [entry.number for entry in imports[len(labelled) :]],
        sorted({*before.sources, *(entry.source or 0 for entry in imports)}),
        whole.columns.model_dump(),
        whole.notes,
        whole.exporters,
    )
    state.store.set(run_input=asdict(now))
    if "datasets" in state.settings:
        state.store.set(columns=now.columns)
    return notes if any(entry.origin != INPUT for entry in state.log) else []


def _question_for(state: State, parsed: ParsedRows) -> Question | None:
    """The question that the labels answer. Another label column is another question."""
    classes, positive, multi_label = inferred_task(parsed)
    if not classes:
        return None
    present = {name for row in parsed.rows for name in row.fields or ()}

    def fits(question: Question) -> bool:
        columns = question.options.get("columns", [])
        if not question.options.get("inferred") or columns == parsed.columns.label:
            return True
        was_renamed = not set(columns) & present
        return was_renamed and (question.screens or bool(question.classes.keys() & set(classes)))

    last = RunInput.of(state).question
    for question in sorted(state.questions, key=lambda question: question.number != last):
        if fits(question):
            task = sorted(question.classes), question.positive, question.multi_label
            if task == (classes, positive, multi_label) or _has_been_worked_on(state, question):
                return question
            codebook.remove_question(state, question)
            break
    for question in [q for q in state.questions if not _has_been_worked_on(state, q)]:
        codebook.remove_question(state, question)
    return infer_question(state, parsed)


def _has_been_worked_on(state: State, question: Question) -> bool:
    """Whether it is more than what an earlier input's labels made it."""
    decided = (entry for entry in state.log if entry.question == question.number)
    edited = state.settings.get("edits") or not question.options.get("inferred")
    return bool(edited) or any(entry.origin != INPUT for entry in decided)
