"""The `stack` family."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from typing import Literal, Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.metrics import Task
from fewlabel.core.progress import progress
from fewlabel.models.calibration import Calibrator
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.models.live.family import Live
from fewlabel.models.stack.blend import PRIOR_TOTAL, Blend, MetaFeatures, PairNetwork
from fewlabel.models.stack.encoded import EncodedInputs
from fewlabel.models.stack.features import FeatureCache
from fewlabel.models.stack.lineup import KINDS, MemberGroup, StackInputs
from fewlabel.models.stack.members import Member
from fewlabel.models.stack.meta_features import (
    Scored,
    document_meta_features,
    sentence_meta_features,
)
from fewlabel.models.stack.partner import Partner, helps, with_lexicons
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.encoders.effort import Effort
from fewlabel.text.encoders.encoder import Encoder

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
    "encoder",
    "prototypes",
    "spreading",
    "fine-tuned",
    "live",
]
# A member with less than this share of the blend's weight is dropped, to speed up prediction.
MIN_SHARE = 0.02
# With fewer labelled rows, inner folds are noise, and the members are simply averaged.
MIN_ROWS = 40
# With fewer labelled documents, and an encoder, the members on words are left out, and the
# rest are averaged.
MIN_ROWS_FOR_WORDS = 20
# Beside an encoder, their prior weight and its spread grow with the labels, up to this many. With
# 50 labels of the suite, the noise in their ten weights would otherwise cost half a point.
TRUSTED_LABELS = 100
# With fewer labels on sentences the network overfits, and the blend is used alone.
MIN_NETWORK_LABELS = 500


class Stack(Classifier, tag="family/stack"):
    """Members on words, topics, concepts and an encoder, blended on out-of-fold scores."""

    concepts: dict[str, ConceptSource]
    """The names of concept sources; by default, the dataset's. Topics replace trained clusters."""
    encoder: Encoder | None = None
    """A pretrained encoder to add members on. `{}` is the default one."""
    effort: Effort = "normal"
    """How much the encoder is fine-tuned. By default, the config's `effort`."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """What each class is about, for the encoder. By default, the dataset's."""
    keywords: dict[str, list[str]] = field(default_factory=dict)
    """Words and phrases that speak for a class where affirmed. By default, the dataset's."""
    parents: dict[str, str] = field(default_factory=dict)
    """The parent of each class that has one. By default, the dataset's."""
    without: tuple[Omissible, ...] = ()
    """Members to leave out. `sentences` means sentence members when documents are scored."""

    def __post_init__(self) -> None:
        # Dropped here, so that a change to them reruns no stack.
        self.concepts = {
            name: source for name, source in self.concepts.items() if not source.uses_training_set()
        }

    def fit_calibrated_on(self, context: FitContext, level: Level, rows: int) -> Self:
        """Fit on all labelled rows, but calibrate and score on the first `rows` alone."""
        self._calibration_rows = rows
        return self.fit(context, level)

    def learn(self, context: FitContext) -> None:
        self.partner_, live = None, self._live(context)
        if live is None:
            self._learn_members(context)
            return
        gold = context.training.labelled.targets[self.level_]
        self.partner_ = Partner(live.fit(context, self.level_))
        if len(gold) >= MIN_ROWS_FOR_WORDS or self.partner_.members_need_no_labels:
            held_out = self._learn_members(context)
            self.partner_.weigh(self.calibrator_, held_out, gold)
            logits = self.partner_.mix(live.held_out.logits, held_out)
        else:
            logits = live.held_out.logits
        if self.task_.positive is None:
            self.calibrator_ = live.calibrator_
            self._score(self.calibrator_.predict(logits), gold)
        else:
            self.calibrate(Calibrator(offsets=False), logits, gold)
        self.choices_["live"] = round(1 - float(self.partner_.shares_.mean()), 2)

    def _live(self, context: FitContext) -> Live | None:
        """The live model, unfitted, if the task is one that it helps with."""
        keywords = with_lexicons(self.task_.classes, self.keywords, self.concepts, context)
        live = Live(
            encoder=self.encoder,
            descriptions=self.descriptions,
            keywords=keywords,
            parents=self.parents,
            screening=False,
        )
        return live if "live" not in self.without and helps(live, context) else None

    def _learn_members(self, context: FitContext) -> np.ndarray:
        """Fit, blend and calibrate the members, and give the held-out scores of their blend."""
        training, inputs = context.training, context.fitted(StackInputs())
        labelled, corpus = training.labelled, training.labelled.corpus
        self.tasks_ = training.tasks
        self._rows = {level: corpus.size(level) for level in training.tasks}
        groups = list(self._groups(context))
        out_of_fold: dict[Member, np.ndarray] = {}
        for group in progress(groups, "members"):
            out_of_fold |= context.fitted(group).scores_

        def documents(members: Sequence[Member]) -> MetaFeatures:
            return self._document_meta_features(
                corpus, [(member.level, out_of_fold[member]) for member in members]
            )

        offered = [
            member
            for member in out_of_fold
            if member.level == "document" or "sentences" not in self.without
        ]
        self.members_: dict[Level, list[Member]] = {}
        self.blends_: dict[Level, Blend] = {}
        meta = self._choose("document", offered, documents, labelled.targets["document"])
        if self.level_ == "sentence":
            logits = self.blends_["document"].logits(meta)
            meta = self._choose(
                "sentence",
                [member for member in out_of_fold if member.level == "sentence"],
                lambda members: self._sentence_meta_features(
                    corpus, [out_of_fold[member] for member in members], logits
                ),
                labelled.targets["sentence"],
            )
        gold = labelled.targets[self.level_]
        folds = inputs.folds_[corpus.documents_of(self.level_)] % 3
        held_out = self._cross_calibrate(meta, gold, folds, training.seed)
        weights = self.blends_[self.level_].weights_
        self.choices_ = {"members": {}}
        if any(not KINDS[group.kind].encoded for group in groups):
            self.choices_["negation"] = inputs.negation
        for member, weight in zip(self.members_[self.level_], weights, strict=False):
            name = f"{member.name} of {member.level}s"
            total = self.choices_["members"].get(name, 0) + float(weight)
            self.choices_["members"][name] = round(total, 2)
        return held_out

    def _groups(self, context: FitContext) -> Iterator[MemberGroup]:
        """The kinds of member to fit, on each level that is needed."""
        encoder = self.encoder and context.fitted(self.encoder)
        encoded = encoder is not None and not encoder.missing_
        gold = context.training.labelled.targets["document"]
        varied = len(np.unique(gold, axis=0)) > 1
        if encoder is not None and not encoded and not varied:
            raise InputError(f"With so few labels, the encoder is needed. {encoder.missing_}")
        on_words = not encoded or (varied and len(gold) >= MIN_ROWS_FOR_WORDS)
        for level in context.training.tasks:
            if level not in ("document", self.level_) and "sentences" in self.without:
                continue
            for name, kind in KINDS.items():
                group = MemberGroup(kind=name, level=level)
                if name in self.without:
                    continue
                if on_words and not kind.encoded:
                    yield group.clone(concepts=self.concepts)
                elif self.encoder and encoded and kind.encoded:
                    inputs = EncodedInputs(
                        encoder=self.encoder, level=level, descriptions=self.descriptions
                    )
                    yield group.clone(encoded=inputs, effort=self.effort)

    def _choose(
        self,
        level: Level,
        members: list[Member],
        meta_features_of: Callable[[Sequence[Member]], MetaFeatures],
        gold: np.ndarray,
    ) -> MetaFeatures:
        """Blend the members, drop those with little weight, and blend the rest again."""
        self.members_[level] = members
        weights = self._blend(level, meta_features_of(members), gold).weights_[: len(members)]
        # The member on words stays in any case, so that there is always evidence to show.
        self.members_[level] = [
            member
            for member, weight in zip(members, weights, strict=False)
            if weight > MIN_SHARE * weights.sum() or (member.name, member.level) == ("words", level)
        ]
        meta = meta_features_of(self.members_[level])
        self.blends_[level] = self._blend(level, meta, gold)
        return meta

    def _blend(self, level: Level, meta: MetaFeatures, gold: np.ndarray) -> Blend:
        kinds = [KINDS[member.name] for member in self.members_[level]]
        shares = np.array([kind.prior_weight for kind in kinds])
        if any(kind.encoded for kind in kinds):
            # With no label this sets the confidence. On the suite, few classes called for less.
            total = min((1 + np.log(gold.shape[1])) / 2, PRIOR_TOTAL)
            labels = gold.size if self.tasks_[level].multi_label else len(gold)
            trust = np.where([kind.encoded for kind in kinds], 1, min(labels / TRUSTED_LABELS, 1))
            blend = Blend(shares * trust, total, trust)
            if self._rows[level] < MIN_ROWS_FOR_WORDS:
                return blend.average(meta)
            # With one example of each class, every held-out score is wrong, and says nothing.
            silent = blend.fit(self.tasks_[level], meta, gold).weights_[: len(kinds)].sum() < 0.1
            return blend.average(meta) if silent else blend
        blend = Blend(shares)
        if self._rows[level] < MIN_ROWS:
            return blend.average(meta)
        return blend.fit(self.tasks_[level], meta, gold)

    def _cross_calibrate(
        self, meta: MetaFeatures, gold: np.ndarray, folds: np.ndarray, seed: int
    ) -> np.ndarray:
        """Calibrate and score on rows that the combiners, too, have not seen; give those scores.

        The networks that this trains, one for each fold, are the ones that predict.
        """
        self.networks_: list[PairNetwork] = []
        networked = self.level_ == "sentence" and gold.sum() >= MIN_NETWORK_LABELS
        logits = np.zeros(gold.shape)
        for fold in np.unique(folds):
            held = folds == fold
            rest, rest_gold = meta[~held], gold[~held]
            if networked and "context" not in self.without:
                self.networks_.append(PairNetwork().fit(rest, rest_gold, seed + int(fold)))
            blend = self._blend(self.level_, rest, rest_gold)
            logits[held] = _combine(self.task_, blend, self.networks_[-1:], meta[held])
        encoded = any(KINDS[member.name].encoded for member in self.members_[self.level_])
        offsets = self.task_.multi_label or len(gold) < (
            MIN_ROWS_FOR_WORDS if encoded else MIN_ROWS
        )
        rows = getattr(self, "_calibration_rows", None)
        self.calibrate(Calibrator(offsets=offsets), logits[:rows], gold[:rows])
        return logits

    def _document_meta_features(self, corpus: Corpus, scored: Sequence[Scored]) -> MetaFeatures:
        return document_meta_features(corpus, scored, self.tasks_["document"].multi_label)

    def _sentence_meta_features(
        self, corpus: Corpus, members: Sequence[np.ndarray], documents: np.ndarray
    ) -> MetaFeatures:
        if "context" in self.without:
            return MetaFeatures(np.stack(members, 2), np.zeros((len(members[0]), 0), np.float32))
        return sentence_meta_features(corpus, members, documents)

    def scores(self, corpus: Corpus) -> np.ndarray:
        if self.partner_ is None:
            return self._members_scores(corpus)
        live = self.partner_.live.scores(corpus)
        if not self.partner_.shares_.any():
            return live
        return self.partner_.mix(live, self._members_scores(corpus))

    def _members_scores(self, corpus: Corpus) -> np.ndarray:
        cache = FeatureCache(corpus)
        scored = [(member.level, member.scores(cache)) for member in self.members_["document"]]
        logits = self.blends_["document"].logits(self._document_meta_features(corpus, scored))
        if self.level_ == "document":
            return logits
        members = [member.scores(cache) for member in self.members_["sentence"]]
        meta = self._sentence_meta_features(corpus, members, logits)
        return _combine(self.task_, self.blends_["sentence"], self.networks_, meta)

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        if self.partner_ is None:
            return self._members_credit(corpus, wanted)
        shares = self.partner_.shares_.astype(np.float32)
        live = self.partner_.live.explain(corpus, (1 - shares) * wanted)
        if not shares.any():
            return live
        credit = self._members_credit(corpus, shares * wanted)
        credit.words += live.words
        return credit

    def _members_credit(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        cache, total = FeatureCache(corpus), Credit(np.zeros(len(corpus.tokens), np.float32))
        weights = self.blends_[self.level_].weights_
        for member, weight in zip(self.members_[self.level_], weights, strict=False):
            weighted = wanted * max(weight, np.float32(1e-3))
            if member.level != self.level_:  # only a class's best sentence counts
                scores, owners = member.scores(cache), corpus.documents_of("sentence")
                best = ragged.reduce_runs(np.maximum, scores, corpus.document_bounds)
                weighted = weighted[owners] * (scores == best[owners])
            credit = member.credit(cache, weighted)
            total.words += credit.words
            total.concepts += credit.concepts
        return total


def _combine(
    task: Task, blend: Blend, networks: Sequence[PairNetwork], meta: MetaFeatures
) -> np.ndarray:
    logits = blend.logits(meta)
    if not networks:
        return logits
    odds = np.mean([network.logits(meta) for network in networks], 0)
    return (logits + (odds if task.multi_label else -np.logaddexp(0, -odds))) / 2
