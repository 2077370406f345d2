"""`fewlabel.TextClassifier`: the workflow's models as a scikit-learn estimator."""

import functools
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.api.targets import FitError, read_targets, sorted_classes
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.labels import indicator, infer_task
from fewlabel.core.limits import MAX_LABELS
from fewlabel.core.settings import naming
from fewlabel.evaluate.validation.settings import ReviewSettings
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.rows import Row
from fewlabel.models.classifier import Classifier
from fewlabel.models.saved.folder import save_model
from fewlabel.models.saved.label_form import LabelForm
from fewlabel.models.saved.model import fit_model, strings_of
from fewlabel.models.saved.thresholds import GroupSizes, Targets
from fewlabel.pipeline.memory import CUSTOM, build_model, locate_files
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.split.memory import training_set

_TEXT = ["text"]
_EARLIER_NAMES = {"texts": "X", "labels": "y"}


def _with_earlier_names(method: Callable[..., Any]) -> Callable[..., Any]:
    """Accept `texts=` and `labels=` too. In the signature, scikit-learn would route them."""

    @functools.wraps(method)
    def renamed(self: Any, *arguments: Any, **named: Any) -> Any:
        earlier = {new: named.pop(old) for old, new in _EARLIER_NAMES.items() if old in named}
        return method(self, *arguments, **named, **earlier)

    return renamed


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that takes plain texts, and needs few labels.

    Every method takes its texts, `X`, as a sequence of strings or as a table. `fit` reads a table's
    only column, or else `text`, and the other methods read the same one. `X` and `y` may also be
    called `texts` and `labels`.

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
        target_recall: The recall that each label's threshold is to reach, with 95% confidence.
        target_precision: Set the thresholds for this precision instead.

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
        target_recall: float = 0.95,
        target_precision: float | None = None,
    ) -> None:
        self.model = model
        self.descriptions = descriptions
        self.encoder = encoder
        self.effort = effort
        self.seed = seed
        self.keywords = keywords
        self.parents = parents
        self.multi_label = multi_label
        self.target_recall = target_recall
        self.target_precision = target_precision

    @_with_earlier_names
    def fit(
        self,
        X: Iterable[str],
        y: Any,
        unlabelled: Iterable[str] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> Self:
        """Learn from labelled texts, and from the words of unlabelled ones.

        Args:
            X: The texts to learn from.
            y: A label for each text, a list of labels for each text, or a 2-D array of 0
                and 1. None or "" marks a text as unlabelled.
            unlabelled: More texts without labels.
            groups: A value for each text, such as a patient's id. Texts with the same value
                share an inner fold, as duplicates do.

        Returns:
            The fitted classifier itself.

        Raises:
            InputError: If a parameter is wrong, `y` is continuous, or it has under two classes.
        """
        classifier, targets, parents = self._build(), read_targets(y), self.parents or {}
        described = [
            *(self.descriptions or ()),
            *(self.keywords or ()),
            *parents,
            *parents.values(),
        ]
        wanted, columns = self._threshold_targets(), _text_columns(X, _TEXT)
        rows = _rows(strings_of(X, columns), targets.labels, groups)
        if unlabelled is not None:
            more = strings_of(unlabelled, _text_columns(unlabelled, columns))
            rows += [Row("", text) for text in more]
        classes = sorted_classes(list({*targets.classes, *described}))
        known = [row.labels for row in rows if row.labels is not None]
        if len(set(known)) < 2 and not (described and len(classes) > 1):
            raise FitError(
                "A classifier needs labelled texts, or descriptions, of two classes. There is "
                "only one class here, or none."
            )
        if len(classes) > MAX_LABELS:
            raise FitError(f"There are over {MAX_LABELS:,} different labels. Check `y`.")
        task = infer_task(known, None, self.multi_label or targets.form == "matrix", None)
        task.classes = [str(label) for label in classes]
        context = FitContext(training_set(rows, task, self.seed), locate_files(classifier))
        name = self.model if isinstance(self.model, str) else CUSTOM
        reading = {} if columns == _TEXT else {"text": columns}
        self.model_ = fit_model(name, classifier, context, reading, Cleaning())
        for stage in context.stages.values():
            if isinstance(stage, Encoder) and stage.missing_:
                warnings.warn(f"Fitted without an encoder. {stage.missing_}", stacklevel=2)
        self.classes_ = np.array(classes)
        self.label_form_ = (
            "lists" if self.multi_label and targets.form == "single" else targets.form
        )
        self.model_.label_form = LabelForm(self.label_form_, list(map(_storable, classes)))
        if known:
            sizes = _group_sizes(rows, task.classes)
            inner = self.model_.classifiers["document"].inner
            self.model_.operating_points = {"document": wanted.choose(task, *inner, sizes)}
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

    @_with_earlier_names
    def predict(self, X: Iterable[str], thresholds: bool = False) -> Any:
        """Predict labels, in the form in which `fit` was given its labels.

        That is a 1-D array, a list for each text, or a 2-D array of 0 and 1. In the last two
        forms, a text without words gets no label.

        Args:
            X: The texts to classify.
            thresholds: Give each label whose threshold the text reaches. That can be any number of
                labels, so lists take the place of a 1-D array.
        """
        check_is_fitted(self)
        form = LabelForm(self.label_form_, self.classes_)
        return self.model_.predict_as(form, X, thresholds)

    @_with_earlier_names
    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """The probabilities, with a row for each text of `X` and a column for each class."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    @_with_earlier_names
    def explain(self, X: Iterable[str]) -> list[list[str]]:
        """For each text of `X`, the words, concepts and sentence that most support its labels."""
        check_is_fitted(self)
        return self.model_.explain(X)

    @_with_earlier_names
    def flags(self, X: Iterable[str]) -> list[str | None]:
        """Why each prediction for `X` is a guess: "no text", "unknown words", or None."""
        check_is_fitted(self)
        return self.model_.flags(X)

    @_with_earlier_names
    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """The micro-F1 of the predictions, from 0 to 1. With one label a text, that is accuracy.

        Args:
            X: The texts to predict.
            y: Their true labels, in a form that `fit` takes. None leaves a text out.
            sample_weight: A weight for each text. By default, all count once.
        """
        check_is_fitted(self)
        chosen = self.model_.chosen_labels(X, False, guess=self.label_form_ == "single")
        given = read_targets(y).labels
        weights = np.array([row is not None for row in given], float)
        weights *= 1 if sample_weight is None else np.asarray(sample_weight)
        hits = (chosen & indicator(given, self.classes_.tolist())).sum(1)
        sizes = chosen.sum(1) + [len(set(row or ())) for row in given]
        return float(2 * weights @ hits / (weights @ sizes or 1))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model and its card to `folder`, for `fewlabel.load` and `fewlabel predict`."""
        check_is_fitted(self)
        from fewlabel.evaluate.report.card import write_card

        save_model(self.model_, Path(folder))
        write_card(self.model_, Path(folder))

    def _threshold_targets(self) -> Targets:
        given = {name: getattr(self, name) for name in ("target_recall", "target_precision")}
        with naming("", given, "In the parameters"):
            return ReviewSettings(**given).targets()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags


def _text_columns(texts: Any, otherwise: list[str]) -> list[str]:
    """The name of a table's only column, if it has just one."""
    names = list(texts if isinstance(texts, Mapping) else getattr(texts, "columns", ()))
    return [str(names[0])] if len(names) == 1 else otherwise


def _storable(label: Any) -> Any:
    """A label as a model folder can hold it. One such as a date becomes text."""
    value = label.item() if isinstance(label, np.generic) else label
    return value if isinstance(value, str | int | float) else str(label)


def _group_sizes(rows: list[Row], classes: list[str]) -> GroupSizes:
    """The sizes of the labelled rows' groups. A row with no group is one of its own."""
    known = [row for row in rows if row.labels is not None]
    keys = [place if row.group is None else row.group for place, row in enumerate(known)]
    groups = pd.factorize(np.array(keys, object))[0]
    return GroupSizes.of(groups, indicator([row.labels for row in known], classes), classes)


def _rows(
    texts: Iterable[str], labels: list[tuple[Any, ...] | None], groups: Iterable[Any] | None
) -> list[Row]:
    strings = list(texts)
    keys = [None] * len(strings) if groups is None else list(groups)
    for name, values in (("labels", labels), ("groups", keys)):
        if len(values) != len(strings):
            raise FitError(f"There are {len(strings)} texts and {len(values)} {name}.")
    return [
        Row(
            "",
            text,
            None if names is None else tuple(sorted(set(map(str, names)))),
            group=None if pd.isna(key) else str(key),
        )
        for text, names, key in zip(strings, labels, keys, strict=True)
    ]
