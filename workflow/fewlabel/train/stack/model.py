"""The `stack` family."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from fewlabel import ragged
from fewlabel.annotate.concepts import ConceptSource
from fewlabel.annotate.encoder import SentenceEncoder
from fewlabel.fitting import Bench, Part
from fewlabel.metrics import Task
from fewlabel.preprocess.corpus import Corpus, Level
from fewlabel.train.classifier import Classifier, Credit
from fewlabel.train.decision import Decision
from fewlabel.train.stack.blend import Blend, Cues, PairNetwork
from fewlabel.train.stack.cues import Scored, document_cues, sentence_cues
from fewlabel.train.stack.members import Member
from fewlabel.train.stack.roster import Roster
from fewlabel.train.stack.views import Reading

Omissible = Literal[
    "keywords",
    "phrases",
    "subwords",
    "bayes",
    "topics",
    "concepts",
    "opening",
    "closing",
    "self-training",
    "sentences",
    "context",
]
# What a member usually deserves, before the inner folds have their say. Those not listed get 1.
USUAL_SHARES = {
    "keywords": 0.5,
    "topics": 0.5,
    "concepts": 0.2,
    "opening": 0.2,
    "closing": 0.2,
    "encoder": 2.0,
    "self-training": 2.0,
}
# A member that earns less than this part of all weight is dropped.
MIN_SHARE = 0.02
# With fewer labelled rows, inner folds are noise, and the members are simply averaged.
MIN_ROWS = 40
# The network needs this many labels on sentences.
MIN_NETWORK_LABELS = 500


class Stack(Classifier):
    """Linear members on words, subwords, concepts and topics, blended on out-of-fold scores."""

    concepts: dict[str, ConceptSource]
    """The names of concept sources; by default, the dataset's. Topics replace trained clusters."""
    encoder: SentenceEncoder | None = None
    """A frozen sentence encoder to add as a member."""
    without: tuple[Omissible, ...] = ()
    """Members to leave out. `sentences` means sentence members when documents are scored."""

    def __post_init__(self) -> None:
        # Dropped here, so that a change to them reruns no stack.
        self.concepts = {name: own for name, own in self.concepts.items() if not own.learns()}

    def _roster(self) -> Roster:
        return Roster(concepts=self.concepts, encoder=self.encoder)

    def needs(self) -> list[Part]:
        return self._roster().needs()

    def learn(self, bench: Bench) -> None:
        training, roster = bench.training, bench.part(self._roster())
        labelled, corpus = training.labelled, training.labelled.corpus
        self.tasks_ = training.tasks
        self._rows = {level: corpus.size(level) for level in training.tasks}
        held = {
            member: scores
            for member, scores in zip(roster.members_, roster.scores_, strict=True)
            if member.name not in self.without
        }

        def documents(members: Sequence[Member]) -> Cues:
            return self._document_cues(corpus, [(own.level, held[own]) for own in members])

        offered = [
            own for own in held if own.level == "document" or "sentences" not in self.without
        ]
        self.members_: dict[Level, list[Member]] = {}
        self.blends_: dict[Level, Blend] = {}
        cues = self._choose("document", offered, documents, labelled.targets["document"])
        if self.level_ == "sentence":
            logits = self.blends_["document"].logits(cues)
            cues = self._choose(
                "sentence",
                [member for member in held if member.level == "sentence"],
                lambda members: self._sentence_cues(corpus, [held[own] for own in members], logits),
                labelled.targets["sentence"],
            )
        gold = labelled.targets[self.level_]
        folds = roster.folds_[corpus.documents_of(self.level_)] % 3
        self._calibrate_apart(cues, gold, folds, training.seed)
        weights = self.blends_[self.level_].weights_
        self.choices_ = {"negation": roster.negation_, "members": {}}
        for member, weight in zip(self.members_[self.level_], weights, strict=False):
            name = f"{member.name} of {member.level}s"
            total = self.choices_["members"].get(name, 0) + float(weight)
            self.choices_["members"][name] = round(total, 2)

    def _choose(
        self,
        level: Level,
        members: list[Member],
        cues_of: Callable[[Sequence[Member]], Cues],
        gold: np.ndarray,
    ) -> Cues:
        """Blend the members, drop those that do not pay, and blend the rest again."""
        self.members_[level] = members
        weights = self._blend(level, cues_of(members), gold).weights_[: len(members)]
        # The member on words stays in any case, so that there is always evidence to show.
        self.members_[level] = [
            member
            for member, weight in zip(members, weights, strict=False)
            if weight > MIN_SHARE * weights.sum() or (member.name, member.level) == ("words", level)
        ]
        cues = cues_of(self.members_[level])
        self.blends_[level] = self._blend(level, cues, gold)
        return cues

    def _blend(self, level: Level, cues: Cues, gold: np.ndarray) -> Blend:
        blend = Blend(np.array([USUAL_SHARES.get(own.name, 1) for own in self.members_[level]]))
        if self._rows[level] < MIN_ROWS:
            return blend.average(cues)
        return blend.fit(self.tasks_[level], cues, gold)

    def _calibrate_apart(self, cues: Cues, gold: np.ndarray, folds: np.ndarray, seed: int) -> None:
        """Calibrate and score on rows that the combiners, too, have not seen.

        The networks that this trains, one for each fold, are the ones that predict.
        """
        self.networks_: list[PairNetwork] = []
        networked = self.level_ == "sentence" and gold.sum() >= MIN_NETWORK_LABELS
        logits = np.zeros(gold.shape)
        for fold in np.unique(folds):
            apart = folds == fold
            rest, rest_gold = cues[~apart], gold[~apart]
            if networked and "context" not in self.without:
                self.networks_.append(PairNetwork().fit(rest, rest_gold, seed + int(fold)))
            blend = self._blend(self.level_, rest, rest_gold)
            logits[apart] = _combine(self.task_, blend, self.networks_[-1:], cues[apart])
        offsets = self.task_.multi_label or len(gold) < MIN_ROWS
        self.calibrate(Decision(offsets=offsets), logits, gold)

    def _document_cues(self, corpus: Corpus, scored: Sequence[Scored]) -> Cues:
        return document_cues(corpus, scored, self.tasks_["document"].multi_label)

    def _sentence_cues(
        self, corpus: Corpus, members: Sequence[np.ndarray], documents: np.ndarray
    ) -> Cues:
        if "context" in self.without:
            return Cues(np.stack(members, 2), np.zeros((len(members[0]), 0), np.float32))
        return sentence_cues(corpus, members, documents)

    def scores(self, corpus: Corpus) -> np.ndarray:
        reading = Reading(corpus)
        scored = [(member.level, member.scores(reading)) for member in self.members_["document"]]
        logits = self.blends_["document"].logits(self._document_cues(corpus, scored))
        if self.level_ == "document":
            return logits
        members = [member.scores(reading) for member in self.members_["sentence"]]
        cues = self._sentence_cues(corpus, members, logits)
        return _combine(self.task_, self.blends_["sentence"], self.networks_, cues)

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        reading, total = Reading(corpus), Credit(np.zeros(len(corpus.tokens), np.float32))
        weights = self.blends_[self.level_].weights_
        for member, weight in zip(self.members_[self.level_], weights, strict=False):
            own = wanted * max(weight, np.float32(1e-3))
            if member.level != self.level_:  # only a class's best sentence counts
                scores, owners = member.scores(reading), corpus.documents_of("sentence")
                best = ragged.reduce_runs(np.maximum, scores, corpus.document_bounds)
                own = own[owners] * (scores == best[owners])
            credit = member.credit(reading, own)
            total.words += credit.words
            total.concepts += credit.concepts
        return total


def _combine(task: Task, blend: Blend, networks: Sequence[PairNetwork], cues: Cues) -> np.ndarray:
    logits = blend.logits(cues)
    if not networks:
        return logits
    odds = np.mean([network.logits(cues) for network in networks], 0)
    return (logits + (odds if task.multi_label else -np.logaddexp(0, -odds))) / 2
