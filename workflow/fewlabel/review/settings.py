"""The config's `review` section."""

from pydantic import Field

from fewlabel.core.settings import Settings


class ReviewSettings(Settings):
    """The files under `review/`."""

    label_next: int = Field(50, ge=1, le=1000)
    """How many documents to suggest for labelling."""
    audit: int = Field(200, ge=1)
    """The size of the random audit sample."""
    target_recall: float = Field(0.95, gt=0, lt=1)
    """With a positive class, the recall that the threshold is to reach."""
    target_precision: float | None = Field(None, gt=0, lt=1)
    """Set the threshold for this precision instead."""
    confidence: float = Field(0.95, gt=0.5, lt=1)
    """The confidence of the threshold, and of the audit's bound."""
