"""What a user should know about the labelled rows before any training."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

from fewlabel.core.errors import InputError
from fewlabel.core.limits import FEW_POSITIVES
from fewlabel.ingest.duplicates.clusters import duplicate_sets
from fewlabel.ingest.rows import Row

Documents = Sequence[Sequence[Row]]


def label_counts(documents: Documents) -> Counter[str]:
    """The number of documents with each label."""
    return Counter(label for rows in documents for label in sorted(_labels(rows)))


def refuse_unlearnable(documents: Documents, source: str) -> None:
    """Raise unless there are at least two different things to tell apart."""
    kinds = {frozenset(row.labels or ()) for rows in documents for row in rows}
    if not kinds:
        raise InputError(
            f"{source}: no row to train on has a label. Fill in the label column, or name "
            "another with `label:` or --label."
        )
    if len(kinds) == 1:
        only = ";".join(sorted(kinds.pop())) or "no class"
        raise InputError(
            f"{source}: every labelled row is {only!r}, and a classifier needs at least two "
            "classes. Label some rows of another class. A blank counts as unlabelled; if it "
            "means a class, write that class in."
        )


def warnings(
    documents: Documents, folds: int | None, positive: str | None, purged: bool = False
) -> list[str]:
    """Empty texts, repeated ids, duplicates and rare classes. No row is dropped for these."""
    rows = [row for document in documents for row in document]
    found = []
    if empty := [row.id for row in rows if not row.text.strip()]:
        found.append(f"{len(empty)} labelled rows have no text, and are kept: {_some(empty)}.")
    if repeated := [name for name, n in Counter(row.id for row in rows).items() if n > 1]:
        found.append(
            f"{len(repeated)} ids are repeated, and each of their rows is kept: {_some(repeated)}."
        )
    found += _duplicates(documents, purged)
    if folds and (rare := [name for name, n in label_counts(documents).items() if n < folds]):
        found.append(
            f"Too rare to be in each of the {folds} folds: {_some(rare)}. Their documents are "
            "spread over as many folds as they can be, and their scores are unreliable. Label "
            "more of them, or merge them with another class."
        )
    if positive is not None and (count := label_counts(documents)[positive]) < FEW_POSITIVES:
        found.append(
            f"Only {count} documents are {positive!r}. Records are still ranked, but with so few "
            "the scores are mostly luck. Label from the top of the ranking to find more."
        )
    return found


def check_test_part(
    documents: Documents, tested: Sequence[bool], left_out: Sequence[bool], part: str, source: str
) -> list[str]:
    """Refuse a test set that leaves nothing to learn from, and note what training lacks."""
    trained = [rows for rows, *out in zip(documents, tested, left_out, strict=True) if not any(out)]
    refuse_unlearnable(trained, f"{source}, without {part}")
    known, notes = label_counts(trained), []
    if new := [name for name in label_counts([*compress(documents, tested)]) if name not in known]:
        notes.append(
            f"{_some(map(repr, new))} occurs only in {part}, so the models that are tested there "
            "have no example of it."
        )
    if count := sum(left_out):
        notes.append(
            f"For the test on {part}, {count} documents that duplicate a test document or share "
            "its group are left out of training."
        )
    return notes


def check_descriptions(
    documents: Documents, descriptions: Mapping[str, str], positive: str | None, source: str
) -> list[str]:
    """Refuse a description whose class looks misspelt, and note the classes without examples."""
    known = label_counts(documents)
    new = [name for name in descriptions if name not in known]
    for name in new:
        if positive is not None or name.casefold() in map(str.casefold, known):
            raise InputError(
                f"{source}: {name!r} is described, but the classes are {_some(map(repr, known))}. "
                "Spell it as one of those."
            )
    note = f"Described, but without an example, so only an encoder can predict them: {_some(new)}."
    return [note] * bool(new)


def _duplicates(documents: Documents, purged: bool) -> list[str]:
    sets = [[documents[place] for place in same] for same in duplicate_sets(documents)]
    if not sets:
        return []
    found = [f"{sum(map(len, sets))} documents are duplicates, of {len(sets)} distinct ones."]
    if purged:
        found[0] += " No fold trains on a copy of its test documents."
    elif documents[0][0].split is None:
        found[0] += " Duplicates share a fold."
    elif across := [same for same in sets if len({rows[0].split for rows in same}) > 1]:
        found[0] += f" {len(across)} of these are in more than one split, which stays as it is."
    if conflicts := [same for same in sets if len({_labels(rows) for rows in same}) > 1]:
        names = (
            " = ".join(rows[0].document or rows[0].id for rows in same[:3]) for same in conflicts
        )
        found.append(f"{len(conflicts)} duplicates have conflicting labels: {_some(names)}.")
    return found


def _labels(rows: Sequence[Row]) -> frozenset[str]:
    return frozenset(label for row in rows for label in row.labels or ())


def _some(names: Iterable[str], most: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (
        f" and {len(listed) - most} more" if len(listed) > most else ""
    )
