"""How answers change what is offered next. They never touch a random draw."""

from collections.abc import Iterator, Sequence

import numpy as np

from fewlabel.models.answers.joining import LEAST_TRUST, Answers, Labels, trust
from fewlabel.models.live.learner import Choice, Examples, Learner

# When classifying, one choice in this many has no regard to the answers. When screening, likewise.
OWN_EVERY = {"classifying": 3, "screening": 5}
# Disagreements are sought among this many records at most.
MAX_COMPARED = 3000
# Whether the records that the answers include are worth reading first is judged by this many.
RECENT = 30


class AdvisedLearner(Learner):
    """The live model, whose choice of records heeds some answers. Its predictions are its own."""

    sources: Sequence[Answers] = ()

    def choose(self, examples: Examples, candidates: np.ndarray, count: int) -> list[Choice]:
        """The `count` candidates to label next, best first, and why each was chosen."""
        own = super().choose(examples, candidates, count)
        if not self.sources or not own:
            return own
        if examples.positive is None:
            disputed = self._disputed(examples, candidates)
            advised = super().choose(examples, disputed, count) if len(disputed) else []
        else:
            # As "uncertain", these are no draws of the stopping test, which so assumes nothing
            # of the answers.
            included = self._included(examples, candidates)[:count]
            advised = [(record, "uncertain") for record in included.tolist()]
        every = OWN_EVERY["classifying" if examples.positive is None else "screening"]
        return list(_in_turns(own, advised, len(examples.labelled), every))

    def _disputed(self, examples: Examples, candidates: np.ndarray) -> np.ndarray:
        """The candidates that the model labels otherwise than a source that is no mere guess."""
        answered = candidates[np.any([source.given[candidates] for source in self.sources], 0)]
        random = np.random.default_rng([examples.seed, len(examples.labelled)])
        compared = random.permutation(answered)[:MAX_COMPARED]
        if not len(compared) or self.scores(examples, compared[:1]) is None:
            return compared[:0]
        records = np.append(compared, np.array(list(examples.labelled), np.int64))
        probabilities = self.probabilities(examples, records)
        known = np.arange(len(compared), len(records))
        labels = Labels(known, examples.gold, examples.multi_label, np.zeros(len(known), bool))
        predicted, disputed = self.decide(examples, probabilities), np.zeros(len(records), bool)
        for source in self.sources:
            answers = Answers(source.flags[records], source.given[records])
            if trust(probabilities, answers, labels) >= LEAST_TRUST:
                disputed |= answers.given & (answers.flags != predicted).any(1)
        return compared[disputed[: len(compared)]]

    def _included(self, examples: Examples, candidates: np.ndarray) -> np.ndarray:
        """The candidates that the answers include, best first, while reading those pays."""
        column = list(examples.classes).index(examples.positive or "")
        votes = np.sum([source.flags[:, column] for source in self.sources], 0)
        voters = np.sum([source.given for source in self.sources], 0)
        included = (votes > 0) & (2 * votes >= voters)
        was_included = included[np.array(list(examples.labelled), np.int64)]
        relevant = examples.gold[:, column]
        if not _pays(relevant[was_included][-RECENT:], relevant[~was_included][-RECENT:]):
            return candidates[:0]
        # From the far end of the random order, whose start must stay a random sample.
        records = candidates[included[candidates]][::-1]
        if not len(records) or (scores := self.scores(examples, records)) is None:
            return records
        return records[np.argsort(-scores[:, column], kind="stable")]


def _pays(included: np.ndarray, others: np.ndarray) -> bool:
    """Whether the latest records that the answers included were more often relevant than others.

    Before any is read they are taken to be, and after `RECENT` without a find they are not.
    """
    if len(included) == RECENT and not included.any():
        return False
    return bool(
        (included.sum() + 1) / (len(included) + 2) > (others.sum() + 0.5) / (len(others) + 2)
    )


def _in_turns(
    own: Sequence[Choice], advised: Sequence[Choice], done: int, every: int
) -> Iterator[Choice]:
    """As many choices as `own` has. A record that is next on both lists is the model's own."""
    taken: set[int] = set()
    ours, theirs = list(reversed(own)), list(reversed(advised))
    for turn in range(done + 1, done + len(own) + 1):
        for waiting in (ours, theirs):
            while waiting and waiting[-1][0] in taken:
                waiting.pop()
        is_theirs = theirs and turn % every and theirs[-1][0] != ours[-1][0]
        choice = (theirs if is_theirs else ours).pop()
        taken.add(choice[0])
        yield choice
