"""Answers as people see them: in an export, in a table, and beside a record."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any

import pyarrow as pa

from fewlabel.ingest.columns.headings import fold
from fewlabel.project.files.columns import PREFIX, joined
from fewlabel.project.files.tables import texts
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import AT_RANDOM
from fewlabel.project.suggestions.stored import Opinions, all_opinions, in_use

COLUMN = f"{PREFIX}suggestion"


def describe(opinions: Opinions, record: int) -> dict[str, Any]:
    """What a model said of a record, given by its first copy. `labels` is None for no answer."""
    details, labels = opinions.suggestions[record].details, opinions.labels.get(record)
    criteria = zip(opinions.prompt.details.get("criteria", ()), details.get("criteria", ()))  # noqa: B905
    return {
        "model": opinions.model,
        "prompt": opinions.version,
        "labels": None if labels is None else list(labels),
        "problem": None if labels is not None else details.get("problem", "class removed"),
        "reply": details.get("reply"),
        "criteria": [{"criterion": text, **entry} for text, entry in criteria],
    }


def awaiting_blind(state: State, question: Question) -> set[int]:
    """The records that were drawn at random and have no label yet, so that no answer may show."""
    select = "SELECT record, chosen FROM offers WHERE question = ?"
    drawn = {n for n, way in state.store.query(select, [question.number]) if way in AT_RANDOM}
    drawn.update(n for s in state.samples if s.question == question.number for n in s.members)
    first_copy = state.records.first_copy
    return {first_copy[n] for n in drawn if state.outcome(question, n).labels is None}


def latest_rows(state: State, opinions: Opinions, count: int) -> Iterator[dict[str, Any]]:
    """The last answers that may be shown, each with its record's `id`, `text` and `outcome`."""
    hidden, said = awaiting_blind(state, opinions.question), opinions.suggestions
    for record in nlargest(count, said.keys() - hidden, lambda record: said[record].number):
        yield describe(opinions, record) | {
            "id": state.records.ids[record],
            "text": state.records.model_texts[record],
            "outcome": state.outcome(opinions.question, record),
        }


def export_columns(state: State, records: Sequence[int]) -> Iterator[tuple[str, pa.Array]]:
    """For each question and model, a column of answers, and one of verdicts if it has any."""
    firsts = [state.records.first_copy[record] for record in records]
    for place, question in enumerate(state.questions):
        used, taken = in_use(all_opinions(state, question)), set[str]()
        hidden = awaiting_blind(state, question) if used else set()
        for opinions in used:
            model = fold(opinions.model)
            taken.add(model := f"{model}_{opinions.prompt.number}" if model in taken else model)
            suffix = model + f"__{fold(question.name)}" * bool(place)
            shown = [n if n in opinions.labels and n not in hidden else None for n in firsts]
            cells = [None if n is None else joined(opinions.labels[n]) for n in shown]
            yield f"{COLUMN}_{suffix}", texts(cells)
            verdicts = [None if n is None else _verdicts(describe(opinions, n)) for n in shown]
            if any(verdicts):
                yield f"{COLUMN}_criteria_{suffix}", texts(verdicts)


def _verdicts(described: dict[str, Any]) -> str:
    return "; ".join(
        f"{number}. {entry['verdict']}"
        + f' ("{entry["quotation"]}")' * bool(entry["found"])
        + " (its quotation is not in the text)" * (entry["found"] is False)
        for number, entry in enumerate(described["criteria"], 1)
    )
