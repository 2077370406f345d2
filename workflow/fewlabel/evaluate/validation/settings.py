"""The config's `review` section."""

from pydantic import Field

from fewlabel.core.settings import Settings
from fewlabel.models.saved.thresholds import Targets


class ReviewSettings(Settings):
    """The model's thresholds, and the files under `review/`."""

    label_next: int = Field(50, ge=1, le=1000)
    """How many documents to suggest for labelling."""
    audit: int = Field(200, ge=1)
    """The size of the random audit sample."""
    target_recall: float = Field(0.95, gt=0, lt=1)
    """The recall that each label's threshold is to reach."""
    target_precision: float | None = Field(None, gt=0, lt=1)
    """Set the thresholds for this precision instead."""
    target_accuracy: float | None = Field(None, gt=0, lt=1)
    """Mark the predictions that can be accepted at this accuracy, and the rest for a check."""
    confidence: float = Field(0.95, gt=0.5, lt=1)
    """The confidence of the thresholds, and of the audit's bound."""

    def targets(self) -> Targets:
        """What the thresholds are to reach."""
        return Targets(
            self.target_recall, self.target_precision, self.target_accuracy, self.confidence
        )
