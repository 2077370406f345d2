"""The doubtful pairs side by side, all merges, and merging by hand. No decision is shown here."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import duplicates
from fewlabel.project.review.citations import cite
from fewlabel.project.review.comparing import compare
from fewlabel.project.state import State
from fewlabel.web.areas.review.searches import is_review
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
_PAGE = 25


def _render(visit: Visit, state: State, template: str, **values: Any) -> Response:
    sizes = {
        "possible": len(duplicates.possible_pairs(state)),
        "duplicates": len(state.records) - len(state.records.distinct),
    }
    return visit.render(f"review/{template}", is_review=is_review(visit), **sizes, **values)


def _described(state: State, record: int) -> dict[str, str]:
    source = state.sources[state.records.sources[record]]
    return cite(state, record) | {"source": source.database or source.name}


def _pair(state: State, first: int, second: int) -> dict[str, Any]:
    return {
        "sides": [_described(state, record) for record in (first, second)],
        "parts": compare(state, first, second),
        "merged": state.records.first_copy[first] == state.records.first_copy[second],
    }


def _matches(state: State, records: Sequence[int], query: str) -> bool:
    ids, texts = state.records.ids, state.records.texts
    text = " ".join(f"{ids[record]} {texts[record]}" for record in records).casefold()
    return all(word in text for word in query.casefold().split())


def _paged(visit: Visit, items: Sequence[Any]) -> tuple[Sequence[Any], dict[str, int]]:
    pages = max(-(-len(items) // _PAGE), 1)
    page = min(max(int(visit.number("page", 1)), 1), pages)
    return items[(page - 1) * _PAGE : page * _PAGE], {"page": page, "pages": pages}


@area.get("/duplicates", Access.OWNER)
def queue(visit: Visit) -> Response:
    """One doubtful pair, by its place `at` in the queue."""
    with visit.project.reading() as state:
        pairs = duplicates.possible_pairs(state)
        if not pairs:
            return _render(visit, state, "pair.html", pair=None)
        link = pairs[at := int(visit.number("at", 0)) % len(pairs)]
        pair = _pair(state, link.first, link.second)
        return _render(visit, state, "pair.html", pair=pair, why=link.why, at=at)


@area.get("/duplicates/compare", Access.OWNER)
def side_by_side(visit: Visit) -> Response:
    """Any two records, each given as `id`."""
    if len(ids := list(dict.fromkeys(visit.fields.getlist("id")))) != 2:
        raise InputError("Choose exactly two records to compare.")
    with visit.project.reading() as state:
        pair = _pair(state, state.record(ids[0]), state.record(ids[1]))
        return _render(visit, state, "pair.html", pair=pair, why="", at=None)


@area.post("/duplicates/decide", Access.OWNER)
def decide(visit: Visit) -> Response:
    """Merge two records, or separate them. With `at`, the queue goes on from that place."""
    project, first, second = visit.project, visit.fields.get("first"), visit.fields.get("second")
    merges = visit.text("same") == "yes"
    (project.merge_records if merges else project.separate_records)(
        first or "", second or "", visit.by
    )
    if merges:
        visit.say(f"Merged {first} and {second}. To undo that, separate them under Merged.")
    else:
        visit.say(f"Kept {first} and {second} apart. To undo that, merge them under Kept apart.")
    if "at" in visit.fields:
        return visit.go("/duplicates", at=visit.text("at"))
    return visit.go("/duplicates/merged" if merges else "/duplicates/apart")


@area.get("/duplicates/merged", Access.OWNER, examples=[{"q": "heart", "page": "9"}])
def merged(visit: Visit) -> Response:
    """The sets of copies that have the words `q`, the latest merge first."""
    with visit.project.reading() as state:
        records, links = state.records, duplicates.merging_links(state)
        latest = sorted(links, key=lambda record: -links[record].number)
        sets = map(records.copies_of, dict.fromkeys(records.first_copy[n] for n in latest))
        shown, paging = _paged(visit, [s for s in sets if _matches(state, s, visit.text("q"))])
        fullest = {duplicates.fullest_copy(state, copies[0]) for copies in shown}
        described = [
            [
                _described(state, record) | {"link": links[record], "shown": record in fullest}
                for record in copies[:_PAGE]
            ]
            for copies in shown
        ]
        sizes = [len(copies) for copies in shown]
        return _render(visit, state, "merged.html", sets=described, sizes=sizes, **paging)


@area.get("/duplicates/apart", Access.OWNER)
def apart(visit: Visit) -> Response:
    """The pairs that a person has found to be different."""
    with visit.project.reading() as state:
        links, paging = _paged(visit, duplicates.pairs_kept_apart(state))
        pairs = [(_described(state, n.first), _described(state, n.second), n) for n in links]
        return _render(visit, state, "apart.html", pairs=pairs, **paging)


@area.get("/duplicates/find", Access.OWNER, examples=[{"q": "heart"}])
def find(visit: Visit) -> Response:
    """Records with the words `q`, of which two can be chosen. The record `id` is chosen already."""
    with visit.project.reading() as state:
        first_copy, query = state.records.first_copy, visit.text("q")
        kept = [first_copy[state.record(visit.text("id"))]] if visit.text("id") else []
        every = state.records.distinct.tolist() if query else []
        found = (n for n in every if _matches(state, state.records.copies_of(n), query))
        records = dict.fromkeys([*kept, *islice(found, _PAGE + 1)])
        rows = [_described(state, record) for record in records]
        return _render(visit, state, "find.html", rows=rows[:_PAGE], more=len(rows) > _PAGE)


@area.panel("record-side", Access.OWNER, order=70)
def copies(visit: Visit) -> str:
    """A record's copies."""
    with visit.project.reading() as state:
        record = state.record(visit.text("id"))
        others = [
            _described(state, n) for n in state.records.copies_of(record)[:_PAGE] if n != record
        ]
    return visit.fragment("review/copies.html", others=others)


@area.panel("files", Access.OWNER, order=70)
def summary(visit: Visit) -> str | None:
    """The way to the duplicates, where there is no tab for searches."""
    if is_review(visit):
        return None
    with visit.project.reading() as state:
        possible = len(duplicates.possible_pairs(state))
        merged = len(state.records) - len(state.records.distinct)
    return visit.fragment("review/duplicates_card.html", possible=possible, duplicates=merged)
