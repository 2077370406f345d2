"""Which model is selected. Only dev and inner-fold scores have a say."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from fewlabel.split.sets import parse_set_name
from fewlabel.storage import tables

Fit = dict[str, Any]


def read_fits(path: Path) -> list[Fit]:
    """The fits in a held-out file, with the fold and repeat of the set in whose folder it is."""
    fold, repeat = parse_set_name(path.parents[1].name)
    return [fit | {"fold": fold, "repeat": repeat} for fit in tables.read_header(path)["fits"]]


def dev_score(fits: Iterable[Fit], model: str, level: str) -> float:
    """A model's mean dev score over the folds."""
    return fmean(
        fit["dev_score"]
        for fit in fits
        if (fit["model"], fit["level"], fit["k"]) == (model, level, None)
    )


def reported(fits: Sequence[Fit], models: Iterable[str]) -> list[str]:
    """The models, without those that had to do without their encoder, if that leaves any."""
    lacking = {fit["model"] for fit in fits if fit["lacks_encoder"]}
    return [model for model in models if model not in lacking] or list(models)


def select(fits: Sequence[Fit], models: Iterable[str], level: str, save: str | None) -> str:
    """The model to `save`, or else the best on the level of the input's rows.

    A tie goes to the one listed first.
    """
    if save in (candidates := reported(fits, models)):
        return save
    return max(candidates, key=lambda model: dev_score(fits, model, level))
