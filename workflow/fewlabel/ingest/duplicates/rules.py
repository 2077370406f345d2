"""Whether two references are surely one publication, may be, or are not."""

from typing import NamedTuple

from fewlabel.ingest.duplicates.evidence import Evidence
from fewlabel.ingest.duplicates.identity import MIN_TITLE_CHARACTERS
from fewlabel.ingest.duplicates.titles import Likeness

# A title of this many bytes names one work, which may be printed a year after it was presented.
_SPECIFIC_TITLE = 40
_ONE_TITLE = (Likeness.SAME, Likeness.RESPELLED)
_SIMILAR_TITLE = (*_ONE_TITLE, Likeness.EXTENDED, Likeness.REWORDED)


class Verdict(NamedTuple):
    """That two records are duplicates, or may be, and a short reason for a reader."""

    sure: bool
    why: str


def judge(evidence: Evidence, generic: bool = False) -> Verdict | None:
    """The verdict on two references, or None if they are different publications.

    Args:
        evidence: The details on which they agree.
        generic: Whether other publications have this title or these pages too, as a regular
            column has. The title then counts no more than "Editorial" would.
    """
    titles = (evidence.first.title, evidence.second.title)
    title_length = 0 if generic else min(len(title.letters.encode()) for title in titles)
    if _are_passages(evidence, generic):
        return None
    if why := _reason_to_merge(evidence, title_length):
        return Verdict(True, why)
    if why := _reason_to_ask(evidence, title_length):
        return Verdict(False, why)
    return None


def conflict(evidence: Evidence) -> bool:
    """Whether two references must stay apart, even though each is a duplicate of a third."""
    if (verdict := judge(evidence)) and verdict.sure:
        return False
    if evidence.titles in (Likeness.OTHER_NUMBER, Likeness.NOTICE):
        return True
    if False in (evidence.doi, evidence.pmid) or _is_preprint_and_article(evidence):
        return True
    if evidence.titles in (Likeness.REWORDED, Likeness.UNRELATED):
        return True
    if evidence.same_place:
        return evidence.issue is False or evidence.authors is False
    return _anything_against(evidence) or (evidence.year is False and not evidence.volume)


def _are_passages(evidence: Evidence, generic: bool) -> bool:
    """Whether the texts are different parts of one publication, such as its sentences."""
    untitled = not (evidence.first.title.letters or evidence.second.title.letters)
    if untitled and all(evidence.abstract_texts):
        return not evidence.same_abstract
    return generic and evidence.abstract is False and not evidence.same_place


def _reason_to_merge(evidence: Evidence, title_length: int) -> str | None:
    if evidence.pmid and evidence.doi is not False:
        return "same PMID"
    if evidence.pmid is False:
        return None
    if evidence.doi:
        return "same DOI" if _doi_is_theirs_alone(evidence) else None
    if _is_preprint_and_article(evidence):
        return None
    if evidence.doi is False and not (title_length >= _SPECIFIC_TITLE and _has_two_dois(evidence)):
        return None
    if evidence.titles in _ONE_TITLE:
        if not _one_title_suffices(evidence, title_length):
            return None
        return "same title" if evidence.titles is Likeness.SAME else "same title, spelled otherwise"
    if not evidence.authors or evidence.titles is Likeness.OTHER_NUMBER:
        return None
    if _place_suffices(evidence, title_length):
        return "same authors, volume and pages"
    if evidence.titles is Likeness.EXTENDED and _is_shortened_title(evidence, title_length):
        return "same authors, and the title is shortened"
    return None


def _doi_is_theirs_alone(evidence: Evidence) -> bool:
    """Chapters may carry their book's DOI, abstracts their supplement's, and letters one DOI."""
    strangers = evidence.authors is False
    if evidence.titles in _ONE_TITLE:
        return not (strangers and False in (evidence.abstract, evidence.page))
    if strangers or evidence.page is False or evidence.titles is Likeness.OTHER_NUMBER:
        return False
    if evidence.titles in (Likeness.EXTENDED, Likeness.MISSING):
        return evidence.abstract is not False or bool(evidence.authors)
    if evidence.same_abstract or (evidence.authors and evidence.same_article_pages):
        return True
    return evidence.titles_nearly_equal or (bool(evidence.authors) and _is_translation(evidence))


def _has_two_dois(evidence: Evidence) -> bool:
    """An archive such as JSTOR gives an article a second DOI, under a prefix of its own."""
    prefixes = {reference.doi.partition("/")[0] for reference in (evidence.first, evidence.second)}
    same_article = evidence.titles in _ONE_TITLE and evidence.authors and evidence.same_place
    return len(prefixes) == 2 and bool(same_article) and evidence.issue is not False


def _one_title_suffices(evidence: Evidence, title_length: int) -> bool:
    specific = title_length >= _SPECIFIC_TITLE
    if evidence.same_place:
        if evidence.authors is False:  # a letter and its reply, or a group named for its members
            return specific and evidence.same_article_pages
        if evidence.issue is False:  # a regular column has the same page in each issue
            return (specific and bool(evidence.authors)) or evidence.same_article_pages
        return specific or bool(evidence.authors or evidence.journal)
    if specific and evidence.authors and evidence.volume and evidence.same_abstract:
        # One wrong number does not outweigh all that.
        return bool(evidence.issue or evidence.page is not False) and evidence.years_apart <= 1
    if _anything_against(evidence) or (evidence.year is False and not specific):
        return False
    if title_length < MIN_TITLE_CHARACTERS:
        in_one_issue = evidence.authors and evidence.journal and evidence.volume and evidence.issue
        return bool(in_one_issue) or evidence.same_abstract
    if evidence.titles is Likeness.RESPELLED:
        return bool(evidence.authors) or evidence.same_abstract
    return bool(evidence.authors or evidence.journal) or not _short_texts_differ(evidence)


def _short_texts_differ(evidence: Evidence) -> bool:
    """Whether a few words under the title are all that the records have, and are not the same."""
    ours, theirs = (text.casefold().strip(" .[]") for text in evidence.abstract_texts)
    both_short = all(0 < len(text) < _SPECIFIC_TITLE for text in (ours, theirs))
    return both_short and ours != theirs


def _place_suffices(evidence: Evidence, title_length: int) -> bool:
    """Whether the place in the journal makes up for titles that differ, given the same authors."""
    if not evidence.same_place or evidence.journal is False:
        return False
    if evidence.titles is Likeness.EXTENDED:
        in_one_issue = evidence.issue is not False or evidence.same_article_pages
        return in_one_issue and evidence.abstract is not False
    if evidence.issue is False:
        return False
    if evidence.titles is Likeness.MISSING:
        return evidence.same_abstract
    if title_length < MIN_TITLE_CHARACTERS:
        return False
    if _is_translation(evidence):
        return evidence.same_article_pages
    # Not all databases mark a translated title.
    both_end = evidence.first.last_page and evidence.second.last_page
    close = (evidence.issue and both_end) or evidence.titles is not Likeness.UNRELATED
    return bool(close) and evidence.same_article_pages and evidence.abstract is not False


def _is_shortened_title(evidence: Evidence, title_length: int) -> bool:
    """Whether one record lacks a subtitle, or a heading before the title, and all else fits."""
    shorter, longer = sorted((evidence.first.title.letters, evidence.second.title.letters), key=len)
    rest = longer.replace(shorter, "", 1)
    if rest == longer or rest.removeprefix("part")[:1].isdigit() or _anything_against(evidence):
        return False
    # A subtitle may announce a follow-up, so it takes the same volume too.
    in_one_journal = evidence.journal and (evidence.volume or longer.endswith(shorter))
    specific = title_length >= _SPECIFIC_TITLE
    return bool(evidence.year and (evidence.same_abstract or (in_one_journal and specific)))


def _anything_against(evidence: Evidence) -> bool:
    details = (evidence.authors, evidence.volume, evidence.issue, evidence.page, evidence.abstract)
    other_journal = evidence.journal is False and not (evidence.volume or evidence.page)
    return False in details or other_journal or evidence.years_apart > 1


def _is_translation(evidence: Evidence) -> bool:
    """Whether the titles seem to be in two languages."""
    ours, theirs = evidence.first.title, evidence.second.title
    marked = (
        ours.translated != theirs.translated or ours.letters.isascii() != theirs.letters.isascii()
    )
    return marked and evidence.titles is Likeness.UNRELATED


def _is_preprint_and_article(evidence: Evidence) -> bool:
    article, preprint = sorted((evidence.first, evidence.second), key=lambda each: each.preprint)
    if article.preprint or not preprint.preprint:
        return False
    return bool(article.journal or article.doi) and not evidence.journal


def _reason_to_ask(evidence: Evidence, title_length: int) -> str | None:
    titles = evidence.titles
    if titles is Likeness.OTHER_NUMBER:
        return None
    if evidence.pmid:
        return "same PMID, but another DOI"
    if evidence.authors is False:
        specific = titles in _ONE_TITLE and title_length >= _SPECIFIC_TITLE
        close = evidence.same_abstract or (evidence.year and evidence.volume is not False)
        return "same title, but other authors" if specific and close else None
    if (
        evidence.doi
        and evidence.page is not False
        and (evidence.authors or titles in _SIMILAR_TITLE)
    ):
        return "same DOI, but another title"
    similar = titles in _SIMILAR_TITLE and title_length >= MIN_TITLE_CHARACTERS
    if _is_preprint_and_article(evidence):
        return "a preprint and its article" if similar or evidence.same_abstract else None
    if titles in _ONE_TITLE:
        return _difference(evidence) if _may_be_one_work(evidence, title_length) else None
    published_apart = False in (evidence.doi, evidence.pmid, evidence.volume, evidence.page)
    if published_apart or evidence.years_apart > 1:
        return None
    if similar and (evidence.authors or evidence.same_abstract):
        return "similar titles"
    if evidence.authors and titles is Likeness.MISSING and evidence.same_place:
        return "same authors, volume and pages, but one has no title"
    same_pages = evidence.same_article_pages and evidence.issue is not False
    if evidence.authors and (evidence.same_abstract or same_pages):
        return "same authors, but another title"
    return None


def _may_be_one_work(evidence: Evidence, title_length: int) -> bool:
    if title_length >= _SPECIFIC_TITLE:
        return bool(evidence.authors or evidence.abstract) or evidence.years_apart <= 1
    published_apart = False in (evidence.doi, evidence.volume, evidence.year) or (
        bool(evidence.volume) and False in (evidence.issue, evidence.page)
    )
    return not published_apart and bool(evidence.authors or evidence.same_abstract)


def _difference(evidence: Evidence) -> str:
    """The most telling detail in which two records with one title differ."""
    for detail, agrees in (
        ("another journal", evidence.journal),
        ("another year", evidence.year),
        ("another DOI", evidence.doi),
        ("another PMID", evidence.pmid),
        ("another volume", evidence.volume),
        ("other pages", evidence.page),
        ("another issue", evidence.issue),
        ("another abstract", evidence.abstract),
    ):
        if agrees is False:
            return f"same title, but {detail}"
    return "nearly the same title, and little else to compare"
