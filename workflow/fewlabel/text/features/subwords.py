"""Character n-grams within words."""

from collections.abc import Sequence

import numpy as np

from fewlabel.core import ragged
from fewlabel.text.features.occurrences import ABSENT

LENGTH = 4
# Of longer words, which are addresses and the like, only the start counts.
MAX_WORD = 30
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def subword_keys(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A hash of the n-gram at each character of each word, and the bounds of the words.

    Spaces pad each word, so that its start and its end are features. Where no whole n-gram is
    left, the key is ABSENT.
    """
    padded = [f" {word[:MAX_WORD]} ".ljust(LENGTH) for word in words]
    bounds = ragged.bounds_of([len(word) for word in padded])
    encoded = ("".join(padded) + " " * LENGTH).encode("utf-32-le", "surrogatepass")
    characters = np.frombuffer(encoded, np.uint32)
    hashes = np.zeros(bounds[-1], np.uint64)
    for shift in range(LENGTH):
        hashes = (hashes + characters[shift : shift + len(hashes)]) * _MULTIPLIER
    whole = np.arange(len(hashes)) + LENGTH <= np.repeat(bounds[1:], np.diff(bounds))
    return np.where(whole, (hashes >> np.uint64(1)).astype(np.int64), ABSENT), bounds
