"""The store as a Parquet file, so that the workflow stays one of files."""

from fewlabel.ingest.reviewed import Snapshot
from fewlabel.ingest.rows import Columns, Sampling
from fewlabel.project.state import State
from fewlabel.project.status import BY_MODEL, audit_of, ways_chosen
from fewlabel.project.store import INPUT

_AT_RANDOM = ("random", "audit")


def whole_project(state: State) -> Snapshot:
    """Each record once, under the project's id. A document counts once all its sentences do."""
    numbers = sorted(set(state.first_copy))
    rows, labelled = state.store.rows(numbers), state.labelled()
    sampling = _sampling(state)
    unfinished = {state.documents[number] for number in numbers if number not in labelled} - {None}
    for number, row in zip(numbers, rows, strict=True):
        row.id = state.ids[number]
        row.labels = None if row.document in unfinished else labelled.get(number)
        row.sampling = sampling.get(number)
    known: dict[str, object] = {
        "positive": state.positive,
        "label": [],
        "split": None,
        "label_map": {},
    }
    columns = Columns(**state.settings["columns"] | known)
    return Snapshot(rows, list(range(len(rows))), columns, audit_of(state), _notes(state))


def beyond_the_input(state: State) -> Snapshot:
    """All copies of the records that have been decided otherwise than by the input's labels."""
    decided = {
        record
        for record, outcome in state.outcomes.items()
        if outcome.conflict or (outcome.decision and outcome.decision.origin != INPUT)
    }
    numbers = [number for number, first in enumerate(state.first_copy) if first in decided]
    rows, place_of = (
        state.store.rows(numbers),
        {number: place for place, number in enumerate(numbers)},
    )
    sampling = _sampling(state)
    for number, row in zip(numbers, rows, strict=True):
        row.labels = state.outcome(number).labels
        row.sampling = sampling.get(state.first_copy[number])
    firsts = [place_of[state.first_copy[number]] for number in numbers]
    return Snapshot(rows, firsts, Columns(), audit_of(state), _notes(state))


def _sampling(state: State) -> dict[int, Sampling]:
    """How each record came to be labelled, unless the input brought its first label."""
    firsts = sorted(
        (outcome.first.number or 0, record, outcome.first.chosen)
        for record, outcome in state.outcomes.items()
        if outcome.first and outcome.first.origin != INPUT
    )
    found: dict[int, Sampling] = {}
    drawing = False
    for _, record, chosen in firsts:
        drawing |= chosen in _AT_RANDOM
        found[record] = (
            "random" if chosen in _AT_RANDOM else "chosen later" if drawing else "chosen"
        )
    return found


def _notes(state: State) -> list[str]:
    """Which labels the scores rest on."""
    ways, notes = ways_chosen(state), []
    if by_model := sum(ways[way] for way in BY_MODEL):
        at_random = sum(ways[way] for way in _AT_RANDOM)
        notes.append(
            f"The scores rest on all {ways.total()} labels: {by_model} records that a model chose, "
            f"{at_random} drawn at random, and {ways.total() - by_model - at_random} from files or "
            "found by hand. Chosen records are unlike the rest, so the scores are biased: they "
            "compare the models, and do not say how well the other records are predicted."
        )
    if conflicts := sum(outcome.conflict for outcome in state.outcomes.values()):
        notes.append(f"{conflicts} records have an unsettled conflict, and count as unlabelled.")
    return notes
