"""How far down a ranked sheet to read: a threshold on the live model, and what it promises."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Prediction, Task
from fewlabel.core.stratify import stratified_folds
from fewlabel.evaluate.validation.shift import Shift
from fewlabel.ingest.dataset.groups import group_key
from fewlabel.models.live.learner import Examples, Learner
from fewlabel.models.saved.thresholds import GroupSizes, Targets, Threshold
from fewlabel.project.counts import Counts
from fewlabel.project.opened import OpenProject
from fewlabel.project.questions import Question
from fewlabel.project.statements import stopping_advice

_FOLDS = 5


def choose_threshold(project: OpenProject, question: Question, targets: Targets) -> Threshold:
    """From the labels that no model chose."""
    records = np.array(sorted(project.unbiased(question)), np.int64)
    with project.reading() as state:
        names = [group_key(row.group or "") for row in state.rows(records, fields=False)]
    numbers: dict[str | int, int] = {}
    groups = np.array([numbers.setdefault(name or n, len(numbers)) for n, name in enumerate(names)])
    with project.model(question.name) as (_, learner, examples):
        return cross_fitted_threshold(learner, examples, records, groups, targets)


def cross_fitted_threshold(
    learner: Learner, examples: Examples, records: np.ndarray, groups: np.ndarray, targets: Targets
) -> Threshold:
    """From some of the labelled records, each scored by a fit without its group."""
    classes = list(examples.classes)
    gold = indicator([examples.labelled[record] for record in records.tolist()], classes)
    probabilities = np.zeros(gold.shape)
    folds = stratified_folds(gold, groups, _FOLDS, examples.seed) if len(records) else groups
    for fold in np.unique(folds):
        held = set(records[folds == fold].tolist())
        others = {n: labels for n, labels in examples.labelled.items() if n not in held}
        fitted_on = replace(examples, labelled=others)
        probabilities[folds == fold] = learner.probabilities(fitted_on, records[folds == fold])
    task = Task(classes, False, classes.index(examples.positive or ""), "average_precision")
    prediction, sizes = (
        Prediction(probabilities, probabilities > 0.5),
        GroupSizes.of(groups, gold, classes),
    )
    (threshold,) = (
        replace(targets, accuracy=None).choose(task, prediction, gold, sizes).by_label.values()
    )
    return threshold


@dataclass
class Promise:
    """What a screening run can promise of its ranked sheet."""

    threshold: Threshold
    # For each ranked record, whether it is to be read.
    to_read: Sequence[bool]
    shift: Shift | None
    counts: Counts

    def figures(self) -> dict[str, Any]:
        """The content of `screening.json`: figures, and `statements` and `warnings` in words."""
        audit = self.counts.audit
        statements, warnings = self._threshold_in_words()
        if audit is not None and audit.least_recall is not None:
            found = self.counts.stopping.found if self.counts.stopping else 0
            statements.append(
                f"The audit found {audit.hits} positives in a random {audit.sampled} of "
                f"{audit.pool} unlabelled records. With 95% confidence, the {found} positives "
                f"labelled so far are at least {int(100 * audit.least_recall)}% of all."
            )
        elif audit is not None:
            warnings.append(f"The audit gives no bound on recall, since {audit.problem}.")
        if self.counts.stopping and self.counts.stopping.draws:
            statements.append(stopping_advice(self.counts))
        return {
            "model": "live",
            "threshold": asdict(self.threshold),
            "to_read": sum(self.to_read),
            "shift": self.shift and asdict(self.shift),
            "audit": audit and asdict(audit),
            "statements": statements,
            "warnings": warnings,
        }

    def _threshold_in_words(self) -> tuple[list[str], list[str]]:
        threshold, statements, warnings = self.threshold, [], []
        goal = (
            f"{threshold.target:.0%} {threshold.measure} with {threshold.confidence:.0%} confidence"
        )
        chosen = self.counts.chosen.keys() - {"imported", "random", "audit"}
        among = " among the records that came labelled or were drawn at random" * bool(chosen)
        if threshold.value is not None:
            statements.append(
                f"For {goal}, read the records with a probability of at least "
                f"{threshold.value:.3g}, and those without text: {sum(self.to_read)} of the "
                f"{len(self.to_read)} ranked. This holds if the labelled records that no model "
                "chose are a random sample of all."
            )
        elif threshold.positives < threshold.needed:
            warnings.append(
                f"No threshold can promise {goal}: that takes at least {threshold.needed} labelled "
                f"positives, and there are {threshold.positives}{among}. Label more, lower the "
                "target, or screen in the ranked order until the stopping test is passed."
            )
        else:
            warnings.append(f"No threshold can promise {goal}. Lower the target.")
        if self.shift is not None and self.shift.differs:
            warnings.append(
                "The labelled records are not a random sample: a classifier tells them from the "
                f"unlabelled ones with a ROC AUC of {100 * self.shift.auc:.0f}, where 50 is "
                "chance. So the scores and the threshold may not hold for the rest. An audit "
                "bounds the recall that you have reached: start it in the app, or label audit.xlsx."
            )
        return statements, warnings
