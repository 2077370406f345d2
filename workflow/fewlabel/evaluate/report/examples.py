"""The report's look at single predictions: confusions, telling words, and the worst errors."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fewlabel.core.words import NUM, normal_form
from fewlabel.evaluate.report import plots
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.selected import HeldOut, doubt
from fewlabel.ingest.dataset.documents import Document
from fewlabel.models.evidence import CONCEPT, SENTENCE
from fewlabel.text.preprocess.tokens import tokenise

WORDS, CONCEPTS, ERRORS = 10, 4, 10
# More classes than these get no confusion matrix, and curves for the commonest only.
MATRIX_CLASSES, CURVE_CLASSES = 25, 12
MAX_QUOTE = 1200


def confusion(held: HeldOut) -> dict[str, Any] | None:
    """Counts by given and predicted class, the rarest first."""
    if held.task.multi_label or len(held.task.classes) > MATRIX_CLASSES:
        return None
    order = np.argsort(held.gold.sum(0), kind="stable")
    counts = held.gold[:, order].T.astype(int) @ held.labels[:, order]
    return {"classes": [held.task.classes[index] for index in order], "counts": counts.tolist()}


def precision_recall(held: HeldOut) -> str | None:
    """Curves for the positive class, or for the commonest where a matrix does not serve."""
    if held.task.positive is not None:
        shown = [held.task.positive]
    elif confusion(held) is None:
        shown = np.argsort(-held.gold.sum(0), kind="stable")[:CURVE_CLASSES].tolist()
    else:
        return None
    names = [held.task.classes[index] for index in shown]
    return plots.precision_recall(names, held.probabilities[:, shown], held.gold[:, shown])


def recall_by_reading(held: HeldOut) -> str | None:
    """The screening plot."""
    if (positive := held.task.positive) is None:
        return None
    return plots.recall_by_reading(held.probabilities[:, positive], held.gold[:, positive])


def calibration(held: HeldOut) -> str:
    """The calibration plot: of the positive class, of the likeliest one, or of all labels."""
    if (positive := held.task.positive) is not None:
        name, columns = held.task.classes[positive], np.full((len(held.gold), 1), positive)
    elif held.task.multi_label:
        name, columns = "all labels", np.arange(held.gold.shape[1])[None]
    else:
        name, columns = "likeliest class", held.probabilities.argmax(1)[:, None]
    pairs = (np.take_along_axis(own, columns, 1).ravel() for own in (held.probabilities, held.gold))
    return plots.calibration(name, *pairs)


def telling_words(held: HeldOut) -> Rows:
    """For each class, the commonest evidence of the rows that were rightly given it alone."""
    evidence, rows = held.table["evidence"].to_pylist(), []
    right = (held.gold == held.labels).all(1) & (held.labels.sum(1) == 1)
    for index in np.argsort(held.gold.sum(0), kind="stable"):
        items = [
            item
            for row in np.flatnonzero(right & held.gold[:, index])
            for item in evidence[row] or ()
        ]
        words = Counter(
            normal_form(item) for item in items if not item.startswith((CONCEPT, SENTENCE))
        )
        concepts = Counter(item.removeprefix(CONCEPT) for item in items if item.startswith(CONCEPT))
        if items:
            rows.append(
                {
                    "label": held.task.classes[index],
                    "words": [
                        word.replace(NUM, "(a number)") for word, _ in words.most_common(WORDS)
                    ],
                    "concepts": [name for name, _ in concepts.most_common(CONCEPTS)],
                }
            )
    return rows


def worst_errors(held: HeldOut) -> Rows:
    """The wrong predictions that the model was surest of."""
    sureness = doubt(held.gold, held.probabilities, held.task.multi_label)
    wrong = np.flatnonzero((held.gold != held.labels).any(1))
    worst = wrong[np.argsort(-sureness[wrong], kind="stable")][:ERRORS]
    return [
        row | {"pieces": highlighted(held.texts[index], row["evidence"] or ())}
        for index, row in zip(worst, held.table.take(worst).to_pylist(), strict=True)
    ]


def highlighted(text: str, evidence: Sequence[str]) -> list[tuple[str, bool]]:
    """The start of a text in pieces, each with whether it is a word of the evidence."""
    shown = text[:MAX_QUOTE] + " […]" * (len(text) > MAX_QUOTE)
    words = {normal_form(item) for item in evidence if not item.startswith((CONCEPT, SENTENCE))}
    pieces, done = [], 0
    for start, end in tokenise([Document(shown)]).spans.tolist():
        if normal_form(shown[start:end]) in words:
            pieces += [(shown[done:start], False), (shown[start:end], True)]
            done = end
    return [*pieces, (shown[done:], False)]
