"""Every record with its label: a person's where there is one, and else the model's."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fewlabel.core.labels import label_lists
from fewlabel.ingest.records import records_frame
from fewlabel.ingest.writers.tables import write_table
from fewlabel.project.coding.predictions import Predictions
from fewlabel.project.files.columns import PREFIX, coded_column, joined, without_ours
from fewlabel.project.files.tables import RecordTable, texts
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State

if TYPE_CHECKING:
    import pandas as pd

PERSON, MODEL = "person", "model"
EXAMPLE_CHARACTERS = 400


@dataclass(slots=True)
class Code:
    """One record's answer to one question. All is None if it has none."""

    labels: Labels | None = None
    source: str | None = None
    # The people or the file that gave it, or the model.
    by: str | None = None
    # That a person would give exactly these labels.
    probability: float | None = None


def codes_of(
    state: State, question: Question, predicted: Predictions | None, earlier: dict[int, list[Code]]
) -> list[Code]:
    """A code for each record. A question applies where the `earlier` ones' codes say so."""
    codes: list[Code] = []
    guesses = [] if predicted is None else _guesses(question, predicted)
    for record, first in enumerate(state.records.first_copy):
        outcome = state.outcome(question, record)
        applies = all(
            wanted.intersection(earlier[other][record].labels or ())
            for other, wanted in question.only_if.items()
        )
        if first != record:
            codes.append(codes[first])
        elif applies and outcome.labels is not None:
            people = dict.fromkeys(side.decision.author for side in outcome.sides)
            codes.append(Code(outcome.labels, PERSON, "; ".join(people), 1.0))
        else:
            # A record that was added while the model ran has no guess yet.
            codes.append(guesses[record] if applies and record < len(guesses) else Code())
    return codes


def _guesses(question: Question, predicted: Predictions) -> list[Code]:
    if (flags := predicted.labels) is None:
        return []
    if question.multi_label:
        sure = np.where(flags, predicted.probabilities, 1 - predicted.probabilities).prod(1)
    else:
        sure = (flags * predicted.probabilities).sum(1)
    return [
        Code(tuple(sorted(labels)), MODEL, predicted.name, min(probability, 1.0))
        for labels, probability in zip(
            label_lists(flags, list(question.classes)), sure.tolist(), strict=True
        )
    ]


def coded_frame(state: State, codes: Sequence[Code]) -> "pd.DataFrame":
    """The table that `Project.coded` gives."""
    rows, ids = state.rows()[: len(codes)], state.records.ids
    firsts = state.records.grouped_by(("duplicate",))[: len(codes)]
    ours = {
        "source": [code.source for code in codes],
        "probability": np.array([code.probability for code in codes], float),
        "coded_by": [code.by for code in codes],
    }
    for row, id_, code in zip(rows, ids, codes, strict=False):
        fields = without_ours(row.fields or {}).items()
        row.fields = {"original_" * (name in ours) + name: cell for name, cell in fields}
        row.id, row.labels = id_, code.labels
    frame = records_frame(rows, [None if n == at else ids[n] for at, n in enumerate(firsts)])
    frame.insert(1, "labels", frame.pop("labels"))
    for place, (name, cells) in enumerate(ours.items(), 2):
        frame.insert(place, name, cells)
    return frame


def coded_columns(
    question: Question, codes: Sequence[Code], first: Question
) -> dict[str, pa.Array]:
    """An export's columns. All questions but the first add their name to each."""
    columns = {
        "coded": texts([None if code.labels is None else joined(code.labels) for code in codes]),
        "coded_source": texts([code.source for code in codes]),
        "coded_probability": pa.array(
            [code.probability and round(code.probability, 4) for code in codes], pa.float64()
        ),
        "coded_by": texts([code.by for code in codes]),
    }
    return {coded_column(question, first, PREFIX + name): cells for name, cells in columns.items()}


def write_coded(
    state: State, questions: Sequence[Question], codes: Mapping[int, Sequence[Code]], path: Path
) -> list[str]:
    """Write each record's id, its original columns, and its codes."""
    after: dict[str, pa.Array] = {}
    for question in questions:
        after |= coded_columns(question, codes[question.number], questions[0])
    size = len(codes[questions[0].number])
    ids, firsts = state.records.ids[:size], state.records.grouped_by(("duplicate",))[:size]
    duplicate_of = [None if first == at else ids[first] for at, first in enumerate(firsts)]
    after[f"{PREFIX}duplicate_of"] = texts(duplicate_of)
    fields = [without_ours(row.fields or {"text": row.text}) for row in state.rows()[:size]]
    before = {} if [own.get("id") for own in fields] == ids else {"id": texts(ids)}
    return RecordTable(fields, before, after).write(path)


def write_rows(rows: Iterable[dict[str, Any]], schema: pa.Schema, path: Path) -> list[str]:
    """Write a small table, and return notes for the user."""
    return write_table(pa.Table.from_pylist(list(rows), schema).to_batches(), schema, path)


def shortened(text: str) -> str:
    """A text as an example: on one line, and cut after a word."""
    text = " ".join(text.split())
    if len(text) <= EXAMPLE_CHARACTERS:
        return text
    return textwrap.wrap(text[: EXAMPLE_CHARACTERS + 1], EXAMPLE_CHARACTERS)[0] + "…"
