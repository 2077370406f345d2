"""A training set: all that a fit may see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fewlabel.core.corpus import Corpus, Level, concatenate
from fewlabel.core.metrics import Task
from fewlabel.core.stratify import stratified_folds

# A part of the labelled documents that a fit keeps back for its own choices.
Holdout = Literal["tenth", "fifth"]
_PARTS: dict[Holdout, int] = {"tenth": 10, "fifth": 5}
# A score on fewer documents is too noisy, so the holdout of a tiny set is a larger part of it.
_MIN_HOLDOUT = 12
# Inner folds are tried until they have covered this many documents.
_ENOUGH_DOCUMENTS = 3000
# Label-free features read at most this many labelled and this many unlabelled documents, which
# keeps LSA within a minute and a gigabyte.
MAX_SAMPLE = 15_000


@dataclass
class Labelled:
    """Documents, the flags of their classes on each level, and their groups."""

    corpus: Corpus
    targets: dict[Level, np.ndarray]
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.corpus)

    def take(self, documents: np.ndarray) -> "Labelled":
        """The given documents."""
        targets = {
            level: flags[self.corpus.rows_of(documents, level)]
            for level, flags in self.targets.items()
        }
        return Labelled(self.corpus.take(documents), targets, self.groups[documents])

    def folds(self, count: int, seed: int) -> np.ndarray:
        """A fold for each document. There are fewer than `count` if there are fewer groups."""
        if not len(self):
            return np.empty(0, np.int64)
        groups = self.groups if len(set(self.groups)) > 1 else np.arange(len(self))
        return stratified_folds(self.targets["document"], groups, count, seed)


@dataclass
class TrainingSet:
    """Labelled documents, unlabelled text, and the data's own dev split if it has one."""

    labelled: Labelled
    tasks: dict[Level, Task]
    load_unlabelled: Callable[[], Corpus]
    given_dev: Labelled | None = None
    n_inner_folds: int = 3
    seed: int = 0
    # Gives `text_sample` where several training sets label different rows of the same text.
    load_shared_text: Callable[[], Corpus] | None = None
    # The text of the test documents, for the one reading of Baker et al. that asks for it.
    load_test_text: Callable[[], Corpus] | None = None
    # For each language model, its labels for unlabelled texts, by the digest of the text.
    answers: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)

    @cached_property
    def unlabelled(self) -> Corpus:
        """The unlabelled text, which is read only for the models that use it."""
        return self.load_unlabelled()

    @cached_property
    def all_text(self) -> Corpus:
        """The labelled documents, then the unlabelled ones."""
        return concatenate([self.labelled.corpus, self.unlabelled])

    @cached_property
    def text_sample(self) -> Corpus:
        """The text that label-free features learn from."""
        if self.load_shared_text is not None:
            return self.load_shared_text()
        corpora = (self.labelled.corpus, self.unlabelled)
        return concatenate([corpus.sample(MAX_SAMPLE, self.seed) for corpus in corpora])

    @cached_property
    def _inner_folds(self) -> np.ndarray:
        return self.labelled.folds(self.n_inner_folds, self.seed)

    def inner_folds(self, level: Level) -> np.ndarray:
        """The inner fold of each labelled row."""
        return self._inner_folds[self.labelled.corpus.documents_of(level)]

    def validation_folds(self, level: Level) -> list[np.ndarray]:
        """A mask of rows for each inner fold. A large set uses only its first folds."""
        folds, covered = self.inner_folds(level), np.bincount(self._inner_folds).cumsum()
        used = np.unique(folds)[: covered.searchsorted(_ENOUGH_DOCUMENTS) + 1]
        return [folds == fold for fold in used]

    def held_out(self, holdout: Holdout) -> np.ndarray:
        """Which labelled documents are in the holdout."""
        parts = min(_PARTS[holdout], max(len(self.labelled) // _MIN_HOLDOUT, 3))
        return self.labelled.folds(parts, self.seed) == 0

    def train_and_dev(self) -> tuple[Labelled, Labelled]:
        """Documents to train on and to choose on: the given dev split, or else a tenth."""
        if self.given_dev is not None:
            return self.labelled, self.given_dev
        dev = self.held_out("tenth")
        return self.labelled.take(np.flatnonzero(~dev)), self.labelled.take(np.flatnonzero(dev))

    def restricted(self, documents: np.ndarray) -> "TrainingSet":
        """The set in which only `documents` keep their labels. The rest are unlabelled text."""
        rest = np.setdiff1d(np.arange(len(self.labelled)), documents)
        return replace(
            self,
            labelled=self.labelled.take(documents),
            given_dev=None,
            load_shared_text=lambda: self.text_sample,
            load_unlabelled=lambda: concatenate([self.labelled.corpus.take(rest), self.unlabelled]),
        )
