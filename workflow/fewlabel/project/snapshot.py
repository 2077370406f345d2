"""One question of a project as the rows that a run trains on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fewlabel.ingest.dataset.answers import ModelAnswers
from fewlabel.ingest.dataset.snapshot import Snapshot
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.ingest.rows import Columns, Row, Sampling
from fewlabel.project.counts import count
from fewlabel.project.duplicates import fullest_copy
from fewlabel.project.outcomes import Outcome, in_force
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.statements import how_chosen
from fewlabel.project.store.entries import AT_RANDOM, INPUT
from fewlabel.project.suggestions import grading
from fewlabel.project.suggestions.stored import Opinions, all_opinions, in_use
from fewlabel.project.wording import counted


def of_project(state: State, question: Question) -> Snapshot:
    """Each record that the question is asked of, once: its fullest copy, under the project's id."""
    outcomes, records = state.outcomes(question), state.asked(question).tolist()
    every, sampling = state.rows(), _sampling(outcomes)
    labels = {record: outcome.labels for record, outcome in outcomes.items()}
    # A document counts as labelled once all its sentences do.
    unfinished = {state.records.documents[n] for n in records if labels.get(n) is None} - {None}
    rows = [
        replace(
            every[shown],
            id=state.records.ids[shown],
            labels=None if every[n].document in unfinished else labels.get(n),
            sampling=sampling.get(n),
        )
        for n, shown in ((n, fullest_copy(state, n)) for n in records)
    ]
    known: dict[str, object] = {
        "positive": question.positive,
        "label": [],
        "split": None,
        "label_map": {},
    }
    return _snapshot(state, question, rows, Columns(**state.settings["columns"] | known))


def of_input(
    state: State,
    question: Question,
    imports: Sequence[int],
    pools: Sequence[int],
    sources: Sequence[int],
    columns: Columns,
) -> Snapshot:
    """A row for each row of a run's labelled files, and for each further record that was decided.

    A row has its file's label, unless its record has been decided since. Duplicates stay rows of
    their own.

    Args:
        state: The project.
        question: What the run predicts.
        imports: The imports of the labelled files.
        pools: Those of the unlabelled files.
        sources: All that runs have added. The records of any other source are rows too.
        columns: How the labelled files were read.
    """
    outcomes, every, first_copy = state.outcomes(question), state.rows(), state.records.first_copy
    sampling = _sampling(outcomes)
    decided = {
        record
        for record, outcome in outcomes.items()
        if any(side.decision.origin != INPUT for side in outcome.sides)
    }

    def row_of(record: int, **sighting: str | None) -> Row:
        row, first = replace(every[record], **sighting), first_copy[record]  # type: ignore[arg-type]
        if first not in decided:
            return replace(row, labels=_input_label(state, question, record))
        labels, split = outcomes[first].labels, row.split or "train"
        return replace(row, labels=labels, split=split, sampling=sampling.get(first))

    def seen_in(numbers: Sequence[int]) -> list[tuple[int, Row]]:
        select = "SELECT record, id, place, split FROM sightings WHERE import_number = ?"
        found = (row for number in numbers for row in state.store.query(select, [number]))
        return [(n, row_of(n, id=id_, place=place, split=split)) for n, id_, place, split in found]

    labelled = seen_in(imports)
    further = [entry for entry in seen_in(pools) if first_copy[entry[0]] in decided]
    listed = {first_copy[record] for record, _ in labelled + further}
    further += [(record, row_of(record)) for record in sorted(decided - listed)]
    added = [row for _, row in further if row.labels is not None]
    elsewhere = [
        replace(row_of(n), id=state.records.ids[n], split="train")
        for n in state.records.distinct.tolist()
        if state.records.sources[n] not in sources and n not in decided
    ]
    snapshot = _snapshot(state, question, [row for _, row in labelled] + elsewhere + added, columns)
    snapshot.added = len(added)
    if decided:
        given = [(_input_label(state, question, record), row.labels) for record, row in labelled]
        new = len(added) + sum(before is None and now is not None for before, now in given)
        changed = sum(before is not None and before != now for before, now in given)
        snapshot.notes.insert(
            0, f"Decisions and reviewed files added {new} labels and changed {changed}."
        )
    return snapshot


def _input_label(state: State, question: Question, record: int) -> Labels | None:
    given = [d for d in in_force(state.history(question, record)) if d.origin == INPUT]
    own = [d for d in given if d.record == record and d.action in ("label", "claim", "overruled")]
    return question.labels_of(own[-1].classes) if own else None


def _snapshot(state: State, question: Question, rows: list[Row], columns: Columns) -> Snapshot:
    counts = count(state, question)
    snapshot = Snapshot(rows, columns, moment=len(state.log))
    snapshot.answers = [_answers(state, one) for one in in_use(all_opinions(state, question))]
    snapshot.how_answered = grading.methods(state, question)
    if any(row.sampling for row in rows):
        snapshot.how_chosen = how_chosen(counts.chosen)
    conflicts = (state.outcome(question, state.record(id_)) for id_ in counts.conflicts)
    if number := sum(any(s.decision.origin != INPUT for s in o.sides) for o in conflicts):
        snapshot.notes.append(
            f"{counted(number, 'record has', 'records have')} an open conflict, and so no label."
        )
    return snapshot


def _answers(state: State, opinions: Opinions) -> ModelAnswers:
    """By their texts, since a run's unlabelled rows need not be records of the snapshot."""

    def digests(record: int) -> list[str]:
        return [text_digest(state.records.texts[n]) for n in state.records.copies_of(record)]

    return ModelAnswers(
        opinions.model,
        opinions.prompt.text,
        {digest: labels for n, labels in opinions.labels.items() for digest in digests(n)},
        [digest for record in sorted(opinions.examples) for digest in digests(record)],
    )


def _sampling(outcomes: Mapping[int, Outcome]) -> dict[int, Sampling]:
    """How each record came to be labelled, unless the input brought its first label."""
    found: dict[int, Sampling] = {}
    drawing = False
    for record, outcome in outcomes.items():
        if outcome.first and outcome.first.origin != INPUT:
            at_random = outcome.first.chosen in AT_RANDOM
            drawing |= at_random
            found[record] = "random" if at_random else "chosen later" if drawing else "chosen"
    return found
