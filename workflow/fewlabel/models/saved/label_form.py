"""How labels were given in Python, so that predictions can come back the same way."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fewlabel.core.labels import label_lists
from fewlabel.core.stored import Stored

Form = Literal["single", "lists", "matrix"]


@dataclass
class LabelForm(Stored, tag="label-form"):
    """One label for each text, a list for each, or a matrix of 0 and 1; and the labels' values."""

    form: Form
    classes: list[Any] | np.ndarray

    def shape(self, chosen: np.ndarray) -> Any:
        """The labels in this form, given a row of flags for each text."""
        if self.form == "single":
            return np.array(self.classes)[chosen.argmax(1)]
        if self.form == "matrix":
            return chosen.astype(int)
        return label_lists(chosen, np.array(self.classes).tolist())
