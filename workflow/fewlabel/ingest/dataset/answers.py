"""A language model's answers on their way to a run's models.

Only those for unlabelled texts are written for the jobs that fit, so no test row's can train.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.duplicates.identity import text_digest

# `text` is the digest of the text as the models get it.
SCHEMA = pa.schema({"model": pa.string(), "text": pa.string(), "labels": tables.STRINGS})


@dataclass
class ModelAnswers:
    """One model's answers under one prompt. Texts are named by `text_digest`."""

    model: str
    # The prompt's instructions, which quote no record, or "" if they are not known.
    instructions: str
    labels: dict[str, Sequence[str]]
    # The labelled texts that the prompt showed.
    examples: Sequence[str]


def write_answers(
    answers: Sequence[ModelAnswers], texts: Iterable[tuple[str, str]], path: Path
) -> int:
    """Write the answers for some texts, and return how many of the texts have one.

    Each text is given as it came, and as it was cleaned.
    """
    digests = [tuple(map(text_digest, pair)) for pair in (texts if answers else ())]
    rows = [
        {"model": given.model, "text": cleaned, "labels": list(given.labels[original])}
        for given in answers
        for original, cleaned in digests
        if original in given.labels
    ]
    tables.write_rows(rows, SCHEMA, path)
    return len({row["text"] for row in rows})


def read_answers(path: Path) -> dict[str, dict[str, Sequence[str]]]:
    """For each model, its labels by the digest of the text."""
    found: dict[str, dict[str, Sequence[str]]] = {}
    for row in tables.read(path).to_pylist():
        found.setdefault(row["model"], {})[row["text"]] = row["labels"]
    return found
