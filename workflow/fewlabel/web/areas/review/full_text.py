"""The second stage: starting it, the list of its reports, and which of them are one study."""

from itertools import pairwise

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_PDF_BYTES
from fewlabel.project.blinding import Sight
from fewlabel.project.duplicates import fullest_copy
from fewlabel.project.review import attachments
from fewlabel.project.review.citations import cite, short_name
from fewlabel.project.review.stages import (
    FULL_TEXT,
    Stage,
    full_text_of,
    is_full_text,
    review_question,
)
from fewlabel.project.review.studies import Studies
from fewlabel.web.areas.review.searches import is_review
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()


@area.tab("/full-text", Access.MEMBER, order=35)
def tab(visit: Visit) -> str | None:
    """Reviewers have it once the stage has begun."""
    with visit.project.reading() as state:
        started = any(map(is_full_text, state.questions))
    return "Full text" if started or (visit.is_owner and is_review(visit)) else None


def _sought(sight: Sight) -> list[int]:
    """The records that are included on title and abstract, as far as this person may know."""
    first = review_question(sight.state)
    return sorted(Stage(first, sight.state.asked(first), sight.outcomes(first)).included)


@area.get("/full-text", Access.MEMBER, examples=[{"show": "missing"}])
def page(visit: Visit) -> Response:
    """The reports with their PDFs. A reviewer who is blind goes straight to assessing them."""
    if not (visit.is_owner or visit.sighted):
        return visit.go("/", question=FULL_TEXT)
    with visit.seeing() as sight:
        state = sight.state
        second = full_text_of(state, review_question(state))
        files, studies = attachments.by_record(state), Studies(state)
        cited = {n: cite(state, fullest_copy(state, n)) for n in _sought(sight)}
        reports = [
            {
                "cited": cited[record],
                "files": files.get(record, []),
                "outcome": second and sight.outcome(second, record),
                "with": [
                    short_name(cite(state, n)) for n in studies.reports(record) if n != record
                ],
            }
            for record in sorted(cited, key=lambda record: studies.reports(record)[0])
        ]
        others = [
            (entry, None if entry.record is None else cite(state, entry.record))
            for entry in attachments.attachments(state).values()
            if entry.record is None or state.records.first_copy[entry.record] not in cited
        ]
    return visit.render(
        "review/full_text.html",
        question=second,
        reports=reports,
        others=others,
        limit=MAX_PDF_BYTES,
    )


@area.post("/full-text/start", Access.OWNER)
def start(visit: Visit) -> Response:
    """Begin the second stage."""
    visit.project.start_full_text(by=visit.by)
    return visit.go("/full-text")


@area.post("/full-text/link", Access.OWNER)
def link(visit: Visit) -> Response:
    """Make the reports `id` one study."""
    if len(ids := visit.fields.getlist("id")) < 2:
        raise InputError("Tick two or more reports that are of one study.")
    with visit.changing():
        for first, second in pairwise(ids):
            visit.project.link_reports(first, second, visit.by)
    visit.say(f"These {len(ids)} reports now count as one study.")
    return visit.go("/full-text")


@area.post("/full-text/unlink", Access.OWNER)
def unlink(visit: Visit) -> Response:
    """Make the report `id` a study of its own."""
    visit.project.unlink_report(visit.text("id"), visit.by)
    return visit.go("/full-text")
