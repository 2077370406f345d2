"""Groups on their way to being classes. They are kept in a file, and are no part of the store."""

import uuid
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from fewlabel.core.errors import InputError
from fewlabel.ingest.writers.tables import replacing
from fewlabel.project import codebook
from fewlabel.project.coding.discovery import Discovery, Group, name_apart
from fewlabel.project.questions import LEVEL, Question
from fewlabel.project.state import State
from fewlabel.text.cluster.naming import WORDS

T = TypeVar("T")
MAX_UNDOS = 10


class Draft(BaseModel):
    """What was found, as a person has edited it since."""

    found: Discovery
    # The question among whose records it was found, and the class, by their numbers.
    question: int | None = None
    within: int | None = None
    # The groups as they were before each merge, split and drop.
    earlier: list[list[Group]] = []
    # Changes with the list of groups, so that a page that shows another list changes nothing.
    version: str = ""

    @staticmethod
    def path(work: Path, state: State) -> Path:
        """Where a project keeps its draft."""
        return work / f"groups-{state.settings['identity'][:8]}.json"

    @classmethod
    def read(cls, work: Path, state: State) -> Self | None:
        """A project's draft, unless it has none that fits its records, as after a restore."""
        try:
            draft = cls.model_validate_json(cls.path(work, state).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        groups = chain(draft.found.groups, *draft.earlier)
        return draft if all(max(g.records) < len(state.records) for g in groups) else None

    def write(self, work: Path, state: State) -> None:
        """Keep it."""
        self.version = self.version or uuid.uuid4().hex
        with replacing(self.path(work, state)) as partial:
            partial.write_text(self.model_dump_json(), "utf-8")

    def replace(self, places: Sequence[int], new: Sequence[Group]) -> None:
        """Put groups where the first of some others was. With none, those are dropped."""
        self.earlier, self.version = [*self.earlier, self.found.groups][-MAX_UNDOS:], ""
        kept = [group for place, group in enumerate(self.found.groups) if place not in places]
        name_apart([*kept, *new])
        self.found.groups = [*kept[: min(places)], *new, *kept[min(places) :]]

    def merge(self, places: Sequence[int]) -> None:
        """Make one group of several, under the name of the first."""
        groups = [self.found.groups[place] for place in sorted(places)]
        merged = Group(
            groups[0].name,
            _in_turn([group.words for group in groups])[:WORDS],
            _in_turn([group.keywords for group in groups])[:WORDS],
            _in_turn([group.records for group in groups]),
            " ".join(filter(None, (group.description for group in groups))),
        )
        self.replace(places, [merged])

    def undo(self) -> None:
        """Take back the last merge, split or drop. Groups that it left alone keep their edits."""
        if not self.earlier:
            raise InputError("There is nothing to undo.")
        now = {tuple(group.records): group for group in self.found.groups}
        self.found.groups = [now.get(tuple(old.records), old) for old in self.earlier.pop()]
        self.version = ""

    def take(self, state: State, name: str | None, multi_label: bool) -> Question:
        """Make the groups classes of a question, which may be new. Use within `State.changing`."""
        groups, seen = self.found.groups, set()
        for group in groups:
            if not group.name or group.name.casefold() in seen:
                problem = f"Two groups are called {group.name!r}" if group.name else "One has none"
                raise InputError(f"Give each group a name of its own, or merge them. {problem}.")
            seen.add(group.name.casefold())
        if not groups:
            raise InputError("Every group has been dropped. Undo that, or look again.")
        classes, prefix = {group.name: group.description for group in groups}, ""
        question = next((q for q in state.questions if q.name == name), None)
        if question and question.number == self.question and self.within in question.names:
            parent = question.names[self.within or 0]
            codebook.split_class(state, question, parent, classes)
            prefix = parent + LEVEL
        else:
            question = codebook.set_question(state, name, None, classes, multi_label)
        state.refresh()
        question = state.question(question.name)
        for group in groups:
            entry = question.find(prefix + group.name)
            codebook.edit_class(
                state, question, entry.name, None, [*entry.keywords, *group.keywords]
            )
        return question


def _in_turn(lists: Sequence[Sequence[T]]) -> list[T]:
    """The first of each list, then the second of each, and so on, with none twice."""
    items = chain.from_iterable(zip_longest(*lists))
    return list(dict.fromkeys(item for item in items if item is not None))
