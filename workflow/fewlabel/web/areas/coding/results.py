"""The results of a coding study: the shares, the coded table and the codebook."""

import math
from collections.abc import Callable, Hashable
from itertools import islice
from typing import Any, TypeVar

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.evaluate.report.share_chart import MAX_BARS
from fewlabel.project.coding.respondents import column_names
from fewlabel.project.coding.shares import ShareOptions, ShareTable
from fewlabel.project.coding.table import MODEL, PERSON, shortened, write_coded
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
T = TypeVar("T")
PAGE_ROWS, MAX_DIFFERENCES, DEFAULT_WIDTH = 50, 200, 10
# Matplotlib styles its shapes inline.
_CHART_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"
}


class _Latest(dict[str, tuple[Hashable, Any]]):
    """The last result of each kind, so that a page's chart and its next page need no new fit."""


def _latest(visit: Visit, kind: str, key: Hashable, compute: Callable[[], T]) -> T:
    with visit.project.model(visit.question.name or None, start=True) as (question, _, examples):
        is_encoded = examples.vectors is not None, examples.directions is not None
    with visit.project.reading() as state:
        key = key, question.number, is_encoded, state.generation, state.store.revision()
    latest = visit.kept(_Latest)
    if (found := latest.get(kind, (None, None)))[0] != key:
        found = latest[kind] = key, compute()
    result: T = found[1]
    return result


def _frame(visit: Visit) -> dict[str, Any]:
    """What the three pages share."""
    with visit.project.reading() as state:
        encoder = visit.project.vectors.progress()
        is_encoding = encoder["done"] < encoder["total"] and not encoder["problem"]
        question = state.question(visit.text("question") or None)
        return {"question": question, "questions": state.questions, "is_encoding": is_encoding}


@area.tab("/shares", Access.SIGHTED, order=50)
def tab(visit: Visit) -> str | None:
    """For projects that classify."""
    with visit.project.reading() as state:
        return "Results" if any(not question.screens for question in state.questions) else None


@area.panel("files", Access.SIGHTED, order=20)
def files_card(visit: Visit) -> str | None:
    """The downloads that are particular to a coding study."""
    return tab(visit) and visit.fragment("coding/files_card.html")


def _shares(visit: Visit) -> ShareTable:
    options = ShareOptions(
        visit.text("by") or None,
        visit.text("weight") or None,
        "population" in visit.fields,
        "random_input" in visit.fields,
    )
    name = visit.text("question") or None
    return _latest(visit, "shares", options, lambda: visit.project.share_table(name, options))


def _columns(state: State) -> list[str]:
    """Those that may hold groups or weights, judged by each source's first record."""
    firsts = {source: record for record, source in reversed(list(enumerate(state.records.sources)))}
    read = state.settings["columns"]
    names = column_names(state.rows(sorted(firsts.values())))
    return [name for name in names if name not in (*read["text"], read.get("id"))]


@area.get("/shares", Access.SIGHTED, examples=[{"by": "title", "population": "on"}])
def shares(visit: Visit) -> Response:
    """Each class's share, as a chart and a table, with a paragraph on the method."""
    shown = _frame(visit)
    with visit.project.reading() as state:
        shown["columns"] = _columns(state)
    counts = visit.project.counts(shown["question"].name)
    query = {key: visit.fields.get(key) for key in (*ShareOptions.__annotations__, "question")}
    shown |= {"counts": counts, "query": query, "width": visit.number("width", DEFAULT_WIDTH)}
    try:
        table = _shares(visit)
    except InputError as error:  # such as a weight that is no number: the form must stay
        return visit.render("coding/shares.html", 400, table=None, problem=str(error), **shown)
    differences = list(islice(table.differences(), MAX_DIFFERENCES + 1))
    columns = {"All": table.overall, **{f" {name}": own for name, own in table.groups.items()}}
    can_plan = table.overall.unknown and not query["population"] and 0 < shown["width"] < 100
    shown |= {
        "figures": {
            name: list(zip(s.value, *s.interval, strict=True)) for name, s in columns.items()
        },
        "has_chart": len(table.wanted) * len(shown["question"].classes) <= MAX_BARS,
        "differences": [row for row in differences if not math.isnan(row["value"])],
        "lists_differences": len(differences) <= MAX_DIFFERENCES,
        "needed": table.labels_needed(shown["width"] / 100) if can_plan else None,
    }
    return visit.render("coding/shares.html", table=table, problem=None, **shown)


@area.get("/shares/chart.svg", Access.SIGHTED)
def chart(visit: Visit) -> Response:
    """For the page."""
    return Response(_shares(visit).chart("svg"), 200, _CHART_POLICY, "image/svg+xml")


def _file_name(visit: Visit, what: str, formats: tuple[str, ...] = ("xlsx", "csv")) -> str:
    if (kind := visit.text("format")) not in formats:
        raise InputError(f"Download it as one of {', '.join(formats)}.")
    return f"{visit.project.folder.name}-{what}.{kind}"


@area.get("/shares/download", Access.SIGHTED, examples=[{"format": "csv"}])
def download_shares(visit: Visit) -> Response:
    """The chart, the shares, or the differences between groups."""
    differences = "differences" in visit.fields
    formats = ("xlsx", "csv") if differences else ("xlsx", "csv", "svg", "png")
    name = _file_name(visit, "differences" if differences else "shares", formats)
    return visit.download(name, lambda path: _shares(visit).write(path, differences))


@area.get("/coded", Access.SIGHTED, examples=[{"source": MODEL, "order": "unsure"}])
def coded(visit: Visit) -> Response:
    """A page of the records with their codes."""
    shown, project = _frame(visit), visit.project
    question: Question = shown["question"]
    codes = _latest(visit, "codes", None, lambda: project.codes([question])[question.number])
    label, source = visit.text("label"), visit.text("source")
    family = set(question.with_descendants(question.find(label).name)) if label else None
    with project.reading() as state:
        # The model's opinion would sway the label of a record that is to measure it.
        samples = (sample for sample in state.samples if sample.question == question.number)
        drawn = {state.records.first_copy[n] for sample in samples for n in sample.members}
        firsts = state.records.first_copy
        hidden = {n for n, code in enumerate(codes) if code.source == MODEL and firsts[n] in drawn}
        records = [
            record
            for record, code in enumerate(codes)
            if source in ("", code.source)
            if family is None or (record not in hidden and family.intersection(code.labels or ()))
        ]
        if visit.text("order") == "unsure":
            records.sort(key=lambda n: 2 if codes[n].source is None else codes[n].probability or 0)
        pages = max(math.ceil(len(records) / PAGE_ROWS), 1)
        page = min(max(int(visit.number("page", 1)), 1), pages)
        rows = [
            (state.records.ids[n], shortened(state.records.texts[n]), codes[n], n in hidden)
            for n in records[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        ]
    sources = [code.source for code in codes]
    shown |= {"by_people": sources.count(PERSON), "by_model": sources.count(MODEL)}
    shown |= {"uncoded": sources.count(None), "found": len(records), "page": page, "pages": pages}
    query = {key: visit.text(key) for key in ("question", "label", "source", "order")}
    return visit.render("coding/coded.html", rows=rows, query=query, **shown)


@area.get("/coded/download", Access.SIGHTED, examples=[{"format": "csv"}])
def download_coded(visit: Visit) -> Response:
    """The table for analysis, with the codes that the page shows."""
    name, questions = _file_name(visit, "coded"), list(_frame(visit)["questions"])
    codes = visit.project.codes(questions)
    with visit.project.reading() as state:
        return visit.download(
            name, lambda path: visit.say("", write_coded(state, questions, codes, path))
        )


@area.get("/codebook", Access.SIGHTED)
def codebook(visit: Visit) -> Response:
    """The classes with their definitions and examples."""
    shown = _frame(visit)
    return visit.render(
        "coding/codebook.html", rows=visit.project.codebook_rows(shown["question"].name), **shown
    )


@area.get("/codebook/download", Access.SIGHTED, examples=[{"format": "csv"}])
def download_codebook(visit: Visit) -> Response:
    """Of all questions."""
    return visit.download(_file_name(visit, "codebook"), visit.project.export_codebook)
