"""Qualtrics's exports, whose header goes on with the questions' wording and their import ids."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile

MARK = r'(?i)\{\s*["\']ImportId["\']\s*:'
_UNANSWERED = "-99"
_WORDINGS = {
    "startdate": "start date",
    "responseid": "response id",
    "recordeddate": "recorded date",
}


def fits(sample: Sequence[Record]) -> bool:
    """Whether the first record repeats a heading in words, as Qualtrics's second header does."""
    return any(
        sample[0].text(name).casefold() == wording
        for name in sample[0].cells
        if (wording := _WORDINGS.get(headings.meaning(name)))
    )


def without_extra_headers(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The responses, without the further rows of headings."""
    first = list(islice(records, 2))
    extra = max((n for n, record in enumerate(first, 1) if _is_header(record)), default=0)
    if extra:
        source.note(f"Qualtrics's {extra} further rows of headings were passed over")
    return (_without_gaps(source, record) for record in chain(first[extra:], records))


def _without_gaps(source: InputFile, record: Record) -> Record:
    if gaps := [name for name, cell in record.cells.items() if cell == _UNANSWERED]:
        source.note(f"{_UNANSWERED}, for a question left unanswered, was read as blank")
        return record.with_cells(dict.fromkeys(gaps, ""))
    return record


def _is_header(record: Record) -> bool:
    """A workbook has the wording alone, in which `StartDate` is "Start Date"."""
    texts = {name: record.text(name) for name in record.cells}
    return fits([record]) or any(
        text.replace(" ", "")[1:10].lower() in ('"importid', "'importid")
        or (headings.meaning(name) == "responseid" and text and not text.upper().startswith("R_"))
        or (headings.meaning(name) == "startdate" and text and not any(map(str.isdigit, text)))
        for name, text in texts.items()
    )
