"""On which details two records agree. None means that one of them does not tell."""

import re
from functools import cached_property, lru_cache

from rapidfuzz.distance import OSA

from fewlabel.ingest.duplicates.references import Reference
from fewlabel.ingest.duplicates.titles import Likeness

# Two abstracts are versions of one if the shorter has this share of its words in the other.
_MIN_OVERLAP = 0.5
_NEARLY_ALL = 0.9
# "No abstract is available for this item" has this many words of four letters or more.
_MAX_PLACEHOLDER_WORDS = 4
_MAX_ABSTRACT_CHARACTERS = 20_000
_LONG_WORD = re.compile(r"\w{4,}")
# Journals that number their articles start each at page 1. Some databases give that number.
_MIN_ARTICLE_NUMBER = 10_000
# Conference abstracts and letters share a page, or two.
_MIN_ARTICLE_PAGES = 3


class Evidence:
    """The comparison of two references, detail by detail."""

    def __init__(
        self, first: Reference, second: Reference, titles: Likeness, abstracts: tuple[str, str]
    ) -> None:
        self.first, self.second, self.titles, self.abstract_texts = first, second, titles, abstracts
        self.doi = _equal(first.doi, second.doi)
        self.pmid = _equal(first.pmid, second.pmid)
        self.volume = _equal(first.volume, second.volume)
        self.issue = _equal(first.issue, second.issue)
        self.years_apart = abs(first.year - second.year) if first.year and second.year else 0
        self.year = _equal(first.year, second.year)

    @cached_property
    def authors(self) -> bool | None:
        """True if the first authors are the same, or most are. False if none is shared."""
        first, second = self.first, self.second
        if not (first.families and second.families):
            return None
        if first.names.isascii() != second.names.isascii():  # One is in another script.
            return None
        ours, theirs = (
            [_is_among(family, other.names) for family in one.families]
            for one, other in ((first, second), (second, first))
        )
        fewer = min(ours, theirs, key=len)
        if (ours[0] and theirs[0]) or (len(fewer) > 1 and 3 * sum(fewer) >= 2 * len(fewer)):
            return True
        return None if any(ours) or any(theirs) else False

    @cached_property
    def journal(self) -> bool | None:
        """Whether the journals are the same, in full or abbreviated."""
        if _equal(self.first.issn, self.second.issn):
            return True
        if not (self.first.journal and self.second.journal):
            return None
        return _is_same_journal(self.first.journal, self.second.journal)

    @cached_property
    def page(self) -> bool | None:
        """Whether the first pages are the same, or the last ones, if a first one is mistyped."""
        low, high = sorted((self.first.first_page, self.second.first_page))
        if low == high or not low:
            return True if low else None
        ends_alike = self.first.last_page == self.second.last_page
        if ends_alike and self.volume and 0 < self.first.last_page != high:
            return True
        numbered = low == 1 or low < _MIN_ARTICLE_NUMBER <= high
        return None if numbered and self.volume else False

    @property
    def titles_nearly_equal(self) -> bool:
        """Whether the titles differ in a letter or two, be that a typo or another word."""
        letters = (self.first.title.letters, self.second.title.letters)
        return self.titles is Likeness.REWORDED and OSA.distance(*letters) <= 2

    @property
    def same_place(self) -> bool:
        """Whether both start on one page of one volume."""
        in_one_volume = self.volume or (self.volume is None and self.journal and self.year)
        return bool(self.page and in_one_volume and self.years_apart <= 1)

    @property
    def same_article_pages(self) -> bool:
        """Whether both fill the same several pages, which leaves no room for two publications."""
        first, second = self.first, self.second
        lasts = {first.last_page, second.last_page} - {0}
        several = len(lasts) == 1 and min(lasts) - first.first_page + 1 >= _MIN_ARTICLE_PAGES
        return self.same_place and several and first.first_page > 1 and self.journal is not False

    @cached_property
    def _abstract_overlap(self) -> float | None:
        ours, theirs = (
            set(_LONG_WORD.findall(text[:_MAX_ABSTRACT_CHARACTERS].casefold()))
            for text in self.abstract_texts
        )
        fewest = min(len(ours), len(theirs))
        return len(ours & theirs) / fewest if fewest > _MAX_PLACEHOLDER_WORDS else None

    @property
    def abstract(self) -> bool | None:
        """Whether one abstract has most of the words of the other, which may be an excerpt."""
        return None if self._abstract_overlap is None else self._abstract_overlap >= _MIN_OVERLAP

    @property
    def same_abstract(self) -> bool:
        """Whether one abstract has nearly all words of the other."""
        return (self._abstract_overlap or 0) >= _NEARLY_ALL


def _equal(first: object, second: object) -> bool | None:
    return first == second if first and second else None


def _is_among(family: str, names: str) -> bool:
    """Whether a family name is in a list of names, perhaps misspelled: Müller and Mueller."""
    words = names.split()
    if family in words or len(family) < 5:
        return family in words
    return any(word.endswith(family) or OSA.distance(family, word) <= 1 for word in words)


@lru_cache(1 << 14)
def _is_same_journal(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return any(
        _abbreviates(short, full) or _is_acronym(short, full)
        for short, full in ((first, second), (second, first))
    )


def _abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Whether each word has its counterpart, in order: "natl acad", "national academy sciences"."""
    remaining = iter(full)
    return all(any(_is_same_word(word, other) for other in remaining) for word in short)


def _is_same_word(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    letters = iter(longer)
    return shorter[0] == longer[0] and all(letter in letters for letter in shorter)


def _is_acronym(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """As "JAMA" or "BMJ" is. The word "journal" has been dropped from the full name."""
    initials, acronym = "".join(word[0] for word in full), short[0].replace("j", "")
    return len(acronym) > 1 and len(short[0]) > 2 and initials.replace("j", "").startswith(acronym)
