"""A project's records in memory, and which of them are copies of one another."""

import hashlib

import numpy as np

from fewlabel.ingest.duplicates import clusters
from fewlabel.project.store.database import Store
from fewlabel.project.store.entries import Link

# Records that are linked in these ways share their decisions.
COPIES = ("duplicate", "equal")
# A text with fewer words and fewer characters, such as "No abstract available", cannot be ranked.
MIN_WORDS, MIN_CHARACTERS = 4, 30


def has_no_text(text: str) -> bool:
    """Whether a text is too short to say anything of its record."""
    return len(text.strip()) < MIN_CHARACTERS and len(text.split()) < MIN_WORDS


class Records:
    """Lists with an entry for each record, by its number."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.texts: list[str] = []
        # What a model reads: for a first copy, the longest text of its copies. The list is replaced
        # when it changes, and never edited, so that a model can keep it without a lock.
        self.model_texts: list[str] = []
        self._digest: str | None = None
        self.sources: list[int] = []
        self.documents: list[str | None] = []
        # The first copy of each record, which stands for all.
        self.first_copy: list[int] = []
        self.number_of: dict[str, int] = {}
        # The first copies, in order, and those of them that have no text.
        self.distinct = np.zeros(0, np.int64)
        self.without_text: frozenset[int] = frozenset()
        # All links, and the one that stands for each pair of records.
        self.links: list[Link] = []
        self.pairs: dict[tuple[int, int], Link] = {}
        self._copies: dict[int, list[int]] = {}
        self._versions = 0

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def digest(self) -> str:
        """Changes whenever `model_texts` does."""
        if self._digest is None:
            self._digest = hashlib.sha256("\0".join(self.model_texts).encode()).hexdigest()
        return self._digest

    def copies_of(self, record: int) -> list[int]:
        """A record and its duplicates, in order."""
        return self._copies.get(self.first_copy[record], [record])

    def read_new(self, store: Store) -> bool:
        """Read the store's new rows, and say whether any two records were joined or parted."""
        select = "SELECT id, source, document FROM records WHERE number >= ? ORDER BY number"
        for id_, source, document in store.query(select, [len(self)]):
            self.number_of[id_] = len(self)
            self.first_copy.append(len(self))
            self.ids.append(id_)
            self.sources.append(source)
            self.documents.append(document)
        select = "SELECT record, text FROM versions WHERE number > ? ORDER BY number"
        if versions := store.query(select, [self._versions]):
            self._versions += len(versions)
            self.texts += [""] * (len(self) - len(self.texts))
            for record, text in versions:
                self.texts[record] = text
        if links := store.read("links", Link, len(self.links)):
            self.links += links
            for link in links:
                if link.kind not in ("same study", "separate studies"):
                    self.pairs[min(link.first, link.second), max(link.first, link.second)] = link
            self._group()
        if versions or links:
            self.distinct = np.flatnonzero(np.equal(self.first_copy, np.arange(len(self))))
            texts = self.texts.copy()
            for first, copies in self._copies.items():
                texts[first] = max((self.texts[copy] for copy in copies), key=len)
            if texts != self.model_texts:
                self.model_texts, self._digest = texts, None
            self.without_text = frozenset(
                n for n in self.distinct.tolist() if has_no_text(texts[n])
            )
        return bool(links)

    def _group(self) -> None:
        self.first_copy = self.grouped_by(COPIES)
        self._copies = {}
        for record, first in enumerate(self.first_copy):
            if first != record:
                self._copies.setdefault(first, [first]).append(record)

    def grouped_by(self, kinds: tuple[str, ...]) -> list[int]:
        """For each record, the first that it is joined to by links of these kinds."""
        joined = (pair for pair, link in self.pairs.items() if link.kind in kinds)
        return clusters.link(len(self), joined)
