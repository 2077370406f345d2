"""Which unlabelled texts are encoded for training."""

import zlib
from collections.abc import Sequence

import numpy as np

from fewlabel.core.corpus import Corpus

# Spreading labels gains little from more, and encoding them is most of a first run's time.
MAX_UNLABELLED = 3000
# A student learns from its teacher's labels for at most this many.
MAX_TAUGHT = 10_000


def encoded_sample(unlabelled: Corpus, most: int = MAX_UNLABELLED) -> Corpus:
    """The texts with the lowest hashes, so that folds with like pools choose the same ones."""
    if len(unlabelled) <= most:
        return unlabelled
    return unlabelled.take(np.sort(lowest_hashes(unlabelled.texts, most)))


def lowest_hashes(texts: Sequence[str], most: int) -> np.ndarray:
    """The places of a sample that has the same texts, in whatever order they come."""
    hashes = [zlib.crc32(text.encode("utf-8", "surrogatepass")) for text in texts]
    return np.argsort(hashes, kind="stable")[:most]
