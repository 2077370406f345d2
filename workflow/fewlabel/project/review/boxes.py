"""What the boxes of the PRISMA 2020 flow diagram say (Page et al. 2021, BMJ 372:n71, figure 1).

They have the template's wording. A line or box that the template lacks is there only if the
numbers would not add up without it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fewlabel.project.review.flow import Flow, Prisma
from fewlabel.project.review.searches import by_database
from fewlabel.project.wording import counted

Column = Literal["previous", "databases", "databases out", "other", "other out"]
IDENTIFIED, SCREENED, SOUGHT, ASSESSED, INCLUDED, TOTAL = range(6)
_STOPPED_BY = {
    "test": "the stopping test was passed",
    "audit": "a random sample showed the target recall",
    "rule": "the reviewers stopped, by a rule of their own",
}


class Line(NamedTuple):
    """A label with its number. A heading has none, and a blank is for the user to fill in."""

    label: str
    n: int | Literal[""] | None = None
    indent: int = 0


@dataclass(frozen=True)
class Box:
    """One box, and its place in the template."""

    name: str
    column: Column
    row: int
    lines: Sequence[Line]


def headings(flow: Prisma) -> dict[Column, str]:
    """What stands above each part of the diagram, by its first column."""
    studies = "new studies" if flow.update else "studies"
    found: dict[Column, str] = {"previous": "Previous studies"} if flow.update else {}
    found["databases"] = f"Identification of {studies} via databases and registers"
    if flow.other_methods:
        found["other"] = f"Identification of {studies} via other methods"
    return found


def boxes(flow: Prisma) -> list[Box]:
    """All boxes, in reading order."""
    own = flow.databases
    screened = [Line("Records screened", own.screened), *_if_any("Undecided", own.unresolved, 1)]
    excluded = [Line("Records excluded**", own.excluded)]
    if own.reasons:
        excluded += _reasons(own.reasons, own.no_reason_given)
    found = [
        Box("identified", "databases", IDENTIFIED, list(_identified(flow))),
        Box("removed", "databases out", IDENTIFIED, list(_removed(flow))),
        Box("screened", "databases", SCREENED, screened),
        Box("excluded", "databases out", SCREENED, excluded),
        *_reports(flow, own, "", "databases", "databases out"),
    ]
    if other := flow.other_methods:
        sources = [Line("Records identified from:"), *_sources(flow, other, "other", 1)]
        found.append(Box("other_identified", "other", IDENTIFIED, sources))
        if lines := list(_not_sought(flow, other)):
            found.append(
                Box("other_removed", "other out", SCREENED, [Line("Records removed:"), *lines])
            )
        found += _reports(flow, other, "other_", "other", "other out")
    return [*found, *_included(flow)]


def _if_any(label: str, n: int, indent: int) -> list[Line]:
    return [Line(label, n, indent)] if n else []


def _reasons(reasons: Mapping[str, int], without: int) -> list[Line]:
    given = [Line(reason, n, 1) for reason, n in reasons.items()]
    return given + _if_any("No reason given", without, 1)


def _sources(flow: Prisma, own: Flow, origin: str, indent: int) -> list[Line]:
    searches = (s for s in flow.searches if s.source in own.identified and s.origin == origin)
    return [
        Line(group[0].name, sum(search.records for search in group), indent)
        for group in by_database(searches)
    ]


def _identified(flow: Prisma) -> Iterator[Line]:
    yield Line("Records identified from:")
    for origin, label in (("database", "Databases"), ("register", "Registers")):
        lines = _sources(flow, flow.databases, origin, 2)
        yield Line(label, sum(int(line.n or 0) for line in lines), 1)
        yield from lines
    if flow.update:
        yield from _if_any("Earlier searches, decided in this update", flow.update.carried_over, 1)


def _left_by_ranking(flow: Prisma) -> bool:
    """Whether the unread records are those that the ranking had put last when screening ended."""
    return flow.stopped_by is not None and flow.ranked


def _removed(flow: Prisma) -> Iterator[Line]:
    own = flow.databases
    automatic = own.not_screened * _left_by_ranking(flow)
    pending = own.not_screened * (flow.stopped_by is None)
    yield Line("Records removed before screening:")
    yield Line("Duplicate records removed", own.duplicates_removed, 1)
    yield Line(
        "Records marked as ineligible by automation tools" + "*" * bool(automatic), automatic, 1
    )
    others = own.not_asked + own.not_screened - automatic - pending
    yield Line("Records removed for other reasons", others, 1)
    yield from _if_any("Not yet screened", pending, 1)


def _not_sought(flow: Prisma, own: Flow) -> Iterator[Line]:
    unread = "Not yet screened" if flow.stopped_by is None else "Not read"
    if _left_by_ranking(flow):
        unread = "Marked as ineligible by automation tools*"
    yield from _if_any("Duplicate records", own.duplicates_removed, 1)
    yield from _if_any(unread, own.not_screened, 1)
    yield from _if_any("For other reasons", own.not_asked, 1)
    yield from _if_any("Excluded on title and abstract", own.excluded, 1)
    yield from _if_any("Undecided", own.unresolved, 1)


def _once_assessed(flow: Prisma, label: str, n: int) -> Line:
    """A line whose number is blank until the full-text stage has begun."""
    return Line(label, n if flow.full_text_started else "")


def _reports(flow: Prisma, own: Flow, prefix: str, main: Column, out: Column) -> list[Box]:
    sought = [Line("Reports sought for retrieval", own.included)]
    sought += _if_any("Undecided", own.awaiting_full_text, 1)
    missing = _once_assessed(flow, "Reports not retrieved", own.not_retrieved)
    assessed = _once_assessed(flow, "Reports assessed for eligibility", own.assessed)
    excluded = [_once_assessed(flow, "Reports excluded", own.reports_excluded)]
    excluded += _reasons(own.full_text_reasons, own.full_text_no_reason_given)
    return [
        Box(f"{prefix}sought", main, SOUGHT, sought),
        Box(f"{prefix}not_retrieved", out, SOUGHT, [missing]),
        Box(f"{prefix}assessed", main, ASSESSED, [assessed]),
        Box(f"{prefix}reports_excluded", out, ASSESSED, excluded),
    ]


def _included(flow: Prisma) -> list[Box]:
    def lines(*labelled: tuple[str, int]) -> list[Line]:
        return [_once_assessed(flow, label, n) for label, n in labelled]

    if (update := flow.update) is None:
        included = lines(
            ("Studies included in review", flow.studies_included),
            ("Reports of included studies", flow.reports_included),
        )
        return [Box("included", "databases", INCLUDED, included)]
    previous = lines(
        ("Studies included in previous version of review", update.previous_studies),
        ("Reports of studies included in previous version of review", update.previous_reports),
    )
    new = lines(
        ("New studies included in review", update.new_studies),
        ("Reports of new included studies", update.new_reports),
    )
    new += _if_any("New reports of previous studies", update.further_reports, 0)
    total = lines(
        ("Total studies included in review", flow.studies_included),
        ("Reports of total included studies", flow.reports_included),
    )
    return [
        Box("previous", "previous", IDENTIFIED, previous),
        Box("included", "databases", INCLUDED, new),
        Box("total", "databases", TOTAL, total),
    ]


def notes(flow: Prisma) -> Iterator[str]:
    """What stands under the diagram."""
    if flow.stopped_by and flow.this_version.not_screened and _left_by_ranking(flow):
        yield (
            "* Records were screened in an order ranked by active learning. These were unread when "
            f"{_STOPPED_BY[flow.stopped_by]}."
        )
    imported = flow.reviewers.chosen.get("imported", 0)
    yield (
        "** No automation tool decided on a screened record"
        + f" in fewlabel. The decisions on {counted(imported, 'record')} came from a file"
        * bool(imported)
        + "."
    )
    if (update := flow.update) and update.found_before:
        copies = counted(update.found_before, "is a copy", "are copies")
        yield f"Of the duplicates, {copies} of the previous version's records."
    if update and update.no_longer_included:
        gone = counted(update.no_longer_included, "report")
        yield f"The previous studies leave out {gone} that the review no longer includes."
    if not flow.full_text_started:
        yield "Full texts have not been assessed in fewlabel, so their numbers are blank."
    if flow.screening_to_do or flow.full_text_to_do:
        yield "The review is not finished, so these numbers will change."
    yield "Template: Page MJ, et al. BMJ 2021;372:n71. doi:10.1136/bmj.n71 (CC BY 4.0)."
