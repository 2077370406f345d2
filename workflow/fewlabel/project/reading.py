"""One record, laid out for a person to read."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from fewlabel.ingest.columns.citations import citation
from fewlabel.project.duplicates import fullest_copy, is_reference
from fewlabel.project.state import State

# The sentences that are shown on either side of one.
_CONTEXT = 30
_USUAL_HEADINGS = (
    "Background|Introduction|Context|Importance|Rationale|Objectives?|Aims?|Purpose|Design|"
    "Settings?|Participants|Patients|Interventions?|Methods?|Measurements|Outcomes?|"
    "Main outcome measures?|Materials? and [Mm]ethods|Results?|Findings|Discussion|"
    "Interpretation|Limitations?|Conclusions?|Impression|Funding|Trial [Rr]egistration"
)
_HEADING = re.compile(
    rf"(?:^|(?<=[.!?)\]]\s))([A-Z]{{3,}}[A-Z/&,' ]{{1,40}}|AIM|{_USUAL_HEADINGS}) ?:\s+", re.M
)


class Paragraph(NamedTuple):
    """A part of a text, with its heading if a structured abstract gives it one."""

    heading: str
    text: str


def paragraphs(text: str) -> list[Paragraph]:
    """A text in parts: at its empty lines, and at its headings if it has at least two."""
    start, *rest = _HEADING.split(text)
    parts = [("", start), *zip(rest[::2], rest[1::2], strict=True)] if rest[2:] else [("", text)]
    return [
        Paragraph("" if place else heading, piece.strip())
        for heading, body in parts
        for place, piece in enumerate(re.split(r"\n[ \t\r]*\n", body))
        if piece.strip() or (heading and not place)
    ]


def for_reading(state: State, record: int) -> dict[str, Any]:
    """A record's title, text, citation and link, and a sentence's document. No decision.

    Of duplicates, it is the fullest copy.
    """
    record, records = fullest_copy(state, record), state.records
    (row,) = state.rows([record])
    fields = row.fields or {}
    cited = citation(fields)
    title = cited.get("title", "") if row.text.startswith(cited.get("title", "")) else ""
    text = row.text[len(title) :].strip()
    near = range(max(record - _CONTEXT, 0), min(record + _CONTEXT + 1, len(records)))
    around = [n for n in near if row.document is not None and records.documents[n] == row.document]
    urls = [cell for name, cell in fields.items() if name.lower() in ("url", "ur", "link")]
    links = [f"https://doi.org/{quote(cited['doi'])}"] if "doi" in cited else []
    links += [url.strip() for url in urls if isinstance(url, str) and _is_web_address(url.strip())]
    return {
        "id": records.ids[record],
        "title": title,
        "text": text,
        "lacks": None if text else "abstract" if title and is_reference(row) else "text",
        "before": " ".join(records.texts[n] for n in around if n < record),
        "after": " ".join(records.texts[n] for n in around if n > record),
        "citation": " · ".join(
            cited[role] for role in ("authors", "journal", "year") if role in cited
        ),
        "authors": cited.get("authors", ""),
        "journal": cited.get("journal", ""),
        "year": cited.get("year", ""),
        "source": state.sources[records.sources[record]].name,
        "copies": len(records.copies_of(record)) - 1,
        "link": next(iter(links), None),
    }


def _is_web_address(url: str) -> bool:
    try:
        return urlsplit(url).scheme in ("http", "https") and url.lower().startswith("http")
    except ValueError:
        return False
