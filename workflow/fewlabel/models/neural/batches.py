"""Texts as the networks take them: packed, with each distinct type listed once.

A *type* is a word together with its concepts. All that a network computes for a token before it
looks at the token's neighbours depends on its type alone, and is done once for a batch.
"""

from dataclasses import dataclass

import numpy as np

from fewlabel.core import ragged
from fewlabel.text.preprocess.vocabulary import DROPPED


@dataclass
class Texts:
    """Rows of tokens. No row is empty: a text without words gets one UNK."""

    # A row for each type: its word, then its concept in each source.
    types: np.ndarray
    # For each token, its type and its place in the corpus (-1 for an added UNK).
    tokens: np.ndarray
    origins: np.ndarray
    bounds: np.ndarray

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def take(self, rows: np.ndarray, merge: bool = True) -> "Texts":
        """A batch, with only the types that it uses. Unmerged, each token is a type of its own."""
        places, bounds = ragged.gather(self.bounds, rows)
        used, tokens = self.tokens[places], np.arange(len(places))
        if merge:
            used, tokens = np.unique(used, return_inverse=True)
        return Texts(self.types[used], tokens.astype(np.int32), self.origins[places], bounds)

    def thinned(self, rate: float, random: np.random.Generator) -> "Texts":
        """The rows with each token left out at this rate (Iyyer et al. 2015). None is emptied."""
        kept = random.random(len(self.tokens)) >= rate
        emptied = np.diff(ragged.compress(self.bounds, kept)) == 0
        kept |= emptied[ragged.owners(self.bounds)]
        bounds = ragged.compress(self.bounds, kept)
        return Texts(self.types, self.tokens[kept], self.origins[kept], bounds)

    def windows(self, before: int, after: int) -> np.ndarray:
        """The types around each token. Beyond a row's ends, the number after the last type."""
        places = np.arange(len(self.tokens))[:, None] + np.arange(-before, after + 1)
        rows = ragged.owners(self.bounds)[:, None]
        inside = (places >= self.bounds[rows]) & (places < self.bounds[rows + 1])
        return np.where(inside, self.tokens.take(places, mode="clip"), len(self.types))


@dataclass
class Examples:
    """Texts with the flags of their classes."""

    texts: Texts
    gold: np.ndarray

    def take(self, chosen: np.ndarray) -> "Examples":
        """The rows that `chosen` flags."""
        return Examples(self.texts.take(np.flatnonzero(chosen)), self.gold[chosen])


def pack(
    words: np.ndarray, concepts: list[np.ndarray], bounds: np.ndarray, max_tokens: int | None
) -> tuple[Texts, int]:
    """The tokens that are not dropped, as `Texts`, and the number of rows cut to `max_tokens`."""
    origins = np.flatnonzero(words != DROPPED)
    bounds = ragged.compress(bounds, words != DROPPED)
    lengths, cut = np.diff(bounds), 0
    if max_tokens is not None:
        origins = origins[ragged.positions(bounds) < max_tokens]
        cut, lengths = int((lengths > max_tokens).sum()), np.minimum(lengths, max_tokens)
    origins = np.insert(origins, ragged.bounds_of(lengths)[:-1][lengths == 0], -1)
    # Place -1 is the appended 0, which is both UNK and NONE.
    columns = [np.append(column, 0)[origins] for column in (words, *concepts)]
    tokens = columns[0]
    for column in columns[1:]:
        tokens = _number(tokens * (int(column.max(initial=0)) + 1) + column)
    types = np.zeros((tokens.max(initial=0) + 1, len(columns)), np.int64)
    types[tokens] = np.column_stack(columns)
    return Texts(
        types, tokens.astype(np.int32), origins, ragged.bounds_of(np.maximum(lengths, 1))
    ), cut


def _number(keys: np.ndarray) -> np.ndarray:
    """Number the distinct keys in order, without sorting."""
    present = np.zeros(keys.max(initial=0) + 1, bool)
    present[keys] = True
    return (present.cumsum(dtype=np.int32) - 1)[keys].astype(np.int64)
