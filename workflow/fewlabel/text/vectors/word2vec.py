"""Word vectors trained on a training set's labelled and unlabelled text."""

from itertools import pairwise
from typing import Literal, Self

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext
from fewlabel.core.optional import require_gensim
from fewlabel.text.preprocess.vocabulary import Vocabulary
from fewlabel.text.vectors.words import WordVectors

# gensim silently ignores what a sentence has beyond this many words.
GENSIM_LIMIT = 10_000
# Less text than this gets more epochs and keeps its rare words, or the vectors stay noise.
SMALL_CORPUS = 300_000
_MAX_EPOCHS = 100


class Word2VecVectors(WordVectors, tag="vectors/word2vec"):
    """Skip-gram with negative sampling, or continuous bag of words (Mikolov et al. 2013)."""

    algorithm: Literal["sgns", "cbow"] = "sgns"
    """Skip-gram is slower, and better on little text."""
    dimensions: Count = 100
    """The length of a vector."""
    window: Count = 5
    """The words on either side that are a word's context."""
    epochs: Count = 5
    """Passes over the text. Less than 300,000 words get proportionally more."""
    min_count: Count = 3
    """Rarer words get no vector."""

    def uses_training_set(self) -> bool:
        return True

    def fit(self, context: FitContext) -> Self:
        require_gensim("Training word vectors")
        from gensim.models import Word2Vec

        text = context.training.all_text
        vocabulary = fit_vocabulary(text, self.min_count)
        words = vocabulary.index_.words[1:]
        if not words:
            self.keep([], np.zeros((0, self.dimensions)))
            return self
        model = Word2Vec(
            [piece for pieces in gensim_sentences(text, vocabulary) for piece in pieces],
            vector_size=self.dimensions,
            window=self.window,
            sg=int(self.algorithm == "sgns"),
            epochs=scaled_epochs(self.epochs, vocabulary),
            min_count=1,
            seed=context.training.seed,
            workers=1,  # more would make the result depend on thread timing
        )
        # Vectors from little text share one large direction, which says nothing about a word.
        matrix = model.wv[words]
        self.keep(words, matrix - matrix.mean(0))
        return self


def fit_vocabulary(text: Corpus, min_count: int) -> Vocabulary:
    """The words to learn vectors for."""
    small = len(text.tokens) < SMALL_CORPUS
    vocabulary = Vocabulary(min_count=min(min_count, 2) if small else min_count).fit(text)
    return vocabulary if len(vocabulary) > 100 else Vocabulary().fit(text)


def scaled_epochs(epochs: int, vocabulary: Vocabulary) -> int:
    """`epochs`, or more for a small corpus."""
    scaled = epochs * SMALL_CORPUS // max(int(vocabulary.counts_.sum()), 1)
    return max(epochs, min(scaled, _MAX_EPOCHS))


def gensim_sentences(text: Corpus, vocabulary: Vocabulary) -> list[list[list[str]]]:
    """The known words of each sentence, in pieces that gensim reads whole."""
    codes, bounds = vocabulary.known(text, "sentence")
    words = np.array(vocabulary.index_.words, object)[codes].tolist()
    return [
        [words[index : min(index + GENSIM_LIMIT, end)] for index in range(first, end, GENSIM_LIMIT)]
        for first, end in pairwise(bounds.tolist())
    ]
