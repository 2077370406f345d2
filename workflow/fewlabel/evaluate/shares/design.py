"""What the labelled records say of the unread ones, given how each came to be labelled.

Let `o` be the odds that a record would have been drawn at random before it was read in another
way, and `O` the same odds had it stayed unread until now. Then, for any quantity `e` of a record,

    sum of e over the unread  ≈  sum of e / O over the drawn  -  sum of e o / O over the others

without bias, however the others were chosen. The second sum takes out the records that the draws
once stood for, and that have since been read. docs/coding.md derives it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Fewer random labels than this stand for nothing.
MIN_DRAWS = 10
# Records that came late are left out of the sample if fewer of them than this were due to be
# drawn, and each was less than half as likely to be as the earliest records.
MIN_EXPECTED_DRAWS = 3


@dataclass(frozen=True)
class Design:
    """Arrays with an entry for each record."""

    # The records that were drawn at random, whether or not they have a label.
    drawn: np.ndarray
    # The unread records that the draws stand for.
    represented: np.ndarray
    # How many of those each read record stands for. It is negative for one chosen during the draws.
    stands_for: np.ndarray

    @classmethod
    def of(
        cls, drawn: np.ndarray, unread: np.ndarray, odds: np.ndarray, final_odds: np.ndarray
    ) -> Self:
        """From each record's `o` and `O`. No record is both `drawn` and `unread`."""
        levels, level_of = np.unique(final_odds, return_inverse=True)
        expected = np.cumsum(np.bincount(level_of, final_odds * unread))
        too_late = (expected < MIN_EXPECTED_DRAWS) & (levels < levels.max(initial=0) / 2)
        sampled = ((levels > 0) & ~too_late)[level_of]
        if (drawn & sampled).sum() < MIN_DRAWS or not (unread & sampled).any():
            sampled[:] = False
        stands_for = np.zeros(len(drawn))
        stands_for[sampled] = np.where(drawn, 1, -odds * ~unread)[sampled] / final_odds[sampled]
        return cls(drawn & sampled, unread & sampled, stands_for)

    @classmethod
    def simple(cls, drawn: np.ndarray, unread: np.ndarray, later: np.ndarray | None = None) -> Self:
        """One random sample. `later` are the records that were chosen after it had been drawn."""
        later = np.zeros(len(drawn), bool) if later is None else later
        odds = np.full(len(drawn), drawn.sum() / max((unread | later).sum(), 1))
        return cls.of(drawn, unread, odds * later, odds)

    def without(self, records: np.ndarray) -> Self:
        """The design in which these records neither stand for others, nor are stood for."""
        return type(self)(
            self.drawn & ~records, self.represented & ~records, self.stands_for * ~records
        )
