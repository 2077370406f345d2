"""Looking at records: one for reading, or a page of those that a search and a filter leave."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote, urlsplit

from fewlabel.ingest.writers.citations import citation
from fewlabel.project.second_opinions import shares_records
from fewlabel.project.state import State

PAGE = 50
# The sentences that are shown on either side of one.
_CONTEXT = 30
_SNIPPET = 240


def standing(state: State, record: int, by: str) -> dict[str, Any]:
    """A record's `status`, and the `labels` and `votes` that this labeller may see."""
    outcome = state.outcome(state.question(required=False), record)
    if shares_records(state) and outcome.awaits(by):
        return {"status": "hidden", "labels": None, "votes": {}}
    votes = {who: vote.labels for who, vote in outcome.votes.items()}
    return {"status": outcome.status, "labels": outcome.labels, "votes": votes}


def for_reading(state: State, record: int) -> dict[str, Any]:
    """A record's title, text, citation and link, and a sentence's document. No decision."""
    (row,) = state.rows([record])
    fields = row.fields or {}
    cited = citation(fields)
    title = cited.get("title", "") if row.text.startswith(cited.get("title", "")) else ""
    near = range(max(record - _CONTEXT, 0), min(record + _CONTEXT + 1, len(state.records.ids)))
    around = [
        n for n in near if row.document is not None and state.records.documents[n] == row.document
    ]
    urls = [cell for name, cell in fields.items() if name.lower() in ("url", "ur", "link")]
    links = [f"https://doi.org/{quote(cited['doi'])}"] if "doi" in cited else []
    links += [url.strip() for url in urls if isinstance(url, str) and _is_web_address(url.strip())]
    return {
        "id": state.records.ids[record],
        "title": title,
        "text": row.text[len(title) :].strip(),
        "before": " ".join(state.records.texts[n] for n in around if n < record),
        "after": " ".join(state.records.texts[n] for n in around if n > record),
        "citation": " · ".join(
            cited[role] for role in ("authors", "journal", "year") if role in cited
        ),
        "source": state.sources[state.records.sources[record]].name,
        "link": next(iter(links), None),
    }


def _is_web_address(url: str) -> bool:
    try:
        return urlsplit(url).scheme in ("http", "https") and url.lower().startswith("http")
    except ValueError:
        return False


class Browser:
    """Searches by substring, in any letter case."""

    def __init__(self) -> None:
        self._searched: list[str] = []

    def page(
        self, state: State, by: str, query: str, show: str, page: int, among: Sequence[int] | None
    ) -> dict[str, Any]:
        """The records with all words of `query` in their text, id or notes.

        `show` is `all`, `noted`, a status, or `class:NAME`. `among` narrows and orders them.
        """
        if among is None:
            among = [n for n, first in enumerate(state.records.first_copy) if n == first]
        if query.strip():
            among = self._matching(state, by, query, among)
        if show != "all":
            among = list(filter(self._filter(state, by, show), among))
        pages = max(-(-len(among) // PAGE), 1)
        page = min(max(page, 1), pages)
        rows = [
            {
                "id": state.records.ids[n],
                "text": state.records.texts[n][:_SNIPPET],
                "cut": len(state.records.texts[n]) > _SNIPPET,
            }
            | standing(state, n, by)
            for n in among[(page - 1) * PAGE : page * PAGE]
        ]
        return {"rows": rows, "total": len(among), "page": page, "pages": pages}

    def _matching(self, state: State, by: str, query: str, among: Sequence[int]) -> list[int]:
        if len(self._searched) < len(state.records.ids):
            new = range(len(self._searched), len(state.records.ids))
            self._searched += [
                f"{state.records.ids[n]}\n{state.records.texts[n]}".casefold() for n in new
            ]
        notes = {
            n: self._notes(state, n, by).casefold()
            for n in state.outcomes(state.question(required=False))
        }
        found = list(among)
        for word in query.casefold().split():
            found = [n for n in found if word in self._searched[n] or word in notes.get(n, "")]
        return found

    def _notes(self, state: State, record: int, by: str) -> str:
        if standing(state, record, by)["status"] == "hidden":
            return ""
        return " ".join(
            d.note + " " + d.reason for d in state.history(state.question(required=False), record)
        ).strip()

    def _filter(self, state: State, by: str, show: str) -> Callable[[int], bool]:
        def passes(record: int) -> bool:
            if not state.history(state.question(required=False), record):
                return show == "unread"
            if show == "noted":
                return bool(self._notes(state, record, by))
            found = standing(state, record, by)
            if show.startswith("class:"):
                return show.removeprefix("class:") in (found["labels"] or ())
            return bool(found["status"] == show)

        return passes
