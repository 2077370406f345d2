"""The combiners' inputs: the members' scores, with other levels, neighbours and position."""

from collections.abc import Sequence

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.models.stack.blend import MetaFeatures
from fewlabel.text.features.location import location

# A member's level and its standardised scores.
Scored = tuple[Level, np.ndarray]

NEIGHBOURS = (-2, -1, 1, 2)
# Places from either end of a document that are told apart.
_PLACES = 4


def lead(scores: np.ndarray) -> np.ndarray:
    """Each class's lead over the best of the others."""
    if scores.shape[1] == 1:
        return np.zeros_like(scores)
    second, best = np.hsplit(np.partition(scores, -2, 1)[:, -2:], 2)
    return scores - np.where(scores == best, second, best)


def document_meta_features(
    corpus: Corpus, scored: Sequence[Scored], multi_label: bool
) -> MetaFeatures:
    """A sentence member's score for a document is that of its best sentence."""
    members = [
        ragged.reduce_runs(np.maximum, scores, corpus.document_bounds)
        if level == "sentence"
        else scores
        for level, scores in scored
    ]
    # With one label a row, the softmax already compares the classes.
    leads = [lead(np.mean(members, 0))] if multi_label else []
    return MetaFeatures(np.stack([*members, *leads], 2), np.zeros((len(corpus), 0), np.float32))


def sentence_meta_features(
    corpus: Corpus, members: Sequence[np.ndarray], documents: np.ndarray
) -> MetaFeatures:
    """`documents` holds the documents' blended logits."""
    bounds, owners = corpus.document_bounds, corpus.documents_of("sentence")
    sizes, before = np.diff(bounds)[owners], ragged.positions(bounds)
    after = sizes - before - 1
    blended = np.mean(members, 0)
    around = [
        np.where(((before + step >= 0) & (step <= after))[:, None], np.roll(blended, -step, 0), 0)
        for step in NEIGHBOURS
    ]
    mean = ragged.reduce_runs(np.add, blended, bounds)[owners] / sizes[:, None]
    best = ragged.reduce_runs(np.maximum, blended, bounds)[owners]
    # A sentence has a label only if its document does, so the logarithms of their chances add.
    chance = -np.logaddexp(0, -documents)[owners] / 2
    of_row = [
        blended.max(1),
        before / sizes,
        np.minimum(before, _PLACES) / 2,
        np.minimum(after, _PLACES) / 2,
        np.log(sizes) - 2,
        np.log1p(np.diff(corpus.sentence_bounds)) - 3,
    ]
    pairs = [*members, lead(blended), *around, mean, best, chance, np.exp(2 * chance)]
    pairs += [np.broadcast_to(column[:, None], blended.shape) for column in of_row]
    places = [np.eye(_PLACES)[np.minimum(place, _PLACES - 1)] for place in (before, after)]
    context = [location(corpus), *places, *(scores / 3 for scores in (blended, *around, mean))]
    return MetaFeatures(np.stack(pairs, 2, dtype=np.float32), np.hstack(context, dtype=np.float32))
