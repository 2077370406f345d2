"""A saved model that has learned from a language model's answers, and predicts without them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext, Stage
from fewlabel.core.labels import indicator
from fewlabel.core.training import Labelled, TrainingSet
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.models.answers.joining import LEAST_TRUST, Answers, Labels, trust
from fewlabel.models.answers.weighing import (
    Signal,
    fit_weights,
    offsets_for,
    to_logits,
    to_probabilities,
)
from fewlabel.models.calibration import Calibrator
from fewlabel.models.classifier import Classifier, Credit
from fewlabel.models.live.family import Live
from fewlabel.text.encoders.sample import encoded_sample

# The families that can be taught, since they have a held-out prediction for every labelled row.
FAMILIES = ("family/stack", "family/student", "family/live")
# The priors of the weights, as in `Signal`: of the model of people's labels, and of a pupil.
OF_LABELS, OF_PUPIL = (0.6, 0.3), (0.8, 0.4)
# The standard deviation of a class's offset.
OFFSET = 0.3
# A pupil needs this many answers. It has its full prior weight from this many for each label.
MIN_ANSWERS, ANSWERS_A_LABEL = 50, 5


def with_answers(model: Classifier, training: TrainingSet) -> Classifier:
    """The model to fit: one that learns from the training set's answers too, if it can."""
    can = model.tag in FAMILIES and "sentence" not in training.tasks
    return Taught(model=model) if can and training.answers else model


class Taught(Classifier, tag="answers/taught"):
    """A model of people's labels, weighed with a pupil for each language model.

    A pupil is a `live` model of the answers for unlabelled texts. It sees no labelled text, so its
    predictions for those are held out, and people's labels can decide how much it counts.
    """

    model: Classifier
    """What learns from people's labels."""

    def needs(self) -> list[Stage]:
        return self.model.needs()

    def learn(self, context: FitContext) -> None:
        training = context.training
        self.fitted_ = self.model.clone().fit(context, self.level_)
        self.pupils_: list[Live] = []
        self.calibrator_, self.facts_ = self.fitted_.calibrator_, self.fitted_.facts_
        self.choices_ = dict(self.fitted_.choices_)
        held_out, gold = self.fitted_.inner
        self._score(held_out, gold)
        taught = {name: self._teach(context, given) for name, given in training.answers.items()}
        if pupils := {name: found for name, found in taught.items() if found is not None}:
            self.pupils_ = [pupil for pupil, _ in pupils.values()]
            self._weigh(training, np.array([say for _, say in pupils.values()]))
            weights = self.weights_[1:, 0].round(2).tolist()
            self.choices_["answers"] = dict(zip(pupils, weights, strict=True))

    def _teach(
        self, context: FitContext, answers: Mapping[str, Sequence[str]]
    ) -> tuple[Live, float] | None:
        """A pupil and its prior say, unless the answers are few, or no better than guesses."""
        training, task = context.training, self.task_
        given = [answers.get(text_digest(text)) for text in training.unlabelled.texts]
        known = indicator(given, task.classes).any(1) | task.multi_label
        usable = np.flatnonzero(known & np.array([names is not None for names in given], bool))
        corpus = encoded_sample(training.unlabelled.take(usable))
        if len(corpus) < MIN_ANSWERS:
            return None
        flags = indicator([answers[text_digest(text)] for text in corpus.texts], task.classes)
        no_labels = Labels(usable[:0], flags[:0], task.multi_label, np.zeros(0, bool))
        probabilities = self.fitted_.predict(corpus).probabilities
        say = trust(probabilities, Answers(flags, np.ones(len(flags), bool)), no_labels)
        if say < LEAST_TRUST:
            return None
        lesson = replace(
            training,
            labelled=Labelled(corpus, {self.level_: flags}, np.arange(len(corpus))),
            load_unlabelled=lambda: corpus.take(usable[:0]),
            given_dev=None,
        )
        settings = self.model.parameters()
        # A student holds no encoder, so that it predicts fast.
        encoder = None if self.model.tag == "family/student" else settings["encoder"]
        codebook = {name: settings[name] for name in ("descriptions", "keywords", "parents")}
        pupil = Live(encoder=encoder, screening=False, **codebook)
        enough = min(len(corpus) / (ANSWERS_A_LABEL * max(len(training.labelled), 1)), 1)
        return pupil.fit(context.with_training(lesson), self.level_), say * enough

    def _weigh(self, training: TrainingSet, says: np.ndarray) -> None:
        """Fit the weights on the held-out rows, and then the cut-offs."""
        multi_label, (held_out, gold) = self.task_.multi_label, self.fitted_.inner
        rows = (training.labelled if training.given_dev is None else training.given_dev).corpus
        own = to_logits(held_out.probabilities, multi_label)
        known = np.stack([own, *(self._logits(pupil, rows) for pupil in self.pupils_)])
        typical = self._signals(encoded_sample(training.unlabelled))
        most = says.max()
        priors = [(1 + most * (OF_LABELS[0] - 1), most * OF_LABELS[1])]
        priors += [(say * OF_PUPIL[0] / max(says.sum(), 1), OF_PUPIL[1]) for say in says]
        # Centred, so that how often the answers give a class says nothing of how common it is.
        centres = typical.mean(1, keepdims=True)
        signals = [Signal(v, *prior) for v, prior in zip(known - centres, priors, strict=True)]
        expected = np.tensordot([mean for mean, _ in priors], typical - centres, 1)
        shares = to_probabilities(typical[0], multi_label).mean(0)
        offsets = offsets_for(expected, shares, multi_label)
        fit = fit_weights(signals, np.full((len(gold), 1), OFFSET), offsets, gold, multi_label)
        self.weights_ = fit.weights
        self.offsets_ = (
            offsets + OFFSET * fit.of_covariates[0] - (fit.weights * centres[:, 0]).sum(0)
        )
        if self.task_.positive is None:
            self.calibrator_ = Calibrator().fit_unlabelled(self.task_, self._sum(typical))
            self._score(self.calibrator_.predict(self._sum(known)), gold)
        else:
            self.calibrate(Calibrator(offsets=False), self._sum(known), gold)

    def _logits(self, model: Classifier, corpus: Corpus) -> np.ndarray:
        return to_logits(model.predict(corpus).probabilities, self.task_.multi_label)

    def _signals(self, corpus: Corpus) -> np.ndarray:
        return np.stack([self._logits(model, corpus) for model in (self.fitted_, *self.pupils_)])

    def _sum(self, signals: np.ndarray) -> np.ndarray:
        return np.einsum("src,sc->rc", signals, self.weights_) + self.offsets_

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self._sum(self._signals(corpus)) if self.pupils_ else self.fitted_.scores(corpus)

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        if not self.pupils_:
            return self.fitted_.explain(corpus, wanted)
        weights = self.weights_.clip(1e-3).astype(np.float32)
        credit = self.fitted_.explain(corpus, wanted * weights[0])
        for pupil, weight in zip(self.pupils_, weights[1:], strict=True):
            credit.words += pupil.explain(corpus, wanted * weight).words
        return credit
