"""Where a sentence stands in its document (Baker et al. 2016, section 5.2)."""

import numpy as np

from fewlabel.core.corpus import Corpus

PARTS = 10


def location(corpus: Corpus) -> np.ndarray:
    """Flags for the tenth of the document in which each sentence begins, and in which it ends."""
    documents, bounds = corpus.documents_of("sentence"), corpus.bounds("document")
    first, length = bounds[documents], np.maximum(np.diff(bounds), 1)[documents]
    begins = corpus.sentence_bounds[:-1] - first
    ends = np.maximum(corpus.sentence_bounds[1:] - 1 - first, begins)
    parts = [np.minimum(place * PARTS // length, PARTS - 1) for place in (begins, ends)]
    return np.hstack([np.eye(PARTS, dtype=np.float32)[part] for part in parts])
