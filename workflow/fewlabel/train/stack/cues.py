"""From the members' scores to what the combiners read: other levels, neighbours and position."""

from collections.abc import Sequence

import numpy as np

from fewlabel import ragged
from fewlabel.features.location import location
from fewlabel.preprocess.corpus import Corpus, Level
from fewlabel.train.stack.blend import Cues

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


def document_cues(corpus: Corpus, scored: Sequence[Scored], multi_label: bool) -> Cues:
    """A sentence member speaks for a document through its best sentence."""
    members = [
        ragged.reduce_runs(np.maximum, scores, corpus.document_bounds)
        if level == "sentence"
        else scores
        for level, scores in scored
    ]
    # A softmax knows each class's rivals by itself.
    leads = [lead(np.mean(members, 0))] if multi_label else []
    return Cues(np.stack([*members, *leads], 2), np.zeros((len(corpus), 0), np.float32))


def sentence_cues(corpus: Corpus, members: Sequence[np.ndarray], documents: np.ndarray) -> Cues:
    """`documents` holds the documents' blended logits."""
    bounds, owners = corpus.document_bounds, corpus.documents_of("sentence")
    sizes, before = np.diff(bounds)[owners], ragged.positions(bounds)
    after = sizes - before - 1
    own = np.mean(members, 0)
    around = [
        np.where(((before + step >= 0) & (step <= after))[:, None], np.roll(own, -step, 0), 0)
        for step in NEIGHBOURS
    ]
    mean = ragged.reduce_runs(np.add, own, bounds)[owners] / sizes[:, None]
    best = ragged.reduce_runs(np.maximum, own, bounds)[owners]
    # A sentence has a label only if its document does, so the logarithms of their chances add.
    chance = -np.logaddexp(0, -documents)[owners] / 2
    of_row = [
        own.max(1),
        before / sizes,
        np.minimum(before, _PLACES) / 2,
        np.minimum(after, _PLACES) / 2,
        np.log(sizes) - 2,
        np.log1p(np.diff(corpus.sentence_bounds)) - 3,
    ]
    pairs = [*members, lead(own), *around, mean, best, chance, np.exp(2 * chance)]
    pairs += [np.broadcast_to(column[:, None], own.shape) for column in of_row]
    places = [np.eye(_PLACES)[np.minimum(place, _PLACES - 1)] for place in (before, after)]
    context = [location(corpus), *places, *(scores / 3 for scores in (own, *around, mean))]
    return Cues(np.stack(pairs, 2, dtype=np.float32), np.hstack(context, dtype=np.float32))
