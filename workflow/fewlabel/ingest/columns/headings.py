"""What people and their tools call columns."""

import re
import unicodedata
from functools import lru_cache

from fewlabel.ingest.rows import Split

_REPEAT_MARK = re.compile(r" \(\d+\)$|\.\d+$")
# R turns the spaces of headings into dots.
_SEPARATOR = re.compile(r"[_,.-]")


def _names(names: str) -> tuple[str, ...]:
    return tuple(names.split())


TITLE = _names(
    "title titles ti t1 %t article_title primary_title title_primary document_title item_title "
    "headline"
)
# These are the title only in a table of references that has none of the usual headings.
RARE_TITLE = _names(
    "display_name paper_title study_title public_title brief_title scientific_title official_title"
)
ABSTRACT = _names("abstract abstracts ab n2 %x abstract_note abstract_text notes_abstract")
AUTHORS = _names("authors author author_names authors_primary fau au a1 %a")
YEAR = _names("year publication_year published_year pub_year py yr y1 %d dp da date")
DOI = _names("doi do di lid aid item_doi %r electronic_resource_num")
BODY = _names("text texts sentence body content full_text report report_text")
# The columns of ASReview, in which -1 stands for a record that has not been screened.
SCREENING = _names(
    "label_included included included_label included_final final_included included_flag include "
    "asreview_label label_abstract_screening"
)
LABEL = SCREENING + _names(
    "label labels class classes category categories topic topics target decision relevant "
    "relevance sentiment gold screening_decision cats"
)
# In a database's export these are its own: a subject area, or the score of a search.
SUBJECTS = _names("class classes category categories topic topics target relevance")
# Over a column of yes and no, any of these words makes it a screening decision.
DECISION_WORDS = frozenset(
    _names(
        "include included inclusion exclude excluded decision screening relevant relevance "
        "eligible eligibility keep"
    )
)
NOTES = _names("note notes n1 annote extra research_notes personal_notes")
# The label column of fewlabel's files, and what it holds for a record labelled with no class.
FEWLABEL_LABEL, NO_CLASS = "fewlabel_label", "(no class)"
# In order of preference.
ID = _names("id record_id key doc_id document_id uid pmid pubmed_id accession_number doi")
KEYWORDS = _names("mesh mesh_terms mesh_headings chemicals")
# Never guessed to be the text or the label, whatever they hold.
METADATA = _names(
    "note notes comment comments remarks reason exclusion_reason author authors first_author "
    "affiliation year publication_year date journal source citation url language keywords volume "
    "issue pages type publication_type reviewer annotator split fold group duplicate_record_id"
)
# The words in the headings of what describes a reference, and says nothing of a decision.
_OF_REFERENCES = frozenset(
    _names(
        "author authors year date month journal publisher publication source volume issue page "
        "pages doi issn isbn url link language type cited cites citations affiliation "
        "affiliations keywords database access edition conference series country pmid pmcid "
        "accession periodical"
    )
)
NEVER_LABELS = _names("publisher document_type content_type item_type reference_type record_number")
KNOWN = frozenset(TITLE + ABSTRACT + BODY + LABEL + ID + KEYWORDS + METADATA) | {FEWLABEL_LABEL}

# What they call the parts of a fixed split.
SPLITS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "dev": "dev",
    "development": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
    "testing": "test",
}


def fold(name: str) -> str:
    """Reduce a heading to what is left when case, spaces and separators are ignored."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\u200b", "")
    return "_".join(_SEPARATOR.sub(" ", plain).split())


@lru_cache(4096)
def meaning(name: str) -> str:
    """Fold a heading for look-up in the lists above, where "Label (2)" is also a label."""
    folded = fold(_REPEAT_MARK.sub("", name)).rstrip(":?*")
    # Label Studio keeps a task's own columns under `data`.
    inner = folded.removeprefix("data_") if name.startswith("data.") else folded
    return inner if inner in TITLE + ABSTRACT + BODY else folded


def marks_exclusion(name: str) -> bool:
    """Whether a yes under this heading means that a record is not wanted."""
    return meaning(name).partition("_")[0] in ("exclude", "excluded") and "includ" not in fold(name)


def words(name: str) -> set[str]:
    """The words of a heading in lower case, also those of `publicationYear`."""
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def describes_a_reference(name: str) -> bool:
    """Whether a heading is one of a database's, such as "Publication Year"."""
    return not _OF_REFERENCES.isdisjoint(words(name) | words(name.lower()))
