"""Which records are most worth a label: a cover of the pool, uncertain ones, and rare classes'.

The constants were chosen on the training rows of the suite's tasks and coding studies.
"""

from typing import Literal

import numpy as np

from fewlabel.models.class_sizes import has_rare_classes
from fewlabel.models.live.classifying import WORD_SHARE, ClassModel
from fewlabel.models.live.rows import Rows

Reason = Literal["cover", "uncertain"]

# Records that cover the pool come first: this many, or two for each class, up to the second number.
COVER, MAX_COVER = 10, 60
# A choice is made among this many unread records at most, and looks at this many labelled ones.
MAX_CANDIDATES, MAX_KNOWN = 3000, 1500
# Of the most uncertain records, the most typical are preferred.
SHORTLIST = 5
# The share of the choices that seek a rare class, with one label a record and with several.
SOUGHT = {False: 0.35, True: 0.7}
# Multiples of this spread those choices evenly, whichever turns go to random draws.
_GOLDEN = 0.618034
# With several labels a record, a class is rare if it is on under this share of the labelled ones.
# With one, it is rare if it has under this many times the mean number of examples.
RARE_SHARE, RARE_RATIO = 0.15, 0.5
# A record that is sure to have a class is worth this much less than its probability.
SURE = 0.7


def choose(
    model: ClassModel, candidates: Rows, known: Rows, gold: np.ndarray, count: int
) -> list[tuple[int, Reason]]:
    """The places of the `count` best candidates, best first, and why each was chosen.

    Args:
        model: The model of the labels so far.
        candidates: At least `count` unread records, in a random order.
        known: The latest labelled records.
        gold: The class flags of all labelled records.
        count: How many to choose.
    """
    probabilities = model.calibrator_.probabilities(model.logits(candidates))
    covering = len(gold) < min(max(COVER, 2 * gold.shape[1]), MAX_COVER)
    reason: Reason = "cover" if covering or len(np.unique(gold, axis=0)) < 2 else "uncertain"
    if reason == "cover":
        usual = _cover(candidates, known, count)
    else:
        usual = _uncertain(_margins(model, probabilities), candidates, known, count)
    codebook = model.unlabelled.codebook
    leaves, multi_label = ~codebook.has_children, codebook.task.multi_label
    seeking = multi_label or has_rare_classes(gold[:, leaves])
    rare_share = RARE_SHARE if multi_label else RARE_RATIO / leaves.sum()
    examples, novelty = gold.sum(0).astype(float), np.ones(len(candidates))
    chosen: dict[int, Reason] = {}
    for done in range(len(gold), len(gold) + count):
        rare = leaves & (examples < rare_share * done)
        if seeking and rare.any() and done >= COVER and done * _GOLDEN % 1 < SOUGHT[multi_label]:
            worth = novelty * _worth_to_rare(probabilities[:, rare], examples[rare])
            worth[list(chosen)] = -1
            place = int(worth.argmax())
            chosen[place] = "uncertain"
            similarity = candidates[np.array([place])].kernel(candidates, WORD_SHARE)[0]
            novelty = np.minimum(novelty, 1.01 - similarity)
        else:
            place = next(place for place in usual if place not in chosen)
            chosen[place] = reason
        examples += probabilities[place]
    return list(chosen.items())


def _worth_to_rare(probabilities: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """Highest for a record that probably, but not surely, has a class with few examples."""
    return (probabilities * (1 - SURE * probabilities) / (1 + examples)).max(1)


def _margins(model: ClassModel, probabilities: np.ndarray) -> np.ndarray:
    """How far each record is from getting other labels."""
    if model.calibrator_.task_.multi_label:
        return np.abs(probabilities - model.calibrator_.thresholds_).min(1)
    second, best = np.partition(probabilities, -2, 1)[:, -2:].T
    return best - second


def _cover(candidates: Rows, known: Rows, count: int) -> list[int]:
    """Greedy facility location: each next record is the one that most others are new to."""
    some = candidates[np.arange(min(max(MAX_CANDIDATES // 3, count), len(candidates)))]
    similarity = some.kernel(some, WORD_SHARE)
    np.fill_diagonal(similarity, 0)
    nearest, chosen = some.kernel(known, WORD_SHARE).max(1, initial=0), list[int]()
    for _ in range(count):
        gains = np.maximum(similarity - nearest, 0).sum(1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        nearest = np.maximum(nearest, similarity[chosen[-1]])
    return chosen


def _uncertain(margins: np.ndarray, candidates: Rows, known: Rows, count: int) -> list[int]:
    """Records near a boundary that are like many others there, and unlike each other."""
    places = np.argsort(margins, kind="stable")[: SHORTLIST * max(count, 10)]
    shortlist = candidates[places]
    similarity = shortlist.kernel(candidates, WORD_SHARE)
    typical = np.sort(similarity, 1)[:, -11:-1].sum(1)
    nearest, chosen = shortlist.kernel(known, WORD_SHARE).max(1, initial=0), list[int]()
    for _ in range(count):
        worth = (np.maximum(typical, 0) + 1e-6) * (1.01 - nearest)
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        nearest = np.maximum(nearest, similarity[chosen[-1], places])
    return places[chosen].tolist()
