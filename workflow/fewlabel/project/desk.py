"""A project as the labelling page sees it: records set out for reading, lists and curves."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.project.browsing import Browser, for_reading, standing
from fewlabel.project.project import File, Project, default_labeller
from fewlabel.project.status import in_reading_order
from fewlabel.text.encoders.hub import encoder_settings

# These records measure the model, so it must not sway their labels.
_BLIND = ("random", "audit")


class Desk(Project):
    """Internal to fewlabel. Nothing here shows a labeller what should stay unseen."""

    def __init__(self, folder: File) -> None:
        super().__init__(folder)
        self._browser = Browser()

    def sit_down(self, labeller: str | None) -> str:
        """The name that this user gave now, or last time. It fails if a decision would."""
        user = default_labeller()
        with self._changing(edit=False) as state:
            names = {user: user} | state.settings.get("labellers", {})
            names[user] = (labeller or "").strip() or names[user]
            state.store.set({"labellers": names})
        return names[user]

    def use_encoder(self, encoder: str | None) -> None:
        """Change to another encoder, or to none."""
        with self._changing(edit=False) as state:
            state.store.set({"encoder": encoder_settings(encoder) if encoder else False})

    def warm_up(self) -> None:
        """Start the encoder, and count the records' words."""
        with suppress(InputError), self._refitting:
            self._learner.words(self._view(None, start=bool(self.settings["classes"])))

    def queue(self, by: str, count: int, held: Sequence[str]) -> list[dict[str, Any]]:
        """The next records, but for those that the labeller has in hand."""
        with self._reading() as state:
            numbers = {state.number_of[id_] for id_ in held if id_ in state.number_of}
        offers = self._offers(count, by, numbers)
        with self._reading() as state:
            return [for_reading(state, n) | {"blind": way in _BLIND} for n, way in offers]

    def take_back(self, by: str, request: str, made_by_request: str | None) -> str | None:
        """`undo` for one decision, since another tab may have made a later one."""
        return self._undo(by, request, made_by_request)

    def last_decision(self, by: str) -> dict[str, Any] | None:
        """What `undo` would take back, if a page made it."""
        with self._reading() as state:
            for last in state.undoable(by):
                if last.request:
                    record = for_reading(state, last.record) | {"blind": last.chosen in _BLIND}
                    return {"request": last.request, "record": record}
        return None

    def record(self, id_: str, by: str) -> dict[str, Any]:
        """A record with its standing, and its history unless that would sway this labeller."""
        with self._reading() as state:
            number = state.record(id_)
            found = for_reading(state, number) | standing(state, number, by)
            way = state.store.how_offered(state.first_copy[number], by)
            history = [] if found["status"] == "hidden" else self.history(id_)
            return found | {"blind": way in _BLIND, "history": history}

    def opinion(self, id_: str, by: str) -> dict[str, Any] | None:
        """What the model makes of a record. None if it has no opinion, or may not give it."""
        with self._reading() as state:
            number = state.first_copy[state.record(id_)]
            audited = number in (state.settings.get("audit") or {}).get("sample", ())
            if audited or state.store.how_offered(number, by) in _BLIND:
                return None
        with self._refitting:
            return self._learner.opinion(self._view(by), number)

    def browse(self, by: str, query: str, show: str, page: int) -> dict[str, Any]:
        """A page of records. `show` may also be `doubted`."""
        among = None
        if show == "doubted":
            with self._refitting:
                among, show = self._learner.doubted(self._view(None, start=False)), "labelled"
        with self._reading() as state:
            return self._browser.page(state, by, query, show, page, among)

    def tally(self) -> dict[str, Any]:
        """The counts that stand beside a record, which cost little to keep up to date."""
        with self._reading() as state:
            decided = [o.labels for o in state.outcomes.values() if o.labels is not None]
            return {
                "labelled": len(decided),
                "total": len(set(state.first_copy)),
                "found": sum(state.positive in labels for labels in decided),
            }

    def encoder_progress(self) -> dict[str, Any]:
        """As in `status`."""
        with self._reading():
            return self._vectors.progress()

    def found_by_reading(self) -> list[int]:
        """How many records had been read when each relevant one was found."""
        with self._reading() as state:
            read = enumerate(in_reading_order(state), 1)
            return [n for n, outcome in read if state.positive in (outcome.labels or ())]

    def files(self) -> list[dict[str, Any]]:
        """Each file's name, how many records came from it, and the notes on reading it."""
        with self._reading() as state:
            return [
                {"name": name, "records": state.sources.count(name), "notes": json.loads(notes)}
                for name, notes in state.store.query("SELECT name, notes FROM files")
            ]
