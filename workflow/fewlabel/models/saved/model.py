"""A whole model: a fitted classifier for each level, and how its texts were read."""

import inspect
import traceback
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.metrics import Prediction
from fewlabel.core.stored import Stored
from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.dataset.documents import Document
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.models.classifier import Classifier
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.familiarity import Drift, Familiarity
from fewlabel.models.saved.label_form import LabelForm
from fewlabel.models.saved.thresholds import OperatingPoints
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.preprocess.tokens import tokenise

BATCH_DOCUMENTS = 2000
NO_TEXT, UNKNOWN_WORDS = "no text", "unknown words"


@dataclass
class Model(Stored, tag="model"):
    """What `fewlabel.load` returns.

    Its public members are `classes_`, `predict`, `predict_proba`, `explain` and `flags`. They take
    a sequence of strings, each a whole document, or a table with the model's text columns. The two
    that predict warn of texts that are unlike the training text.
    """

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
    # Only a model that was fitted in Python has this.
    label_form: LabelForm | None = None

    @property
    def classes_(self) -> list[str]:
        """The labels, in the order of `predict_proba`'s columns."""
        return list(self.classifiers["document"].task_.classes)

    def predict(
        self, texts: Iterable[str], thresholds: bool = False, as_fitted: bool = False
    ) -> Any:
        """A list of labels for each text, as strings. A text without words gets none.

        Args:
            texts: The texts to classify.
            thresholds: Give each label whose saved threshold the text reaches.
            as_fitted: Give what `TextClassifier.predict` gave before the model was saved, such as
                an array of integers. It changes nothing for a model that a run has trained.
        """
        form = self.label_form if as_fitted else None
        return self.predict_as(form or LabelForm("lists", self.classes_), texts, thresholds)

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each of `texts`, and a column for each of `classes_`."""
        found = [self.classify(corpus, "document").probabilities for corpus in self._watched(texts)]
        return np.vstack(found) if found else np.empty((0, len(self.classes_)))

    def explain(self, texts: Iterable[str], thresholds: bool = False) -> list[list[str]]:
        """For each text, the words, concepts and sentence that most support its labels.

        Args:
            texts: The texts to classify.
            thresholds: Explain the labels that `predict` gives with this.
        """
        self.points("document", thresholds)
        return [
            evidence
            for corpus in self.corpora(texts)
            for evidence in find_evidence(
                self.classifiers["document"], corpus, self.classify(corpus, "document", thresholds)
            )
        ]

    def flags(self, texts: Iterable[str]) -> list[str | None]:
        """Why each prediction for `texts` is a guess: "no text", "unknown words", or None."""
        return [
            flag for corpus in self.corpora(texts) for flag in self.row_flags(corpus, "document")
        ]

    def predict_as(self, form: LabelForm, texts: Iterable[str], thresholds: bool) -> Any:
        """The labels in this form. Thresholds can give a text any number, and so give lists."""
        if thresholds and form.form == "single":
            form = LabelForm("lists", form.classes)
        return form.shape(self.chosen_labels(texts, thresholds, guess=form.form == "single"))

    def chosen_labels(self, texts: Iterable[str], thresholds: bool, guess: bool) -> np.ndarray:
        """Which classes each text gets. With `guess`, so does a text without words."""
        self.points("document", thresholds)
        found = [
            self.classifiers["document"].predict(corpus).labels
            if guess
            else self.classify(corpus, "document", thresholds).labels
            for corpus in self._watched(texts)
        ]
        return np.vstack([np.empty((0, len(self.classes_)), bool), *found])

    def points(self, level: Level, needed: bool) -> OperatingPoints | None:
        """The thresholds of a level."""
        if needed and level not in self.operating_points:
            raise InputError(
                "This model has no saved thresholds. Train it again, with labels, or predict "
                "without them."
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

    def source(self, path: Path, given: Columns) -> InputFile:
        """A file to read with the `given` options, and otherwise as the training file was."""
        from fewlabel.ingest.formats.registry import refuse_unused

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

    def _watched(self, texts: Iterable[str]) -> Iterator[Corpus]:
        """The batches, and then a warning if the texts are unlike the training text."""
        doubts = Doubts(self)
        for corpus in self.corpora(texts):
            doubts.add(corpus, "document")
            yield corpus
        for note in doubts.notes():
            warnings.warn(note, UnlikeTextWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The `stacklevel` of the user's own line, which is where a warning should point."""
    frames = traceback.walk_stack(inspect.currentframe())
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    return len(list(takewhile(lambda name: name.startswith("fewlabel."), modules)))


class UnlikeTextWarning(UserWarning):
    """The texts are unlike those that the model learned from."""


class Doubts:
    """Gathers, batch by batch, the reasons not to trust a model on some texts."""

    def __init__(self, model: Model) -> None:
        self.model, self.unknown_rows = model, 0
        self.drift = model.familiarity and Drift(model.familiarity)

    def add(self, corpus: Corpus, level: Level) -> np.ndarray:
        """Take in a batch, and give its rows' flags."""
        if self.drift:
            self.drift.add(corpus)
        flags = self.model.row_flags(corpus, level)
        self.unknown_rows += int((flags == UNKNOWN_WORDS).sum())
        return flags

    def notes(self) -> list[str]:
        """The warnings about all batches together."""
        notes = self.drift.notes() if self.drift else []
        if self.unknown_rows == 1:
            notes.append(
                "1 row has few words or none that the training text has. Its labels are guesses, "
                "and it has a `flag`."
            )
        elif self.unknown_rows:
            notes.append(
                f"{self.unknown_rows} rows have few words or none that the training text has. "
                "Their labels are guesses, and they have a `flag`."
            )
        return notes


def strings_of(texts: Any, columns: Sequence[str]) -> Iterator[str]:
    """Any sequence of strings, or these columns of a DataFrame or of a dict, joined."""
    if isinstance(texts, str):
        raise TypeError("expected a list of texts, not one string: write [text]")
    if hasattr(texts, "toarray"):
        raise TypeError("expected texts, not a sparse matrix: leave the vectoriser out")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        texts = _joined_columns(texts, columns)
    elif isinstance(texts, np.ndarray) and texts.shape[1:] == (1,):
        texts = texts[:, 0]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"expected strings, and found {text!r}; give a missing text as ''")
        yield text


def _joined_columns(table: Any, columns: Sequence[str]) -> list[str]:
    import pandas as pd

    names = {str(name): name for name in (table if isinstance(table, Mapping) else table.columns)}
    if missing := [name for name in columns if name not in names]:
        raise InputError(
            f"The table has no column {quoted(missing)}, where this model reads its text. It has "
            f"{quoted(names)}. Give the texts themselves, as in table[column]."
        )
    cells = (
        strings_of(pd.Series(table[names[name]], dtype=object).fillna(""), ()) for name in columns
    )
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
