"""Records as citations: a table for the journal, and a line for a list."""

from collections.abc import Sequence

import pyarrow as pa

from fewlabel.ingest.columns.authors import family_name_first
from fewlabel.ingest.columns.citations import citation
from fewlabel.project.duplicates import fullest_copy
from fewlabel.project.files.tables import texts
from fewlabel.project.review.arms import Arms
from fewlabel.project.review.flow import spelled_reasons
from fewlabel.project.review.stages import Stages
from fewlabel.project.review.studies import Studies
from fewlabel.project.state import State

PARTS = ("authors", "year", "title", "journal", "volume", "issue", "pages", "doi", "pmid")
_TITLE_LENGTH = 200


def cite(state: State, record: int) -> dict[str, str]:
    """A record's `id`, and the parts of its citation. Without a title, its text stands in."""
    (row,) = state.rows([record])
    start = row.text.partition("\n")[0]
    start = start[:_TITLE_LENGTH] + "…" * (len(start) > _TITLE_LENGTH)
    return {"title": start, **citation(row.fields or {}), "id": state.records.ids[record]}


def short_name(cited: dict[str, str]) -> str:
    """As a review names a study: "Ito 2019", or else its record's id."""
    author = cited.get("authors", "").partition(";")[0]
    family = family_name_first(author).partition(",")[0].strip() if author else ""
    return f"{family} {cited.get('year', '')}".strip() if family else cited["id"]


def citation_table(state: State, stages: Stages, records: Sequence[int]) -> pa.Table:
    """A row for each report, by study. Each study is named after its earliest report here."""
    studies, reasons = Studies(state), dict[int, str]()
    for stage in stages.begun:
        reasons |= dict.fromkeys(stage.excluded, "No reason given") | spelled_reasons(stage)
    cited = {record: cite(state, fullest_copy(state, record)) for record in records}
    by_study: dict[int, list[int]] = {}
    for record in sorted(records, key=lambda record: cited[record].get("year", "9999")):
        by_study.setdefault(studies.reports(record)[0], []).append(record)
    namesakes: dict[str, list[list[int]]] = {}
    for reports in by_study.values():
        namesakes.setdefault(short_name(cited[reports[0]]), []).append(reports)
    named = {
        record: name if len(groups) == 1 else f"{name} ({place})"
        for name, groups in sorted(namesakes.items(), key=lambda item: item[0].casefold())
        for place, reports in enumerate(groups, 1)
        for record in reports
    }

    columns = {"study": texts(list(named.values()))}
    if reasons.keys() & named.keys():
        columns["reason"] = texts([reasons.get(record) for record in named])
    if (earlier := Arms.of(state, stages).earlier) is not None:
        columns["version"] = texts(["previous" if earlier[n] else "new" for n in named])
    for part in (*PARTS, "id"):
        columns[part] = texts([cited[record].get(part) for record in named])
    return pa.table(columns)
