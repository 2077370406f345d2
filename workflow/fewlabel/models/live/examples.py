"""What the live model learns from: a pool of texts, and all that is known of one question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from fewlabel.core.corpus import Corpus
from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Task
from fewlabel.ingest.dataset.documents import Document
from fewlabel.models.live.codebook import Codebook
from fewlabel.text.features.hashed import HashedTfidf
from fewlabel.text.features.statements import StatedWords, Statements
from fewlabel.text.preprocess.language import is_english
from fewlabel.text.preprocess.tokens import tokenise

_CHUNK = 2000


@dataclass
class Examples:
    """All that is known of one question. Records are named by their places in the pool."""

    # Each class's description. A screening question's criteria describe its positive class.
    classes: Mapping[str, str]
    positive: str | None
    multi_label: bool
    seed: int
    # The records' labels, in the order in which they were read.
    labelled: Mapping[int, tuple[str, ...]]
    keywords: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The parent of each class that has one. A record may be labelled with a parent alone.
    parents: Mapping[str, str] = field(default_factory=dict)
    # The encoder's vectors of the pool and of the classes' descriptions, once they are ready.
    vectors: np.ndarray | None = None
    directions: np.ndarray | None = None

    @property
    def records(self) -> np.ndarray:
        """The labelled records."""
        return np.fromiter(self.labelled, np.int64)

    @property
    def gold(self) -> np.ndarray:
        """A row of class flags for each labelled record."""
        return indicator(list(self.labelled.values()), list(self.classes))

    @property
    def codebook(self) -> Codebook:
        """The classes, with what is known of them apart from labels."""
        task = Task(list(self.classes), self.multi_label, None, "micro_f1")
        return Codebook.of(task, self.classes, self.keywords, self.parents)

    def encoded(self, records: int) -> tuple[np.ndarray, np.ndarray]:
        """`vectors`, with no column if they are not ready; and `directions`, or else zeros."""
        vectors = np.empty((records, 0), np.float32) if self.vectors is None else self.vectors
        if self.vectors is None or self.directions is None:
            return vectors, np.zeros((len(self.classes), vectors.shape[1]), np.float32)
        return vectors, self.directions


class Pool:
    """A project's texts, with the features that all its questions share."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    @cached_property
    def english(self) -> bool:
        """Whether the texts are English, without which no word counts as denied."""
        return is_english(self.texts)

    def corpus(self, records: Sequence[int]) -> Corpus:
        """Some records' tokens and sentences."""
        return tokenise([Document(self.texts[record]) for record in records], self.english)

    @cached_property
    def words(self) -> HashedTfidf:
        """The texts' words and word pairs, for screening."""
        return HashedTfidf(self.texts)

    @cached_property
    def statements(self) -> Statements:
        """What the texts affirm, hedge and deny, for classifying."""
        records = range(len(self.texts))
        return Statements.joined(
            self.corpus(records[first : first + _CHUNK]) for first in records[::_CHUNK]
        )

    @cached_property
    def stated_words(self) -> StatedWords:
        """The columns and weights of the stems that the texts do not deny."""
        return StatedWords().fit(self.statements)

    @cached_property
    def stated_matrix(self) -> sparse.csr_array:
        """A row of those stems for each text."""
        return self.stated_words.transform(self.statements)
