"""The codebook as a table: each class with its definition, its keywords and some examples."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.storage.tables import STRINGS
from fewlabel.models.live.learner import Examples, Learner
from fewlabel.project.coding.table import shortened
from fewlabel.project.questions import Question

EXAMPLES = 3
CODEBOOK = pa.schema(
    dict.fromkeys(("question", "class", "parent", "description"), pa.string())
    | {"keywords": STRINGS, "suggested_keywords": STRINGS, "labelled": pa.int64()}
    | {f"example_{number}": pa.string() for number in range(1, EXAMPLES + 1)}
)


def codebook_rows(
    question: Question, learner: Learner, examples: Examples
) -> Iterator[dict[str, Any]]:
    """A class's examples have a person's label, and are the clearest to a model that lacks it."""
    records, gold = np.array(list(examples.labelled), np.int64), examples.gold
    clear, suggested = np.zeros(gold.shape), dict[str, list[str]]()
    if len(set(examples.labelled.values())) > 1:
        clear = learner.held_out_probabilities(examples)
        suggested = learner.suggest_keywords(examples)
    for column, entry in enumerate(question.classes.values()):
        own = np.flatnonzero(gold[:, column])
        best = records[own[np.argsort(-clear[own, column], kind="stable")[:EXAMPLES]]]
        yield {
            "question": question.name,
            "class": entry.name,
            "parent": entry.parent,
            "description": entry.description,
            "keywords": list(entry.keywords),
            "suggested_keywords": suggested.get(entry.name, []),
            "labelled": len(own),
        } | {
            f"example_{number}": shortened(learner.pool.texts[record])
            for number, record in enumerate(best.tolist(), 1)
        }
