"""Argilla's exports, nested or flat, with people's responses and a model's suggestions."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from fewlabel.ingest.formats.table import Cell, Record, to_text
from fewlabel.ingest.source import InputFile

# A question's column is `responses.topic` in a nested export, and `topic.responses` in a flat one.
_RESPONSES = re.compile(r"responses\.[^.]+|[^.]+\.responses")
# These are never labels: a model's answers, and who responded.
_NOT_ANSWERS = re.compile(r"suggestions\..*|.*\.suggestion(\..*)?|.*\.responses\..*")


def fits(sample: Sequence[Record]) -> bool:
    """Whether the records have responses to a question, as a list with one for each person."""
    return any(
        _RESPONSES.fullmatch(name) and isinstance(cell, tuple) and '"user_id"' in "".join(cell)
        for record in sample
        for name, cell in record.cells.items()
    )


def with_responses(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with the labels that people agreed on in each column of responses."""
    for record in records:
        cells = {
            name: cell for name, cell in record.cells.items() if not _NOT_ANSWERS.fullmatch(name)
        }
        for name in filter(_RESPONSES.fullmatch, record.cells):
            source.answers[name] = None
            try:
                cells[name] = _agreed(source, record, name)
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise source.error(
                    "the responses are not as Argilla writes them. Export them again as JSON.",
                    record.place,
                ) from error
        yield Record(record.place, cells, record.fields)


def _agreed(source: InputFile, record: Record, column: str) -> Cell:
    responses = record.cells[column]
    if isinstance(responses, str):  # In a CSV file it is a list's text, which any column may hold.
        return responses
    states = record.cells.get(f"{column}.status") or ("submitted",) * len(responses)
    given = set()
    for text, state in zip(responses, states, strict=True):
        response: Any = json.loads(text) if text.startswith(("{", "[")) else text
        if isinstance(response, dict):
            response, state = response["value"], response.get("status") or state
        # Drafts and discarded records are no decisions.
        if state == "submitted" and response not in (None, ""):
            labels = response if isinstance(response, list) else [response]
            given.add(tuple(sorted(map(to_text, labels))))
    if len(given) > 1:
        source.note("records on which annotators disagree are unlabelled", record.place)
    return given.pop() if len(given) == 1 else ""
