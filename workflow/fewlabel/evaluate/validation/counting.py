"""A dataset's prevalence table: which labels count as a random draw, and what follows from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from fewlabel.core.corpus import Corpus, concatenate
from fewlabel.core.fitting import Stage
from fewlabel.core.labels import indicator
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.validation import prevalence
from fewlabel.evaluate.validation.shift import measure_shift
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.space import VectorSpace
from fewlabel.text.split.labels import LabelTable

_NONE = "No prevalence is given:"
_ADVICE = "Label a random sample, in the app's audit or in audit.xlsx, and run again."


@dataclass
class Counting:
    """The labelled documents, and the unlabelled records whose classes are to be counted."""

    labels: LabelTable
    labelled: Corpus
    records: Records
    # Whether the labels came as a file for each class.
    by_class: bool
    seed: int

    def table(self, naive: Mapping[str, float], stages: Iterable[Stage]) -> tuple[Rows, str]:
        """The rows, and a sentence on what they rest on or on why there are none.

        `naive` is the share of the records that the final model gives each class. An encoder
        among `stages` makes the intervals narrower.
        """
        if not len(self.records):
            return [], ""
        sampling = self.labels.of_documents("sampling")
        drawn = sampling == "random"
        from_input = np.array([way is None for way in sampling])
        places = np.random.default_rng(self.seed).permutation(len(self.records))
        places = np.sort(places[: prevalence.MAX_UNLABELLED])
        sample = self.records.corpus(places)
        if not (drawn | from_input).all():
            reason = "some labelled documents were chosen by a model or by hand"
        elif self.by_class:
            reason = "the labels came as a file for each class"
        elif self._differs(from_input, sample, places):
            reason = "a classifier tells the labelled documents from the unlabelled ones"
        else:
            reason, drawn = "", drawn | from_input
        if drawn.sum() < prevalence.MIN_DRAWS:
            why = (
                f"the labels are not a random draw, since {reason}" if reason else "too few labels"
            )
            return [], f"{_NONE} {why}. {_ADVICE}"
        encoder = next(
            (own for own in stages if isinstance(own, Encoder) and not own.missing_), None
        )
        basis = f"The prevalences rest on {drawn.sum():,} labelled documents"
        assumed = ", and hold only if those are a random sample of all."
        basis += assumed if (drawn & from_input).any() else " that were drawn at random."
        return self._rows(drawn, sampling == "chosen later", sample, naive, encoder), basis

    def _differs(self, chosen: np.ndarray, sample: Corpus, places: np.ndarray) -> bool:
        labelled = zip(self.labelled.texts, self.labels.of_documents("named"), strict=True)
        others = zip(sample.texts, self.records.groups(places), strict=True)
        shift = measure_shift(compress(labelled, chosen), others, self.seed)
        return shift is not None and shift.differs

    def _rows(
        self,
        drawn: np.ndarray,
        later: np.ndarray,
        sample: Corpus,
        naive: Mapping[str, float],
        encoder: Encoder | None,
    ) -> Rows:
        task, groups = self.labels.task("document"), self.labels.of_documents("group").astype(int)
        gold = indicator(self.labels.labels("document"), task.classes)
        text, vectors = concatenate([self.labelled, sample]), None
        if encoder is not None:
            vectors = encoder.vectors(text.texts)
            vectors = VectorSpace(encoder, vectors.mean(0)).project(vectors)
        known, unknown = np.split(
            prevalence.cross_predict(
                task, prevalence.label_free_features(text, vectors), gold, groups
            ),
            [len(gold)],
        )
        unlabelled = self.records.offered
        labelled = prevalence.Labelled(gold, known, groups, drawn, later)
        found = prevalence.unlabelled_shares(labelled, unknown, unlabelled, not task.multi_label)
        predicted = [naive.get(label, 0) for label in task.classes]
        return prevalence_rows(task.classes, found, predicted, int(drawn.sum()), unlabelled)


def prevalence_rows(
    classes: Iterable[str], found: np.ndarray, naive: Iterable[float], drawn: int, unlabelled: int
) -> Rows:
    """The table's rows, in percent. `found` has the shares and their intervals' ends, in rows."""
    return [
        {"label": label, "value": value, "ci_low": low, "ci_high": high, "naive": 100 * predicted}
        | {"n_labelled": drawn, "n_unlabelled": unlabelled}
        for label, value, low, high, predicted in zip(classes, *100 * found, naive, strict=True)
    ]
