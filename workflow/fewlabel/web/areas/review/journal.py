"""What goes to the journal: the diagram, the tables, the paragraph, and selections of records."""

from functools import partial

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project.review.diagram import SUFFIXES, svg
from fewlabel.project.review.selections import SELECTIONS
from fewlabel.project.review.stages import review_question
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
_TABLES = (".xlsx", ".csv")
_RECORDS = (".ris", ".xlsx", ".csv")


def _first_stage(visit: Visit) -> str:
    with visit.project.reading() as state:
        return review_question(state, visit.text("question") or None).name


def _file_name(visit: Visit, stem: str, suffixes: tuple[str, ...]) -> str:
    if (suffix := f".{visit.text('format')}") not in suffixes:
        raise InputError(f"The format must be one of {', '.join(suffixes)}.")
    return stem + suffix


@area.get("/journal", Access.SIGHTED)
def page(visit: Visit) -> Response:
    """All of it, with what is left to do before it is final."""
    counts = visit.project.counts(_first_stage(visit))
    statement = visit.project.statement(counts)
    return visit.render(
        "review/journal.html", flow=counts.prisma, question=counts.question, statement=statement
    )


@area.get("/prisma.svg", Access.SIGHTED)
def diagram(visit: Visit) -> Response:
    """The flow diagram, to show."""
    return Response(svg(visit.project.flow(_first_stage(visit))), media_type="image/svg+xml")


@area.get("/journal/diagram", Access.SIGHTED, examples=[{"format": "csv"}])
def download_diagram(visit: Visit) -> Response:
    """The flow diagram, or its counts, to save."""
    write = partial(visit.project.export_prisma, question=_first_stage(visit))
    return visit.download(_file_name(visit, "prisma", SUFFIXES), write)


@area.get("/journal/table", Access.SIGHTED, examples=[{"format": "csv", "only": "included"}])
def download_table(visit: Visit) -> Response:
    """The citations of the selection `only`."""
    only = visit.text("only")
    write = partial(visit.project.export_citations, only=only, question=_first_stage(visit))
    return visit.download(_file_name(visit, f"{only}-table", _TABLES), write)


@area.get("/export/selection", Access.SIGHTED, examples=[{"format": "csv", "only": "unique"}])
def download_selection(visit: Visit) -> Response:
    """The records of the selection `only`, one copy each."""
    only = visit.text("only")
    write = partial(visit.project.export, only=only, question=visit.text("question") or None)
    stem = "".join(letter if letter.isalnum() else "_" for letter in only)
    return visit.download(_file_name(visit, stem, _RECORDS), write)


@area.post("/journal/stop", Access.OWNER)
def stop(visit: Visit) -> Response:
    """End the screening by the team's own `rule`, or take that back."""
    visit.project.stop_screening(visit.fields.get("rule"), visit.by)
    return visit.go("/journal", question=visit.text("question"))


@area.panel("progress", Access.SIGHTED, order=60)
def card(visit: Visit) -> str | None:
    """The diagram, and the way to the rest."""
    question = visit.question
    return (
        visit.fragment("review/journal_card.html", question=question.name)
        if question.screens
        else None
    )


@area.panel("files", Access.SIGHTED, order=20)
def selections(visit: Visit) -> str | None:
    """A form to export a selection."""
    question = visit.question
    choices = {"unique": SELECTIONS["unique"]} | {name: name for name in question.classes}
    if question.screens:
        flow = visit.project.flow(question.name)
        hidden = ["new"] * (flow.update is None)
        hidden += ["sought", "not_retrieved", "reports_excluded"] * (not flow.full_text_started)
        choices = {name: title for name, title in SELECTIONS.items() if name not in hidden}
        choices["included"] = "Included on full text" if flow.full_text_started else "Included"
    return visit.fragment(
        "review/selections.html", choices=choices, question=question.name, suffixes=_RECORDS
    )
