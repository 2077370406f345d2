"""A project's predictions, joined with the answers that it has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from fewlabel.models.answers.joining import Answers, Labels, Neighbours, join
from fewlabel.models.live.learner import Examples, Learner
from fewlabel.project.coding.predictions import Predictions, folds_of
from fewlabel.project.suggestions.stored import Opinions
from fewlabel.project.wording import listed

# For shares, a model must have been asked about this share of the labelled records, and of the
# others. Otherwise its errors on the sample would not stand for those on the rest.
LEAST_COVERAGE = 0.98


@dataclass
class JoinedPredictions(Predictions):
    """Predictions that draw on answers."""

    # The classifier's own, and the names of the models.
    own: Predictions = field(kw_only=True)
    models: Sequence[str] = ()


def joined_flags(learner: Learner, examples: Examples, probabilities: np.ndarray) -> np.ndarray:
    """The classes that joined probabilities predict."""
    if examples.multi_label:
        return learner.decide(examples, probabilities)
    return probabilities.argmax(1)[:, None] == np.arange(probabilities.shape[1])


class Joiner:
    """Joins one question's predictions with its answers. Use it within `OpenProject.model`.

    Args:
        learner: The question's live model.
        examples: What that learns from.
        used: Each model's answers.
        unpicked: The labelled records that were drawn at random, or came with the input.
    """

    def __init__(
        self,
        learner: Learner,
        examples: Examples,
        used: Sequence[Opinions],
        unpicked: Collection[int],
    ) -> None:
        self.learner, self.examples, self.used = learner, examples, used
        records = np.array(list(examples.labelled), np.int64)
        is_unpicked = np.isin(records, list(unpicked))
        self.labels = Labels(records, examples.gold, examples.multi_label, is_unpicked)

    def best(self, own: Predictions) -> Predictions:
        """With all labels. A record that no source has answered keeps the classifier's."""
        probabilities, answered = own.probabilities.copy(), self._answered(self.used)
        if len(self.labels.records):
            probabilities[self.labels.records] = self.learner.held_out_probabilities(self.examples)
        rows, vectors = np.flatnonzero(answered), self.examples.vectors
        if not len(rows):
            return own
        pool = self.learner.pool
        words = pool.stated_matrix if self.examples.positive is None else pool.words.matrix
        neighbours = Neighbours(words[rows], None if vectors is None else vectors[rows])
        sources, labels = self._sources(self.used, answered), self.labels.among(answered)
        if (joined := join(probabilities[rows], sources, labels, neighbours)) is None:
            return own
        probabilities[rows] = joined.probabilities
        used = [self.used[place] for place in joined.sources]
        flags = joined_flags(self.learner, self.examples, probabilities)
        if own.labels is not None:
            flags[~answered] = own.labels[~answered]
        elif not answered.all():  # nothing is known of the others
            return own
        return self._named(probabilities, flags, own, used)

    def cross_fitted(self, own: Predictions, distinct: np.ndarray) -> Predictions:
        """Each record's, with the trust that the other folds' labels give the answers.

        The neighbours are left out, since their predictions have seen the record's label.
        """
        used = self._covering(distinct)
        answered, labels = self._answered(used), self.labels
        folds, sources = folds_of(len(answered), self.examples.seed), self._sources(used, answered)
        probabilities, places = own.probabilities.copy(), set[int]()
        for fold in np.unique(folds[answered]):
            kept = folds[labels.records] != fold
            others = Labels(
                labels.records[kept], labels.gold[kept], labels.multi_label, labels.unpicked[kept]
            )
            joined = join(own.probabilities[answered], sources, others.among(answered))
            if joined is not None:
                held = folds == fold
                probabilities[answered & held] = joined.probabilities[held[answered]]
                places.update(joined.sources)
        used = [used[place] for place in sorted(places)]
        return self._named(probabilities, None, own, used) if used else own

    def _covering(self, distinct: np.ndarray) -> list[Opinions]:
        """The models that have been asked about the labelled records and the others alike."""
        labelled = set(self.examples.labelled)
        return [
            opinions
            for opinions in self.used
            if all(
                len(part & opinions.suggestions.keys()) >= LEAST_COVERAGE * len(part)
                for part in (labelled - opinions.examples, set(distinct.tolist()) - labelled)
            )
        ]

    def _answered(self, used: Sequence[Opinions]) -> np.ndarray:
        answered = np.zeros(len(self.learner.pool.texts), bool)
        for opinions in used:
            answered |= opinions.answers.given
        return answered

    def _sources(self, used: Sequence[Opinions], answered: np.ndarray) -> list[Answers]:
        return [Answers(one.answers.flags[answered], one.answers.given[answered]) for one in used]

    def _named(
        self,
        probabilities: np.ndarray,
        flags: np.ndarray | None,
        own: Predictions,
        used: Sequence[Opinions],
    ) -> JoinedPredictions:
        models = [opinions.model for opinions in used]
        name = f"{own.name} with the answers of {listed(models)}"
        return JoinedPredictions(probabilities, flags, name, models, own=own)
