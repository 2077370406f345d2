"""A prediction's evidence: its most telling words, concepts and sentence."""

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.metrics import Prediction
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.text.annotate.concepts import NONE

CONCEPT, SENTENCE = "concept: ", "sentence: "
WORDS, CONCEPTS = 5, 2
MAX_QUOTE = 400
# What adds less than this share of a row's strongest item is not worth naming.
_MIN_SHARE = 0.1
_CHUNK_DOCUMENTS = 1000


def find_evidence(
    classifier: Classifier, corpus: Corpus, prediction: Prediction
) -> list[list[str]]:
    """For each row, what speaks for its labels or, if it has none, for its likeliest class."""
    wanted = prediction.labels.astype(np.float32)
    bare = np.flatnonzero(~prediction.labels.any(1))
    wanted[bare, prediction.probabilities[bare].argmax(1)] = 1
    if not classifier.task_.multi_label:  # only the lead over the other classes counts
        wanted -= wanted.mean(1, keepdims=True)
    evidence = []
    for first in range(0, len(corpus), _CHUNK_DOCUMENTS):
        documents = np.arange(first, min(first + _CHUNK_DOCUMENTS, len(corpus)))
        chunk = corpus if len(documents) == len(corpus) else corpus.take(documents)
        credit = classifier.explain(chunk, wanted[corpus.rows_of(documents, classifier.level_)])
        evidence += _describe(classifier, chunk, credit)
    return evidence


def _describe(classifier: Classifier, corpus: Corpus, credit: Credit) -> list[list[str]]:
    bounds = corpus.bounds(classifier.level_)
    rows = ragged.owners(bounds)
    evidence: list[list[str]] = [[] for _ in bounds[1:]]
    telling = np.where(corpus.words.stop[corpus.forms], 0, credit.words)
    for token in _strongest(rows, corpus.forms, telling, WORDS):
        evidence[rows[token]].append(corpus.words.spellings[corpus.tokens[token]])
    for source in credit.concepts:
        telling = np.where(source.concepts == NONE, 0, source.credit)
        for token in _strongest(rows, source.concepts, telling, CONCEPTS):
            evidence[rows[token]].append(CONCEPT + source.names[source.concepts[token]])
    if classifier.level_ == "document":
        totals = ragged.reduce_runs(np.add, credit.words, corpus.sentence_bounds)
        totals = totals if credit.sentences is None else credit.sentences
        documents = corpus.documents_of("sentence")
        for sentence in _strongest(documents, np.arange(len(totals)), totals, 1):
            quote = corpus.quote(
                documents[sentence], *corpus.sentence_bounds[sentence : sentence + 2]
            )
            evidence[documents[sentence]].append(SENTENCE + " ".join(quote[:MAX_QUOTE].split()))
    return [list(dict.fromkeys(items)) for items in evidence]


def _strongest(rows: np.ndarray, kinds: np.ndarray, credit: np.ndarray, most: int) -> list[int]:
    """For each row, an item of each of its `most` kinds with the most credit, strongest first."""
    bounds = rows.searchsorted(np.arange(rows.max(initial=-1) + 2))
    left = np.maximum(credit, 0)
    floor = _MIN_SHARE * ragged.reduce_runs(np.maximum, left, bounds)
    items = np.flatnonzero(left > floor[rows])
    found = []
    for _ in range(most):
        item_rows, values = rows[items], left[items]
        highest = ragged.reduce_runs(
            np.maximum, values, item_rows.searchsorted(np.arange(len(bounds)))
        )
        best = items[values == highest[item_rows]]
        best = best[np.diff(rows[best], prepend=-1) > 0]
        found += best.tolist()
        taken = np.full(len(bounds), -1)
        taken[rows[best]] = kinds[best]
        items = items[kinds[items] != taken[item_rows]]
    return found
