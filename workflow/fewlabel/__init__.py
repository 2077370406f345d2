"""Text classification where labels are scarce."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel import bundle
from fewlabel.errors import InputError

if TYPE_CHECKING:
    from fewlabel.predict.model import Model

__all__ = ["SNAKEFILE", "InputError", "load"]

# For the `snakefile:` of a Snakemake `module`.
SNAKEFILE = str(bundle.ROOT / "Snakefile")


def load(folder: str | os.PathLike[str]) -> "Model":
    """The model in `folder`, with `classes_`, `predict(texts)` and `predict_proba(texts)`.

    Loading runs no code from the folder. A damaged folder, or one of a newer format, raises
    `InputError`.
    """
    from fewlabel.predict.folder import load_model

    return load_model(Path(folder))
