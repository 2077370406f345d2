"""`fewlabel.TextClassifier`: the workflow's models as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.api.targets import read_targets, sorted_classes
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import indicator, infer_task, label_lists
from fewlabel.core.limits import MAX_LABELS
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.rows import Row
from fewlabel.models.classifier import Classifier
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.folder import save_model
from fewlabel.models.saved.model import fit_model, strings_of
from fewlabel.pipeline.memory import CUSTOM, build_model, locate_files
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.split.memory import training_set

_TEXT = ["text"]


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that takes plain texts, and needs few labels.

    Every method takes its texts as a sequence of strings, or as a table with a `text` column.

    Args:
        model: The name of a model in the default config, such as "stack" or "tfidf-svm", or a
            dict of a `family` and its parameters.
        descriptions: A sentence about each class, by label, for a model with an encoder. A
            described class needs no labelled example.
        encoder: The name or folder of a sentence-transformers model. The default depends on the
            language of the texts, and is downloaded on first use.
        effort: How much the encoder is fine-tuned: "quick" (not at all), "normal" or "thorough".
        seed: The seed of the inner folds and of the fit.
        keywords: Words and phrases for each class, by label, that speak for it where a text does
            not deny them. Such a class needs no labelled example either.
        parents: The parent of each class that has one, by label. A parent is a class too, and a
            text may be labelled with it alone.
        multi_label: Whether a text can have any number of labels. Without this, it can if the
            labels that `fit` is given show it.

    Attributes:
        classes_: The labels in sorted order, once `fit` has been called.
    """

    def __init__(
        self,
        model: str | Mapping[str, Any] = "stack-encoder",
        descriptions: Mapping[Any, str] | None = None,
        encoder: str | os.PathLike[str] | None = None,
        effort: str = "normal",
        seed: int = 0,
        keywords: Mapping[Any, Sequence[str]] | None = None,
        parents: Mapping[Any, Any] | None = None,
        multi_label: bool = False,
    ) -> None:
        self.model = model
        self.descriptions = descriptions
        self.encoder = encoder
        self.effort = effort
        self.seed = seed
        self.keywords = keywords
        self.parents = parents
        self.multi_label = multi_label

    def fit(
        self,
        texts: Iterable[str],
        labels: Any,
        unlabelled: Iterable[str] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> Self:
        """Learn from labelled texts, and from the words of unlabelled ones.

        Args:
            texts: The texts to learn from.
            labels: A label for each text, a list of labels for each text, or a 2-D array of 0
                and 1. None marks a text as unlabelled.
            unlabelled: More texts without labels.
            groups: A value for each of `texts`, such as a patient's id. Texts with the same value
                share an inner fold, as duplicates do.

        Returns:
            The fitted classifier itself.

        Raises:
            InputError: If a parameter is wrong, or there are fewer than two classes.
        """
        classifier, targets, parents = self._build(), read_targets(labels), self.parents or {}
        described = [
            *(self.descriptions or ()),
            *(self.keywords or ()),
            *parents,
            *parents.values(),
        ]
        rows = _rows(texts, targets.labels, groups)
        rows += [
            Row("", text) for text in strings_of(() if unlabelled is None else unlabelled, _TEXT)
        ]
        classes = sorted_classes(list({*targets.classes, *described}))
        known = [row.labels for row in rows if row.labels is not None]
        if len(set(known)) < 2 and not (described and len(classes) > 1):
            raise InputError("A classifier needs labelled texts, or descriptions, of two classes.")
        if len(classes) > MAX_LABELS:
            raise InputError(f"There are over {MAX_LABELS:,} different labels. Check `labels`.")
        task = infer_task(known, None, self.multi_label or targets.form == "matrix", None)
        task.classes = [str(label) for label in classes]
        context = FitContext(training_set(rows, task, self.seed), locate_files(classifier))
        name = self.model if isinstance(self.model, str) else CUSTOM
        self.model_ = fit_model(name, classifier, context, {}, Cleaning())
        for stage in context.stages.values():
            if isinstance(stage, Encoder) and stage.missing_:
                warnings.warn(f"Fitted without an encoder. {stage.missing_}", stacklevel=2)
        self.classes_ = np.array(classes)
        self.label_form_ = (
            "lists" if self.multi_label and targets.form == "single" else targets.form
        )
        return self

    def _build(self) -> Classifier:
        """The unfitted model, with all that is known of the classes."""
        descriptions = {str(label): text for label, text in (self.descriptions or {}).items()}
        classifier = build_model(self.model, descriptions, self.encoder, self.effort)
        known: dict[str, Any] = {"keywords": {}, "parents": {}}
        for label, words in (self.keywords or {}).items():
            if isinstance(words, str) or not all(isinstance(word, str) for word in words):
                raise InputError(f"`keywords` has {words!r} for {label!r}. Give a list of strings.")
            known["keywords"][str(label)] = list(words)
        known["parents"] = {str(child): str(above) for child, above in (self.parents or {}).items()}
        given = {name: value for name, value in known.items() if value}
        for name in given.keys() - classifier.parameters().keys():
            raise InputError(f"This model reads no `{name}`. Choose stack-encoder, stack or live.")
        return classifier.clone(**given)

    def predict(self, texts: Iterable[str]) -> Any:
        """Predict the labels of `texts`, in the form in which `fit` was given its labels.

        That is a 1-D array, a list for each text, or a 2-D array of 0 and 1. In the last two
        forms, a text without words gets no label.
        """
        flags = self._flags(texts)
        if self.label_form_ == "single":
            return self.classes_[flags.argmax(1)]
        if self.label_form_ == "matrix":
            return flags.astype(int)
        return label_lists(flags, self.classes_.tolist())

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """The probabilities, with a row for each of `texts` and a column for each of `classes_`."""
        check_is_fitted(self)
        return self.model_.predict_proba(texts)

    def explain(self, texts: Iterable[str]) -> list[list[str]]:
        """For each of `texts`, the words, concepts and sentence that most support its labels."""
        check_is_fitted(self)
        classifier = self.model_.classifiers["document"]
        return [
            evidence
            for corpus in self.model_.corpora(texts)
            for evidence in find_evidence(classifier, corpus, classifier.predict(corpus))
        ]

    def score(self, texts: Iterable[str], labels: Any, sample_weight: Any = None) -> float:
        """The micro-F1 of the predictions, from 0 to 1. With one label a text, that is accuracy.

        Args:
            texts: The texts to predict.
            labels: Their true labels, in a form that `fit` takes. None leaves a text out.
            sample_weight: A weight for each text. By default, all count once.
        """
        flags, given = self._flags(texts), read_targets(labels).labels
        weights = np.array([row is not None for row in given], float)
        weights *= 1 if sample_weight is None else np.asarray(sample_weight)
        hits = (flags & indicator(given, self.classes_.tolist())).sum(1)
        sizes = flags.sum(1) + [len(set(row or ())) for row in given]
        return float(2 * weights @ hits / (weights @ sizes or 1))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model and its card to `folder`, for `fewlabel.load` and `fewlabel predict`."""
        check_is_fitted(self)
        from fewlabel.evaluate.report.card import write_card

        save_model(self.model_, Path(folder))
        write_card(self.model_, Path(folder))

    def _flags(self, texts: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        batches = [
            self.model_.classifiers["document"].predict(corpus)
            if self.label_form_ == "single"
            else self.model_.classify(corpus, "document")
            for corpus in self.model_.corpora(texts)
        ]
        return np.vstack(
            [np.empty((0, len(self.classes_)), bool), *(batch.labels for batch in batches)]
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags


def _rows(
    texts: Iterable[str], labels: list[tuple[Any, ...] | None], groups: Iterable[Any] | None
) -> list[Row]:
    strings = list(strings_of(texts, _TEXT))
    keys = [None] * len(strings) if groups is None else list(groups)
    for name, values in (("labels", labels), ("groups", keys)):
        if len(values) != len(strings):
            raise InputError(f"There are {len(strings)} texts and {len(values)} {name}.")
    return [
        Row(
            "",
            text,
            None if names is None else tuple(sorted(set(map(str, names)))),
            group=None if pd.isna(key) else str(key),
        )
        for text, names, key in zip(strings, labels, keys, strict=True)
    ]
