"""Label Studio's exports: tasks with their annotations, or a flat row for each annotation."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from fewlabel.ingest.formats.table import Cell, Record, to_text
from fewlabel.ingest.source import InputFile

Answers = dict[str, tuple[str, ...]]
# The kinds of result that classify a whole text.
_KINDS = ("choices", "taxonomy", "rating")
_MALFORMED = (
    ValueError,
    TypeError,
    AttributeError,
    KeyError,
    RecursionError,
    SyntaxError,
    MemoryError,
)
# Several choices in a cell of a flat export, as JSON or as pandas has written them again.
MARK = rf"""\[?\{{\s*["']({"|".join(_KINDS)})["']\s*:\s*[\[\d]"""


def fits(sample: Sequence[Record]) -> bool:
    """Recognise an early flat export, which has only a column such as `topic.choices`."""
    return any(name.endswith(".choices") for record in sample for name in record.cells)


def with_answers(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, with a column for each question. `source.answers` gets their names."""
    for record in records:
        try:
            annotations = record.cells.get("annotations", record.cells.get("completions"))
            found = _flat(record) if annotations is None else _agreed(source, record, annotations)
        except _MALFORMED as error:
            raise source.error(
                "the annotations are not as Label Studio writes them. Export them again as JSON "
                "or CSV.",
                record.place,
            ) from error
        source.answers.update(dict.fromkeys(found))
        yield record.with_cells(found)


def _agreed(source: InputFile, record: Record, annotations: Cell) -> dict[str, Cell]:
    """The answers that all annotators gave, or those that are marked as the ground truth."""
    every = map(json.loads, annotations)
    done = [each for each in every if not (each.get("was_cancelled") or each.get("skipped"))]
    done = [each for each in done if each.get("ground_truth")] or done
    votes = [_answers(each.get("result") or ()) for each in done]
    found: dict[str, Cell] = {}
    for question in dict.fromkeys(name for answers in votes for name in answers):
        given = {
            frozenset(answers[question]): answers[question]
            for answers in votes
            if question in answers
        }
        found[question] = next(iter(given.values())) if len(given) == 1 else ""
        if len(given) > 1:
            source.note("tasks on which annotators disagree are unlabelled", record.place)
    return found


def _answers(results: Any) -> Answers:
    return {
        to_text(result["from_name"]): _classes(result["value"])
        for result in results
        if result.get("type") in _KINDS and "start" not in result["value"]
    }


def _classes(value: dict[str, Any]) -> tuple[str, ...]:
    """The chosen classes. A path through a taxonomy is one class."""
    chosen = next(value[kind] for kind in _KINDS if kind in value) if value.keys() & _KINDS else []
    items = chosen if isinstance(chosen, list) else [chosen]
    return tuple(" > ".join(item) if isinstance(item, list) else to_text(item) for item in items)


def _flat(record: Record) -> dict[str, Cell]:
    """A flat row has one choice as text, and several as an object."""
    found: dict[str, Cell] = {}
    for name, cell in record.cells.items():
        text = record.text(name, ",")
        if name.endswith(".choices"):
            found[name.removesuffix(".choices")] = cell
        elif match := re.match(MARK, text):
            parse = json.loads if '"' in match[0] else ast.literal_eval
            values = parse(text if text.startswith("[") else f"[{text}]")
            found[name] = tuple(label for value in values for label in _classes(value))
    return found
