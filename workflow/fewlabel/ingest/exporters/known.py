"""The table of exporters. A new one is an entry here, and a row in docs/input-formats.md."""

import re
from collections.abc import Sequence

from fewlabel.ingest.columns import headings
from fewlabel.ingest.exporters import (
    abstrackr,
    argilla,
    asreview,
    doccano,
    label_studio,
    openalex,
    prodigy,
    qualtrics,
    rayyan,
)
from fewlabel.ingest.exporters.exporter import Exporter
from fewlabel.ingest.formats.table import Record, cell_text

# Formats of tagged references, which their readers recognise.
_REFWORKS_FONT = r"[01]RW1S34RfeSDcfkexd09rT\d"
RIS = Exporter(
    "RIS",
    title="TI T1 CT BT ST",
    abstract="AB N2",
    id="ID AN DO",
    label="LB",
    notes="N1 RN KW",
    markup=_REFWORKS_FONT,
)
MEDLINE = Exporter("MEDLINE", title="TI BTI TT", abstract="AB OAB", id="OID UI AN", pmid="PMID")
WEB_OF_SCIENCE = Exporter("Web of Science", title="TI", abstract="AB", id="UT DI", pmid="PM")
ENDNOTE = Exporter("EndNote", title="%T", abstract="%X", id="%M %R", label="%F", notes="%Z %<")
REFWORKS = Exporter(
    "RefWorks",
    title="T1",
    abstract="AB",
    id="ID DO",
    notes="NO",
    pmid="PMID",
    markup=_REFWORKS_FONT,
)
BIBTEX = Exporter(
    "BibTeX",
    title="title booktitle",
    abstract="abstract abstractnote",
    id="key",
    label="label",
    notes="note annote annotation keywords",
)
ENDNOTE_XML = Exporter(
    "EndNote",
    title="title",
    abstract="abstract",
    id="rec-number",
    label="label",
    notes="notes research-notes",
)
PUBMED_XML = Exporter("PubMed")
HUGGING_FACE = Exporter("Hugging Face datasets", bibliographic=False)

# Tables, asked in this order: tools keep the columns of the database behind them.
TABLES = (
    Exporter("fewlabel", (headings.FEWLABEL_LABEL,), bibliographic=False),
    Exporter(
        "ASReview",
        ("asreview_label", "asreview_ranking included", "asreview_prior included"),
        title="title primary_title",
        abstract="abstract notes_abstract",
        label="asreview_label included final_included",
        metadata="asreview_prior asreview_ranking asreview_time asreview_note",
    ),
    Exporter("ASReview, through a reference manager", cell_mark=asreview.MARK),
    Exporter("Rayyan", cell_mark=rayyan.MARK),
    Exporter(
        "Abstrackr",
        (
            "(internal)_id consensus",
            "(source)_id consensus",
            "consensus labeled_at",
            "(internal)_id labeler",
        ),
        id="(internal)_id (source)_id",
        label=f"consensus {abstrackr.VOTES} label",
        # The others are maybe, a conflict, and not yet screened.
        values={"1": "include", "-1": "exclude", "0": None, "x": None, "o": None},
        reshape=abstrackr.with_votes,
    ),
    Exporter(
        "Qualtrics",
        ("startdate enddate responseid", "responseid recordeddate"),
        cell_mark=qualtrics.MARK,
        fits=qualtrics.fits,
        bibliographic=False,
        id="responseid",
        metadata="startdate enddate status ipaddress progress duration_(in_seconds) finished "
        "recordeddate recipientlastname recipientfirstname recipientemail externalreference "
        "locationlatitude locationlongitude distributionchannel userlanguage q_recaptchascore "
        "q_recaptchastatus q_relevantidduplicate q_relevantidduplicatescore q_ballotboxstuffing "
        "q_relevantidfraudscore q_duplicaterespondent q_language",
        separator=r",(?! |\d{3}\b)",
        reshape=qualtrics.without_extra_headers,
    ),
    Exporter(
        "Prodigy",
        ("answer input_hash", "answer task_hash", "answer view_id", "answer accept options"),
        fits=prodigy.fits,
        bibliographic=False,
        abstract="text",
        label="label",
        reshape=prodigy.with_labels,
    ),
    Exporter(
        "Label Studio",
        (
            "annotations data.",
            "completions data.",
            "annotation_id annotator",
            "annotation_id lead_time",
        ),
        cell_mark=rf"(?m)^{label_studio.MARK}",
        fits=label_studio.fits,
        bibliographic=False,
        questions="choice choices",
        metadata="annotations completions drafts predictions annotation_id annotator created_at "
        "updated_at lead_time inner_id total_annotations cancelled_annotations total_predictions "
        "project file_upload comment_count unresolved_comment_count updated_by agreement",
        reshape=label_studio.with_answers,
    ),
    Exporter(
        "doccano",
        (
            "id text label comments",
            "id text cats entities",
            "id data label",
            "text annotation_approver",
            "doc_id text labels username",
        ),
        fits=doccano.fits,
        bibliographic=False,
        abstract="text data",
        label="label labels cats",
        empty_is_unlabelled=True,
        separator="#",
        reshape=doccano.with_labels,
    ),
    Exporter(
        "Argilla",
        ("server_id status", "fields. responses.", "fields. suggestions."),
        fits=argilla.fits,
        bibliographic=False,
        title="fields_title",
        abstract="fields_text fields_abstract fields_body fields_content",
        metadata="status server_id inserted_at updated_at",
        reshape=argilla.with_responses,
    ),
    Exporter(
        "Argilla",
        ("annotation annotation_agent prediction_agent",),
        bibliographic=False,
        label="annotation",
        metadata="prediction prediction_agent annotation_agent multi_label status inputs",
    ),
    Exporter(
        "OpenAlex",
        ("display_name publication_year", "display_name cited_by_count", openalex.WORD_POSITIONS),
        title="title display_name",
        reshape=openalex.with_abstracts,
    ),
    Exporter("Covidence", ("covidence_#",), id="covidence_#"),
    Exporter(
        "Web of Science",
        (
            "pt au ti",
            "ti ut",
            "au ti so",
            "ut_(unique_wos_id)",
            "ut_(unique_id)",
            "article_title source_title",
        ),
        title="ti article_title",
        abstract="ab abstract",
        # Its `ID` holds keywords.
        id="ut ut_(unique_wos_id) ut_(unique_id) di doi",
    ),
    Exporter(
        "IEEE Xplore", ("date_added_to_xplore", "ieee_terms", "document_title document_identifier")
    ),
    Exporter(
        "Springer Link", ("item_title item_doi", "item_title publication_title"), id="item_doi"
    ),
    Exporter("Publish or Perish", ("cites gsrank", "cites citesperyear")),
    Exporter("Google Scholar", ("authors title publication volume number pages year publisher",)),
    Exporter("RefWorks", ("title_primary", "periodical_full"), id="reference_id ref_id doi"),
    Exporter("Scopus", ("eid source_title",)),
    Exporter("EBSCO", ("longdbname an",), id="an"),
    Exporter("ProQuest", ("storeid pubtitle",), id="storeid"),
    Exporter("Zotero", ("item_type abstract_note",)),
    Exporter("PubMed", ("pmid first_author journal/book",)),
)
# Every heading that marks an exporter, which helps to find a header below a title.
MARKS = frozenset(name for exporter in TABLES for names in exporter.marks for name in names.split())


def recognise(names: Sequence[str], sample: Sequence[Record]) -> Exporter | None:
    """The exporter of a table with these columns and first records."""
    found = {headings.meaning(name) for name in names}
    found |= {f"{name.partition('.')[0]}." for name in names if "." in name}  # a nested object
    cells = "\n".join(cell_text(cell) for record in sample for cell in record.cells.values())
    for exporter in TABLES:
        if any(found.issuperset(names.split()) for names in exporter.marks):
            return exporter
        if exporter.cell_mark and re.search(exporter.cell_mark, cells):
            return exporter
        if exporter.fits and sample and exporter.fits(sample):
            return exporter
    return None
