"""What a screening run can promise, in figures and in plain words."""

from dataclasses import asdict
from typing import Any

import numpy as np

from fewlabel.evaluate import recall_bound
from fewlabel.evaluate.validation.shift import Shift
from fewlabel.ingest.reviewed import Audit
from fewlabel.models.saved.thresholds import Threshold


def findings(
    threshold: Threshold, to_read: np.ndarray, shift: Shift | None, audit: Audit | None, found: int
) -> dict[str, Any]:
    """The figures, with `statements` and `warnings` that put them in words."""
    sure = f"{threshold.confidence:.0%} confidence"
    goal = f"{threshold.target:.0%} {threshold.measure} with {sure}"
    statements, warnings = [], []
    if threshold.value is not None:
        statements.append(
            f"For {goal}, read the records with a probability of at least {threshold.value:.3g}, "
            f"and those without text: {to_read.sum()} of the {len(to_read)} ranked. This holds if "
            "the labelled records are a random sample of all."
        )
    elif threshold.positives < threshold.needed:
        warnings.append(
            f"No threshold can promise {goal}: that takes at least {threshold.needed} labelled "
            f"positives, and there are {threshold.positives}. Label more, or lower the target."
        )
    else:
        warnings.append(f"No threshold can promise {goal}. Lower the target.")
    if shift is not None and shift.differs:
        warnings.append(
            "The labelled records are not a random sample: a classifier tells them from the "
            f"unlabelled ones with a ROC AUC of {100 * shift.auc:.0f}, where 50 is chance. So the "
            "scores and the threshold may not hold for the rest. Label audit.xlsx to bound the "
            "recall that you have reached."
        )
    recall = recall_bound.least_recall(audit, found, threshold.confidence) if audit else None
    if audit is not None and recall is not None:
        statements.append(
            f"The audit found {audit.hits} positives in a random {audit.sampled} of {audit.pool} "
            f"unlabelled records. With {sure}, the {found} positives labelled so far are at least "
            f"{np.floor(100 * recall):.0f}% of all."
        )
    return {
        "threshold": asdict(threshold),
        "to_read": int(to_read.sum()),
        "shift": shift and asdict(shift),
        "audit": audit and asdict(audit) | {"least_recall": recall},
        "statements": statements,
        "warnings": warnings,
    }
