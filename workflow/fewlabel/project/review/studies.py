"""Which reports are of one study."""

from collections.abc import Iterable

from fewlabel.core.errors import InputError
from fewlabel.project.state import State
from fewlabel.project.store.entries import Link


class Studies:
    """Each record is a study of its own, until a person says otherwise."""

    def __init__(self, state: State) -> None:
        self._first_copy = state.records.first_copy
        self._reports: dict[int, set[int]] = {}
        for link in state.records.links:
            if link.kind == "same study":
                joined = {*self.reports(link.first), *self.reports(link.second)}
                self._reports |= dict.fromkeys(joined, joined)
            elif link.kind == "separate studies":
                leaving = self._first_copy[link.second]
                self._reports.pop(leaving, {leaving}).discard(leaving)

    def reports(self, record: int) -> list[int]:
        """All reports of a record's study, each by its first copy, in order."""
        first = self._first_copy[record]
        return sorted(self._reports.get(first, [first]))

    def of(self, records: Iterable[int]) -> set[int]:
        """The studies that these are reports of, each by its first report."""
        return {self.reports(record)[0] for record in records}


def link_reports(state: State, first: int, second: int, by: str) -> None:
    """Make two reports, and any that are linked to either, one study."""
    if state.records.first_copy[first] == state.records.first_copy[second]:
        raise InputError("These are copies of one report. Name two different reports.")
    if Studies(state).reports(first) != Studies(state).reports(second):
        state.store.append("links", Link(first, second, "same study", labeller=by))


def unlink_report(state: State, record: int, by: str) -> None:
    """Make a report a study of its own again. The other reports stay together."""
    others = [n for n in Studies(state).reports(record) if n != state.records.first_copy[record]]
    if others:
        state.store.append("links", Link(others[0], record, "separate studies", labeller=by))
