"""A whole model: a fitted classifier for each level, and how its texts were read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import label_lists
from fewlabel.core.metrics import Prediction
from fewlabel.core.stored import Stored
from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.dataset.documents import Document
from fewlabel.ingest.formats.registry import refuse_unused
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.models.classifier import Classifier
from fewlabel.models.saved.familiarity import Familiarity
from fewlabel.models.saved.thresholds import OperatingPoints
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.preprocess.tokens import tokenise

BATCH_DOCUMENTS = 2000
NO_TEXT, UNKNOWN_WORDS = "no text", "unknown words"


@dataclass
class Model(Stored, tag="model"):
    """What `fewlabel.load` returns. Its public members are `classes_` and the two `predict`s."""

    name: str
    classifiers: dict[Level, Classifier]
    # The column options of the file that it was trained on.
    columns: dict[str, Any]
    cleaning: Cleaning
    english: bool
    # The name, revision and licence of the encoder that it was trained with.
    encoder: dict[str, str | None] | None
    # The number of labelled documents with each class, and what their text was like. A model of
    # format 1 or 2 has neither.
    class_counts: dict[str, int] | None
    familiarity: Familiarity | None
    operating_points: dict[Level, OperatingPoints] = field(default_factory=dict)

    @property
    def classes_(self) -> list[str]:
        """The labels, in the order of `predict_proba`'s columns."""
        return list(self.classifiers["document"].task_.classes)

    def predict(self, texts: Iterable[str], thresholds: bool = False) -> list[list[str]]:
        """The labels of each text, which is a whole document. A text without words gets none.

        With `thresholds`, a text gets each label whose saved threshold it reaches.
        """
        self.points("document", thresholds)
        return [
            labels
            for found in self._batches(texts, thresholds)
            for labels in label_lists(found.labels, self.classes_)
        ]

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text and a column for each class."""
        found = [batch.probabilities for batch in self._batches(texts)]
        return np.vstack(found) if found else np.empty((0, len(self.classes_)))

    def points(self, level: Level, needed: bool) -> OperatingPoints | None:
        """The thresholds of a level."""
        if needed and level not in self.operating_points:
            raise InputError(
                "This model has no saved thresholds. Train it again with `fewlabel run`, or "
                "predict without them."
            )
        return self.operating_points.get(level)

    def classify(self, corpus: Corpus, level: Level, thresholds: bool = False) -> Prediction:
        """The prediction for each row. A row without words is not given a label by guessing."""
        prediction = self.classifiers[level].predict(corpus)
        if thresholds:
            prediction = self.operating_points[level].relabel(
                self.classifiers[level].task_, prediction
            )
        prediction.labels[~corpus.has_words(level)] = False
        return prediction

    def row_flags(self, corpus: Corpus, level: Level) -> np.ndarray:
        """For each row, why its prediction is a guess, or None."""
        flags = np.full(corpus.size(level), None, object)
        if self.familiarity:
            flags[self.familiarity.unknown(corpus, level)] = UNKNOWN_WORDS
        flags[~corpus.has_words(level)] = NO_TEXT
        return flags

    flags = row_flags

    def source(self, path: Path, given: Columns) -> InputFile:
        """A file to read with the `given` options, and otherwise as the training file was."""
        refuse_unused(given, [path])
        trained_on = Columns(**self.columns)
        same_labels = {*map(fold, given.label)} <= {*map(fold, trained_on.label)}
        inherited = {
            name: getattr(trained_on, name)
            for name in ("no_label", "label_map")
            if name not in given.model_fields_set and same_labels
        }
        return InputFile(path, given.model_copy(update=inherited), trained_on=trained_on)

    def corpora(self, texts: Iterable[str]) -> Iterator[Corpus]:
        """The texts in batches, cleaned and tokenised as the training texts were."""
        remaining = strings_of(texts, self.columns.get("text") or ["text"])
        while batch := list(islice(remaining, BATCH_DOCUMENTS)):
            yield tokenise(
                [Document(self.cleaning.transform(text)) for text in batch], self.english
            )

    def _batches(self, texts: Iterable[str], thresholds: bool = False) -> Iterator[Prediction]:
        return (self.classify(corpus, "document", thresholds) for corpus in self.corpora(texts))


def strings_of(texts: Any, columns: Sequence[str]) -> Iterator[str]:
    """Any sequence of strings, or these columns of a DataFrame or of a dict, joined."""
    if isinstance(texts, str):
        raise TypeError("expected a list of texts, not one string: write [text]")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        texts = _joined_columns(texts, columns)
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"expected strings, and found {text!r}; give a missing text as ''")
        yield text


def _joined_columns(table: Any, columns: Sequence[str]) -> list[str]:
    import pandas as pd

    names = list(table if isinstance(table, Mapping) else table.columns)
    if missing := [name for name in columns if name not in names]:
        raise InputError(
            f"The table has no column {quoted(missing)}, where this model reads its text. It has "
            f"{quoted(map(str, names))}. Give the texts themselves, as in table[column]."
        )
    cells = (strings_of(pd.Series(table[name], dtype=object).fillna(""), ()) for name in columns)
    return ["\n\n".join(filter(None, map(str.strip, row))) for row in zip(*cells, strict=True)]


def fit_model(
    name: str,
    classifier: Classifier,
    context: FitContext,
    columns: dict[str, Any],
    cleaning: Cleaning,
) -> Model:
    """Fit a classifier on every level that has labels."""
    context.asked = set()
    fitted = {level: classifier.clone().fit(context, level) for level in context.training.tasks}
    encoders = [context.fitted(stage) for stage in classifier.needs() if isinstance(stage, Encoder)]
    card = next((encoder.card_ for encoder in encoders if not encoder.missing_), None)
    training, labelled = context.training, context.training.labelled
    counts = labelled.targets["document"].sum(0).tolist()
    with_unlabelled = any(context.stages[key].uses_training_set() for key in context.asked)
    text = training.text_sample if with_unlabelled else labelled.corpus
    return Model(
        name,
        fitted,
        columns,
        cleaning,
        labelled.corpus.words.english,
        card,
        dict(zip(training.tasks["document"].classes, counts, strict=True)),
        Familiarity().fit(text, labelled.corpus.texts),
    )
