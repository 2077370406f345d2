"""Which documents must not be on both sides of a fold: duplicates, and the rows of a group."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

from fewlabel.ingest.dataset.checks import Documents
from fewlabel.ingest.duplicates.clusters import duplicate_sets, link

MIN_GROUPS = 4
# A group with more than this many folds' share of the documents makes the folds lopsided.
LOPSIDED = 1.5
_WHOLE_NUMBER = re.compile(r"0*([1-9]\d*|0)(?:\.0)?")


@dataclass
class Groups:
    """Each list gives, for every document, the place of the first document in its set."""

    # Those that share a fold, and that an interval resamples together.
    together: list[int]
    # Those that are duplicates, and those with the same value in the group column.
    copies: list[int]
    named: list[int]
    # Whether duplicates may be in different folds, because they would tie too many groups together.
    loose: bool = False


def group_key(name: str) -> str:
    """A group's name without what typing and spreadsheets change: P1 is p1, and 007 is 7."""
    number = _WHOLE_NUMBER.fullmatch(name)
    return number[1] if number else " ".join(name.casefold().split())


def named_groups(documents: Documents, numbers: Sequence[int]) -> dict[str, int]:
    """For each `group_key`, the number of its documents."""
    pairs = zip(documents, numbers, strict=True)
    return {group_key(row.group): number for rows, number in pairs for row in rows if row.group}


def ungrouped_notes(documents: Documents, column: str | None) -> list[str]:
    """A note on the labelled documents whose group is blank, if there are any."""
    if column is None:
        return []
    alone = [rows[0] for rows in documents if not any(row.group or row.sampling for row in rows)]
    if not alone:
        return []
    return [
        f"{column!r} is blank in {len(alone)} of the {len(documents)} labelled documents (first: "
        f"id {alone[0].id}), so each of those is a group of its own."
    ]


def link_groups(documents: Documents, folds: int) -> Groups:
    """Group the documents by name and as duplicates, unless shared texts would join most groups."""
    by_name: dict[str, list[int]] = {}
    for place, rows in enumerate(documents):
        for row in rows:
            if row.group:
                by_name.setdefault(group_key(row.group), []).append(place)
    same, count = duplicate_sets(documents, or_same_text=True), len(documents)
    groups = Groups(
        link(count, [*same, *by_name.values()]), link(count, same), link(count, by_name.values())
    )
    if by_name:
        merged, alone = (_largest(numbers) for numbers in (groups.together, groups.named))
        if merged > alone and (
            merged > LOPSIDED * count / folds or len({*groups.together}) < folds
        ):
            groups.together, groups.loose = groups.named, True
    return groups


def tied_to(tested: Sequence[bool], ties: Iterable[Sequence[int]]) -> list[bool]:
    """Which documents are not tested, but share a number with a tested one in any of `ties`."""
    tied = [False] * len(tested)
    for numbers in ties:
        seen = set(compress(numbers, tested))
        tied = [before or number in seen for before, number in zip(tied, numbers, strict=True)]
    return [is_tied and not test for is_tied, test in zip(tied, tested, strict=True)]


def group_notes(groups: Groups, folds: int) -> list[str]:
    """What the user should know of the folds that these groups allow."""
    notes, largest, count = [], _largest(groups.together), len(groups.together)
    if groups.loose:
        notes.append(
            "Texts that recur in several groups would tie those into one. The folds go by group "
            "alone, and each leaves the copies of its test texts out of training."
        )
    if largest > LOPSIDED * count / folds:
        notes.append(
            f"One group, or set of duplicates, holds {largest} of the {count} documents, so the "
            "folds are lopsided and the scores rest largely on it."
        )
    return notes


def _largest(numbers: list[int]) -> int:
    return max(Counter(numbers).values(), default=0)
