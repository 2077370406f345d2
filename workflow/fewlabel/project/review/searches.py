"""What each source is: its database, its date, and which version of the review it belongs to.

Use what writes within `State.changing`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from numbers import Integral
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.core.settings import suggest
from fewlabel.project import deciding
from fewlabel.project.outcomes import in_force
from fewlabel.project.review.stages import Stages, review_question
from fewlabel.project.state import State
from fewlabel.project.store.entries import UNLISTED, Decision, Source

# The arguments that describe a search.
DETAILS = ("database", "searched", "origin", "update")
# `previous` is no search, but a list of the reports that the review's previous version included.
ORIGINS = ("database", "register", "other", "previous")
PREVIOUS = "previous"
# The origin of the decisions that such a list stands for.
PREVIOUS_VERSION = "previous version"
MAX_NAME, MAX_UPDATES = 200, 1000


@dataclass(frozen=True)
class Search:
    """A source, with the number of its records. `update` is 0 for a review's first version."""

    source: str
    database: str
    origin: str
    searched: str
    update: int
    records: int

    @property
    def name(self) -> str:
        """What a paper calls it: its database, or else its file."""
        return self.database or self.source


def searches(state: State) -> list[Search]:
    """All sources, in the order in which they were added."""
    sizes = Counter(state.records.sources)
    sizes.update({int(n): count for n, count in state.settings.get(UNLISTED, {}).items()})
    return [
        Search(source.name, source.database, source.origin, source.searched, source.round, sizes[n])
        for n, source in state.sources.items()
    ]


def by_database(found: Iterable[Search]) -> list[list[Search]]:
    """The searches, with those of one database together, such as its exports in several parts."""
    groups: dict[tuple[str, str], list[Search]] = {}
    for search in found:
        groups.setdefault((search.origin, search.name.casefold()), []).append(search)
    return list(groups.values())


def latest_update(state: State) -> int:
    """The number of the update that is being worked on, or 0."""
    return max((s.round for s in state.sources.values() if s.origin != PREVIOUS), default=0)


def find_source(state: State, name: object) -> Source:
    """The source with this name."""
    by_name = {source.name: source for source in state.sources.values()}
    if str(name) not in by_name:
        raise InputError(f"There is no source {name!r}. {suggest(str(name), by_name)}")
    return by_name[str(name)]


def details_by_file(given: Mapping[str, Any], files: int) -> list[dict[str, Any]]:
    """Each file's details, where each was given once for all files or as a list."""
    lists = {}
    for key, value in given.items():
        lists[key] = list(value) if isinstance(value, list | tuple) else [value] * files
        if len(lists[key]) != files:
            raise InputError(f"`{key}` has {len(value)} values. Give one, or one for each file.")
    return [{key: values[place] for key, values in lists.items()} for place in range(files)]


def describe_source(
    state: State,
    source: Source,
    database: str | None = None,
    searched: str | date | None = None,
    origin: str | None = None,
    update: int | None = None,
) -> None:
    """Change those of a source's details that are given. `Review.describe_search` explains them."""
    changes: dict[str, Any] = {}
    if database is not None:
        if not isinstance(database, str) or len(database) > MAX_NAME:
            raise InputError(f"`database` must be a name of at most {MAX_NAME} characters.")
        changes["database"] = " ".join(database.split())
    if searched is not None:
        changes["searched"] = _iso_date(searched)
    if origin is not None:
        if origin not in ORIGINS:
            raise InputError(f"There is no origin {origin!r}. {suggest(str(origin), ORIGINS)}")
        changes["origin"] = origin
    if update is not None:
        changes["round"] = _round(state, update)
    if changes := {key: new for key, new in changes.items() if new != getattr(source, key)}:
        state.store.update("sources", source.number, **changes)
        state.refresh()
    if PREVIOUS in (origin, source.origin):
        include_previous(state)


def _round(state: State, update: object) -> int:
    if not isinstance(update, Integral) or not 0 <= int(update) <= MAX_UPDATES:
        raise InputError(
            f"`update` cannot be {update!r}. Give 0 for the first version of the review, 1 for "
            "its first update, and so on."
        )
    return max(latest_update(state), 1) if update is True else int(update)


def contradicts(state: State, source: Source, details: Mapping[str, Any]) -> bool:
    """Whether details name another update than a source's, or another database."""
    update, database = details.get("update"), str(details.get("database") or "").strip()
    if update is not None and _round(state, update) != source.round:
        return True
    return bool(database and source.database) and database.casefold() != source.database.casefold()


def _iso_date(given: object) -> str:
    if isinstance(given, str) and not given.strip():
        return ""
    try:
        day = given if isinstance(given, date) else date.fromisoformat(str(given).strip())
    except ValueError:
        raise InputError(f"{given!r} is no date of a search. Write it as 2024-03-31.") from None
    day = day.date() if isinstance(day, datetime) else day
    # Tomorrow may be today where the user is.
    if day > date.today() + timedelta(days=1):
        raise InputError(f"A search cannot have been run on {day}, which is in the future.")
    return day.isoformat()


def include_previous(state: State) -> None:
    """Include, at each stage begun, the reports in the lists of the previous version, and no more.

    Where a person has excluded one of them, that is a conflict.
    """
    lists = {number for number, source in state.sources.items() if source.origin == PREVIOUS}
    listed = {record for record, source in enumerate(state.records.sources) if source in lists}
    standing = [entry for entry in in_force(state.log) if entry.origin == PREVIOUS_VERSION]
    deciding.undo(state, [entry for entry in standing if entry.record not in listed], None)
    if not listed:
        return
    if not state.questions:
        raise InputError("Write the criteria first, and then name the previous version's studies.")
    done = {(entry.question, entry.record) for entry in standing}
    for stage in Stages.of(state, review_question(state)).begun:
        question = stage.question
        include = question.numbers_of([question.positive or ""])
        for record in sorted(listed):
            if (question.number, record) not in done:
                decision = Decision(question.number, record, "claim", include)
                decision.origin = PREVIOUS_VERSION
                state.follow_on(decision)
