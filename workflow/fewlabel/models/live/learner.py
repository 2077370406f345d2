"""The live model, as a project uses it: refitted on a fixed pool of texts after every decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Task
from fewlabel.ingest.dataset.documents import Document
from fewlabel.models.calibration import Calibrator
from fewlabel.models.live import classifying
from fewlabel.models.live.screening import Ranking, Screener
from fewlabel.text.features.hashed import HashedTfidf
from fewlabel.text.features.ngrams import spread
from fewlabel.text.preprocess.tokens import tokenise

Choice = tuple[int, Literal["ranked", "cover", "uncertain", "random"]]
EVIDENCE_WORDS = 6
# Screening encodes this much of a record's title and abstract.
SCREENED_CHARACTERS = 480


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
    def gold(self) -> np.ndarray:
        """A row of class flags for each labelled record."""
        return indicator(list(self.labelled.values()), list(self.classes))


class Pool:
    """A project's texts, with the features that all its questions share."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    @cached_property
    def words(self) -> HashedTfidf:
        """The texts' words and word pairs."""
        return HashedTfidf(self.texts)


class Learner:
    """One question's model. It keeps work between refits, and is for one thread at a time."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._screener: Screener | None = None

    def _ranking(self, examples: Examples) -> Ranking | None:
        positive = examples.positive or ""
        if self._screener is None or self._screener.vectors is not examples.vectors:
            self._screener = None  # free its kernel first
            self._screener = Screener(self.pool.words, self.pool.texts, examples.vectors)
        row = list(examples.classes).index(positive)
        direction = None if examples.directions is None else examples.directions[row]
        relevant = {record: positive in labels for record, labels in examples.labelled.items()}
        return self._screener.rank(relevant, examples.classes[positive], direction, examples.seed)

    def _fit(self, examples: Examples) -> tuple[classifying.Chooser, classifying.Fit]:
        chooser = classifying.Chooser(self.pool.words, examples.vectors)
        return chooser, chooser.fit(list(examples.labelled), examples.gold, examples.directions)

    def choose(self, examples: Examples, candidates: np.ndarray, count: int) -> list[Choice]:
        """The `count` candidates to label next, best first, and why each was chosen.

        The candidates come in a random order, which is kept where the model knows no better.
        """
        if examples.positive is not None:
            if (ranking := self._ranking(examples)) is None:
                return [(record, "random") for record in candidates[:count].tolist()]
            best = np.argsort(-ranking.scores[candidates], kind="stable")[:count]
            return [(record, "ranked") for record in candidates[best].tolist()]
        (chooser, fit), done = self._fit(examples), len(examples.labelled)
        # Another sample each time, so that all of a large pool gets its turn.
        shuffled = np.random.default_rng([examples.seed, done]).permutation(candidates)
        wanted = min(count, classifying.MAX_CANDIDATES // 10)
        chosen: list[Choice]
        if (
            done < classifying.cover_size(len(examples.classes))
            or len(set(examples.labelled.values())) < 2
        ):
            chosen = [(record, "cover") for record in chooser.cover(shuffled, fit.records, wanted)]
        else:
            uncertain = chooser.uncertain(fit, shuffled, wanted, examples.multi_label)
            chosen = [(record, "uncertain") for record in uncertain]
        taken = {record for record, _ in chosen}
        rest = [record for record in shuffled[: count + wanted].tolist() if record not in taken]
        chosen += [(record, "cover") for record in rest]
        return chosen[:count]

    def scores(self, examples: Examples, records: np.ndarray) -> np.ndarray | None:
        """A score for each record and class, or None while the model has nothing to go on."""
        if examples.positive is not None:
            if (ranking := self._ranking(examples)) is None:
                return None
            signs = np.where([name == examples.positive for name in examples.classes], 1, -1)
            return ranking.scores[records, None] * signs
        if not examples.labelled and examples.directions is None:
            return None
        chooser, fit = self._fit(examples)
        chunks = np.array_split(records, len(records) // classifying.MAX_CANDIDATES + 1)
        return np.concatenate([chooser.scores(fit, chunk) for chunk in chunks])

    def probabilities(self, examples: Examples, records: np.ndarray) -> np.ndarray:
        """For each record and class, the probability that a person would give it that label."""
        scores = self.scores(examples, records)
        if scores is None:
            scores = np.zeros((len(records), len(examples.classes)))
        return self._calibrator(examples).probabilities(scores - 0.5 * examples.multi_label)

    def held_out_probabilities(self, examples: Examples) -> np.ndarray:
        """A row for each labelled record, in their order, from a fit without that record."""
        found = self.probabilities(examples, np.array(list(examples.labelled), np.int64))
        if examples.labelled:
            scores = self.held_out(examples)[1] - 0.5 * examples.multi_label
            found[-len(scores) :] = self._calibrator(examples).probabilities(scores)
        return found

    def _calibrator(self, examples: Examples) -> Calibrator:
        task = Task(list(examples.classes), examples.multi_label, None, "micro_f1")
        scores = self.held_out(examples)[1] - 0.5 * examples.multi_label
        return Calibrator(slope=4.0).fit(task, scores, examples.gold[-classifying.MAX_LABELS :])

    def decide(self, examples: Examples, scores: np.ndarray) -> np.ndarray:
        """The flags of the classes that these scores predict."""
        return classifying.decide(scores, examples.multi_label)

    def evidence(self, examples: Examples, record: int) -> list[str]:
        """The words that speak most for the positive class, or else for the likeliest one."""
        words = self.pool.words
        if examples.positive is not None:
            if (ranking := self._ranking(examples)) is None:
                return []
            weights = ranking.word_weights
        else:
            chooser, fit = self._fit(examples)
            likeliest = chooser.scores(fit, np.array([record]))[0].argmax()
            weights = words.matrix[fit.records].T @ fit.duals[:, likeliest]
        corpus = tokenise([Document(self.pool.texts[record], [0])])
        products = np.append(words.matrix[[record]].toarray()[0] * weights, 0)
        credit = spread([products[columns] for columns in words.token_columns(corpus)])
        credit[corpus.words.stop[corpus.forms]] = 0
        best = [token for token in np.argsort(-credit, kind="stable") if credit[token] > 0]
        return list(dict.fromkeys(corpus.quote(0, t, t + 1).lower() for t in best))[:EVIDENCE_WORDS]

    def held_out(self, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        """The latest labelled records, and each one's scores from a fit without it.

        The scores are near 1 for a record's classes, and near 0 for the others.
        """
        fit = self._fit(examples)[1]
        return fit.records, fit.held_out

    def estimate(self, examples: Examples, sample: Collection[int]) -> dict[str, Any] | None:
        """The accuracy so far on the labelled records of a sample that no model chose."""
        scored = np.array([record in sample for record in examples.labelled], bool)
        return classifying.estimate(
            classifying.Chooser(self.pool.words, examples.vectors),
            list(examples.labelled),
            examples.gold,
            scored,
            examples.directions,
            examples.multi_label,
        )
