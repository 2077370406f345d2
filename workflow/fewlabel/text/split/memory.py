"""A training set from texts and labels that are in memory."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Task
from fewlabel.core.training import MAX_SAMPLE, Labelled, TrainingSet
from fewlabel.ingest.dataset.documents import Document
from fewlabel.ingest.dataset.groups import MIN_GROUPS, link_groups
from fewlabel.ingest.rows import Row
from fewlabel.text.preprocess.language import is_english
from fewlabel.text.preprocess.tokens import tokenise


def training_set(rows: Sequence[Row], task: Task, seed: int) -> TrainingSet:
    """Each row is a document, and those whose labels are None are unlabelled text.

    Label-free work sees the texts in sorted order, so it is the same, and is reused, whichever of
    them have labels.
    """
    texts = tuple(sorted(row.text for row in rows))
    corpus, number_of = _tokenised(texts), {text: number for number, text in enumerate(texts)}

    def corpus_of(chosen: Sequence[Row]) -> Corpus:
        return corpus.take(np.array([number_of[row.text] for row in chosen], np.int64))

    known = [row for row in rows if row.labels is not None]
    labelled = Labelled(
        corpus_of(known),
        {"document": indicator([row.labels for row in known], task.classes)},
        np.array(link_groups([[row] for row in known], MIN_GROUPS).together, np.int64),
    )
    return TrainingSet(
        labelled,
        {"document": task},
        lambda: corpus_of([row for row in rows if row.labels is None and row.text.strip()]),
        seed=seed,
        load_shared_text=lambda: corpus.sample(2 * MAX_SAMPLE, seed),
    )


@lru_cache(1)
def _tokenised(texts: tuple[str, ...]) -> Corpus:
    return tokenise([Document(text) for text in texts], is_english(texts))
