"""A study: a paper's published figures and claims, as the config gives them."""

import re
from collections.abc import Iterator, Sequence

from pydantic import Field

from fewlabel.core.settings import Settings


class Claim(Settings):
    """Something that a paper says of its models."""

    claim: str
    """The claim, in words."""
    pairs: list[tuple[str, str]]
    r"""Pairs of models, of which the first should be the better.

    The first may be a regular expression, to whose groups the second refers as `\1`.
    """
    averaged: bool = False
    """Judge the mean of the pairs' differences, and not each on its own."""
    shifted: dict[str, str] = Field(default={})
    """Datasets and their variants. The better model is the one that loses less on the variant."""

    def pairs_among(self, models: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The pairs whose first is one of these models."""
        for better, worse in self.pairs:
            for model in models:
                if model == better:
                    yield model, worse
                elif match := re.fullmatch(better, model):
                    yield model, match.expand(worse)


class Study(Settings):
    """A paper to reproduce."""

    paper: str
    """The value of the `paper` column."""
    published: str
    """A CSV file of table, dataset, level, model, metric, published and note."""
    metric: str
    """The metric by which claims are judged."""
    differences: dict[str, str] = Field(default={})
    """How the method differs from the paper's, by a pattern of model names such as `nbow-*`."""
    departures: dict[str, str] = Field(default={})
    """Datasets and models that leave the study's reading of the paper's protocol, and how.

    Their figures are marked, and no claim is judged by them.
    """
    claims: list[Claim] = Field(default=[])
    """The claims to test."""

    def departure(self, dataset: str, model: str) -> str:
        """How a row departs from the protocol. Empty if it does not."""
        return " ".join(
            self.departures[name] for name in (dataset, model) if name in self.departures
        )
