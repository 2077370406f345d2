"""Find the few records that are worth comparing with a given one, and compare them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fewlabel.ingest.duplicates.evidence import Evidence
from fewlabel.ingest.duplicates.identity import is_short, text_digest
from fewlabel.ingest.duplicates.references import Reference, has_false_issues, read_reference
from fewlabel.ingest.duplicates.rules import Verdict, conflict, judge
from fewlabel.ingest.duplicates.titles import Likeness, compare_titles
from fewlabel.ingest.rows import Row

# A title that more different records than this share, such as a form's heading, identifies none.
MAX_COPIES = 10
# A key that more records than this share finds no candidates, which keeps the time linear.
_MAX_PER_KEY = 30
# A typo leaves this many letters intact at one end of a title or the other.
_TITLE_END = 24
_LONG_WORD = re.compile(r"\w{4,}")


class Document(NamedTuple):
    """What is compared of a row, or of the rows that are the sentences of one text."""

    text: str
    # Of the text, or empty if equal texts say nothing: they are blank, or too short.
    digest: str
    reference: Reference | None

    @property
    def abstract(self) -> str:
        """The text without its title."""
        heading, _, rest = self.text.partition("\n\n")
        title = self.reference.title if self.reference else None
        # The title may be followed by notes in brackets, and by the title in another language.
        room = 2 * len(title.words) + len(title.original) + 60 if title and title.letters else 0
        return rest if len(heading) <= room else self.text


def read_document(rows: Sequence[Row], short_texts: bool) -> Document:
    """Prepare a document. With `short_texts`, even equal texts of a few words are duplicates."""
    text = rows[0].text if len(rows) == 1 else " ".join(row.text for row in rows)
    telling = text.strip() and (short_texts or not is_short(rows))
    return Document(text, text_digest(text) if telling else "", read_reference(rows[0]))


def compare(first: Document, second: Document, generic: bool = False) -> Verdict | None:
    """The verdict on two documents, or None if they are no duplicates."""
    same_text = bool(first.digest) and first.digest == second.digest
    if first.reference is None or second.reference is None:
        return Verdict(True, "same text") if same_text else None
    ours, theirs = first.reference, second.reference
    if same_text and ours == theirs:
        return Verdict(True, "same DOI" if ours.doi else "same text")
    titles = compare_titles(ours.title, theirs.title)
    # Nearly all candidates end here.
    if titles is Likeness.UNRELATED and not (same_text or _share_more(first, second)):
        return None
    evidence = Evidence(ours, theirs, titles, (first.abstract, second.abstract))
    verdict = judge(evidence, generic)
    if same_text and not (verdict and verdict.sure) and not conflict(evidence):
        return Verdict(True, "same text")
    return verdict


def in_conflict(first: Document, second: Document) -> bool:
    """Whether something shows that two documents are different publications."""
    if first.reference is None or second.reference is None:
        return False
    titles = compare_titles(first.reference.title, second.reference.title)
    abstracts = (first.abstract, second.abstract)
    return conflict(Evidence(first.reference, second.reference, titles, abstracts))


def _share_more(first: Document, second: Document) -> bool:
    """Whether references share an identifier, a page, or the first author and the abstract."""
    ours, theirs = first.reference, second.reference
    assert ours is not None
    assert theirs is not None
    return bool(
        (ours.doi and ours.doi == theirs.doi)
        or (ours.pmid and ours.pmid == theirs.pmid)
        or (ours.first_page and ours.first_page == theirs.first_page)
        or (
            ours.families[:1] == theirs.families[:1] and first.abstract[:60] in second.abstract[:99]
        )
    )


class Index:
    """Documents by their place, which can be searched for a document's duplicates.

    Of several exact copies only the first is searched, so that thousands of them cost little.
    """

    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents: dict[int, Document] = {}
        # The places of the later exact copies of a document.
        self.copies: dict[int, list[int]] = {}
        self._by_key: dict[object, list[int]] = {}
        first_copy: dict[object, int] = {}
        for place, document in _comparable(documents).items():
            first = first_copy.setdefault((document.digest, document.reference), place)
            if document.digest and first != place:
                self.copies.setdefault(first, []).append(place)
                continue
            self.documents[place] = document
            for key in _keys(document):
                self._by_key.setdefault(key, []).append(place)

    def with_same_text(self, document: Document) -> list[int]:
        """The places of the first copies that have the document's text."""
        return self._by_key.get(document.digest, [])

    def candidates(self, document: Document) -> list[int]:
        """The places of the first copies that share a key with the document, in order."""
        found = set(self.with_same_text(document)[:MAX_COPIES])
        for key in _keys(document):
            places = self._by_key.get(key, ())
            if len(places) <= _MAX_PER_KEY:
                found.update(places)
        return sorted(found)

    def compare(self, place: int, document: Document) -> Verdict | None:
        """The verdict on the document at a place and another one."""
        known = self.documents[place]
        verdict = compare(known, document)
        if verdict and self._is_generic(known.reference):
            return compare(known, document, generic=True)
        return verdict

    def _is_generic(self, reference: Reference | None) -> bool:
        """Whether its title comes back in other records or volumes, or its pages under others."""
        if reference is None:
            return False
        namesakes = self._references(reference.title.letters)
        if len(namesakes) > 2:
            volumes = {each.volume for each in namesakes if each.journal == reference.journal}
            if len(namesakes) > MAX_COPIES or len(volumes - {0}) > 1:
                return True
        on_its_page = self._references((reference.first_page, _first_author(reference)))
        return len({each.title.letters[:_TITLE_END] for each in on_its_page}) > 3

    def _references(self, key: object) -> list[Reference]:
        places = self._by_key.get(key, [])[: MAX_COPIES + 1]
        return [each for place in places if (each := self.documents[place].reference)]


def _comparable(documents: Iterable[Document]) -> dict[int, Document]:
    """By place, the documents that have anything which could make them duplicates."""
    found = {place: each for place, each in enumerate(documents) if each.digest or each.reference}
    if has_false_issues([each.reference for each in found.values() if each.reference]):
        for place, document in found.items():
            if document.reference:
                found[place] = document._replace(reference=document.reference._replace(issue=0))
    return found


def _keys(document: Document) -> set[object]:
    """What a document's duplicates are likely to share with it, one key at least."""
    keys: set[object] = {document.digest}
    if document.reference:
        keys.update(_reference_keys(document.reference))
        # The abstract's first words may be a heading that only one database has.
        words = _LONG_WORD.findall(document.abstract[:300].casefold())
        keys.add(" ".join(sorted(words[:20], key=len)[-6:]) if len(words) >= 20 else "")
    return keys - {""}


def _reference_keys(reference: Reference) -> Iterator[object]:
    title, author = reference.title.letters, _first_author(reference)
    yield from (reference.doi, reference.pmid, title, reference.title.original)
    if len(title) > _TITLE_END:
        yield from (title[:_TITLE_END], title[-_TITLE_END:])
    if author:
        yield from ((author, reference.year), (author, title[:10]), (author, title[-10:]))
    if reference.first_page:
        yield from ((reference.volume, reference.first_page), (reference.first_page, author))


def _first_author(reference: Reference) -> str:
    return reference.families[0] if reference.families else ""
