"""fastText (Joulin et al. 2017), a peer in the benchmarks. It needs the extra `fasttext`."""

import tempfile
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.errors import InputError
from fewlabel.core.estimator import Count, Counts, Positives
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import label_lists
from fewlabel.core.training import Labelled
from fewlabel.models.calibration import Calibrator
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.models.search import Choice, search

# fastText 0.9 initialises a tenth of its weights, rounded down, in each thread, and leaves the rest
# as whatever was in memory. The threads race, so its results vary a little from run to run.
THREADS = 11
# No word starts like this, so no text can pass for a label.
_PREFIX = "@#"


class FastText(Classifier, tag="family/fasttext"):
    """A mean of word and n-gram vectors with a linear output, tuned on dev data."""

    ngrams: Counts = (2, 1)
    """The longest n-grams to try."""
    learning_rate: Positives = (1.0, 0.5)
    """The rates to try."""
    epochs: Counts = (25, 50)
    """The numbers of passes to try."""
    dimensions: Count = 24
    """The length of a vector."""
    buckets: Count = 1_000_000
    """The rows that n-grams are hashed to."""

    def learn(self, context: FitContext) -> None:
        train, dev = context.training.train_and_dev()
        gold, tried = dev.targets[self.level_], {}

        def try_out(choice: Choice) -> float:
            scores = tried[tuple(choice.values())] = self._logits(
                self._train(train, choice), dev.corpus
            )
            self.calibrate(Calibrator(), scores, gold)
            return self.dev_score_

        stages = [{name: getattr(self, name)} for name in ("ngrams", "learning_rate", "epochs")]
        self.choices_ = search(stages, try_out)
        self.calibrate(Calibrator(), tried[tuple(self.choices_.values())], gold)
        with tempfile.TemporaryDirectory() as folder:
            self._train(context.training.labelled, self.choices_).save_model(f"{folder}/model")
            self.file_ = np.fromfile(f"{folder}/model", np.uint8)

    def _train(self, labelled: Labelled, choice: Choice) -> Any:
        numbers = [str(index) for index in range(len(self.task_.classes))]
        labels = label_lists(labelled.targets[self.level_], numbers)
        lines = [
            " ".join([*(_PREFIX + name for name in names or ["none"]), line])
            for names, line in zip(labels, self._lines(labelled.corpus), strict=True)
        ]
        shuffled = (
            lines[index] + "\n" for index in np.random.default_rng(0).permutation(len(lines))
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "train").write_text("".join(shuffled), "utf-8")
            return _fasttext().train_supervised(
                f"{folder}/train",
                label=_PREFIX,
                loss="ova" if self.task_.multi_label else "softmax",
                wordNgrams=choice["ngrams"],
                lr=choice["learning_rate"],
                epoch=choice["epochs"],
                dim=self.dimensions,
                bucket=self.buckets,
                thread=THREADS,
                verbose=0,
            )

    def _lines(self, corpus: Corpus) -> list[str]:
        kept = ~corpus.words.punctuation[corpus.forms]
        words = np.array(corpus.words.forms, object)[corpus.forms[kept]]
        bounds = ragged.compress(corpus.bounds(self.level_), kept)
        return [" ".join(words[first:end]) for first, end in pairwise(bounds)]

    def _outputs(self, model: Any) -> np.ndarray:
        rows = dict(zip(model.labels, model.get_output_matrix(), strict=True))
        unseen = np.zeros(self.dimensions, np.float32)
        return np.array(
            [rows.get(f"{_PREFIX}{index}", unseen) for index in range(len(self.task_.classes))]
        )

    def _logits(self, model: Any, corpus: Corpus) -> np.ndarray:
        vectors = [model.get_sentence_vector(line) for line in self._lines(corpus)]
        return np.array(vectors) @ self._outputs(model).T

    @cached_property
    def _model(self) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            self.file_.tofile(f"{folder}/model")
            return _fasttext().load_model(f"{folder}/model")

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self._logits(self._model, corpus)

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        used, words = np.unique(corpus.forms, return_inverse=True)
        vectors = [self._model.get_word_vector(corpus.words.forms[form]) for form in used]
        by_class = np.reshape(vectors, (-1, self.dimensions)) @ self._outputs(self._model).T
        return Credit((by_class[words] * wanted[ragged.owners(corpus.bounds(self.level_))]).sum(1))


def _fasttext() -> Any:
    try:
        import fasttext
    except ImportError as error:
        raise InputError(
            'The model needs fastText. Install it with `pip install ".[fasttext]"` in the clone, '
            "or leave it out with `--config 'skip_models=[fasttext]'`."
        ) from error
    return fasttext
