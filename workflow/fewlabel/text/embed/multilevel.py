"""Word, sentence, document and class vectors in one space (Baker et al. 2016, equation 3)."""

import zlib
from itertools import pairwise
from typing import ClassVar, Literal, Self

import numpy as np

from fewlabel.core.corpus import Corpus, concatenate
from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.optional import require_gensim
from fewlabel.core.training import Holdout, TrainingSet
from fewlabel.text.vectors.word2vec import fit_vocabulary, gensim_sentences, scaled_epochs

NEGATIVE = 5
LEARNING_RATE, FINAL_LEARNING_RATE = 0.025, 0.0001
# Common words are skipped at random in training, as in word2vec.
SUBSAMPLING = 1e-3


class MultilevelEmbedding(Stage, tag="multilevel/embedding"):
    """Predicts a word from the mean vector of its neighbours, sentence, document and classes.

    gensim's distributed-memory Doc2Vec does just that when a sentence carries all these as tags.
    """

    rule: ClassVar[str] = "embed"

    dimensions: Count = 100
    """The length of a vector."""
    window: Count = 5
    """The words on either side that are a word's context."""
    epochs: Count = 10
    """Passes over the text. Less than 300,000 words get proportionally more."""
    inference_epochs: Count = 20
    """Passes over a text whose sentence and document vectors are inferred."""
    min_count: Count = 3
    """Rarer words get no vector."""
    test_text: bool = False
    """Also learn from the test documents' text, with no class. Scores then hold for those alone."""
    levels: Literal["joint", "sentence", "document"] = "joint"
    """Learn all levels and the classes jointly, or one level independently. Set by the model."""
    hidden: Holdout | None = None
    """The labelled documents whose labels stay unseen. Set by the model."""

    def uses_training_set(self) -> bool:
        return True

    def fit(self, context: FitContext) -> Self:
        require_gensim("The multi-level embedding")
        from gensim.models.doc2vec import Doc2Vec, TaggedDocument

        training = context.training
        text = training.all_text
        if self.test_text and training.load_test_text is not None:
            text = concatenate([text, training.load_test_text()])
        self.vocabulary_ = fit_vocabulary(text, self.min_count)
        words = self.vocabulary_.index_.words[1:]
        n_classes = len(training.tasks["document"].classes)
        # Row 0 is UNK's, which takes no part.
        self.words_ = np.zeros((len(words) + 1, self.dimensions), np.float32)
        self.outputs_ = self.words_.copy()
        self.classes_ = np.zeros((n_classes, self.dimensions), np.float32)
        if not words:
            return self

        classes = self.sentence_classes(training)
        sentences = gensim_sentences(text, self.vocabulary_)
        first_sentence = n_classes + (len(text) if self.levels != "sentence" else 0)
        # Labelled text comes first in `text`. Shuffle, since the learning rate falls as it goes.
        tagged = []
        for document in np.random.default_rng(training.seed).permutation(len(text)).tolist():
            for sentence in range(*text.document_bounds[document : document + 2]):
                tags = [] if self.levels == "sentence" else [n_classes + document]
                tags += [] if self.levels == "document" else [first_sentence + sentence]
                if self.levels == "joint" and sentence < len(classes):
                    tags += np.flatnonzero(classes[sentence]).tolist()
                tagged += [TaggedDocument(piece, tags) for piece in sentences[sentence]]
        model = Doc2Vec(
            tagged,
            dm=1,
            dm_mean=1,
            vector_size=self.dimensions,
            window=self.window,
            negative=NEGATIVE,
            sample=SUBSAMPLING,
            alpha=LEARNING_RATE,
            min_alpha=FINAL_LEARNING_RATE,
            epochs=scaled_epochs(self.epochs, self.vocabulary_),
            min_count=1,
            seed=training.seed,
            workers=1,  # more would make the result depend on thread timing
        )
        rows = [model.wv.key_to_index[word] for word in words]
        self.words_[1:], self.outputs_[1:] = model.wv.vectors[rows], model.syn1neg[rows]
        seen = classes.any(0) & (self.levels == "joint")
        self.classes_[seen] = model.dv.vectors[:n_classes][seen]
        return self

    def sentence_classes(self, training: TrainingSet) -> np.ndarray:
        """The classes that the embedding may see on each labelled sentence."""
        labelled = training.labelled
        documents = labelled.corpus.documents_of("sentence")
        flags = labelled.targets.get("sentence", labelled.targets["document"][documents])
        if self.hidden is None:
            return flags
        return flags & ~training.held_out(self.hidden)[documents, None]

    def infer(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Sentence and document vectors, fitted jointly with no class and all else frozen.

        A document's random numbers are seeded by its own words, so no other one affects it.
        """
        from fewlabel.text.embed.inference import infer_vectors

        codes, bounds = self.vocabulary_.known(corpus, "sentence")
        seeds = [
            zlib.crc32(codes[first:end].tobytes())
            for first, end in pairwise(bounds[corpus.document_bounds])
        ]
        return infer_vectors(
            codes,
            bounds,
            corpus.document_bounds,
            np.array(seeds, np.uint64),
            self.words_,
            self.outputs_,
            noise_table(self.vocabulary_.counts_),
            np.linspace(
                LEARNING_RATE, FINAL_LEARNING_RATE, self.inference_epochs, dtype=np.float32
            ),
            self.window,
            NEGATIVE,
            self.levels != "document",
            self.levels != "sentence",
        )


def noise_table(counts: np.ndarray, size: int = 2**18) -> np.ndarray:
    """Words, each as often as it should be drawn as a negative sample."""
    cumulative = np.cumsum(counts**0.75)
    points = (np.arange(size) + 0.5) / size * cumulative[-1]
    return cumulative.searchsorted(points).astype(np.int32)
