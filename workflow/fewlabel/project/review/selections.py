"""The records behind each of PRISMA's counts, or with a class, for an export of them alone."""

from fewlabel.core.errors import InputError
from fewlabel.core.settings import suggest
from fewlabel.project.questions import Question
from fewlabel.project.review.arms import Arms
from fewlabel.project.review.stages import Stages
from fewlabel.project.state import State

# Those of a review, with what each holds.
SELECTIONS = {
    "included": "Included at the last stage begun",
    "new": "Included, and new in the latest update",
    "sought": "Included on title and abstract",
    "excluded": "Excluded on title and abstract",
    "unresolved": "Conflicts and Maybes on title and abstract",
    "not_screened": "Not read",
    "not_retrieved": "Full text not retrieved",
    "reports_excluded": "Excluded on full text",
    "unique": "All records",
}
_OF_FULL_TEXT = ("not_retrieved", "reports_excluded")


def select(state: State, question: Question, only: object) -> list[int]:
    """The first copies of a selection's records, in order.

    Args:
        state: The project.
        question: The question that the selection is about.
        only: One of `SELECTIONS`, or a class, which brings the classes under it.
    """
    name = "_".join(str(only).casefold().split())
    if name == "unique":
        return [int(record) for record in state.records.distinct]
    if question.screens and name in SELECTIONS:
        return sorted(_of_a_review(state, Stages.of(state, question), name))
    if str(only) not in {*question.classes, *question.aliases}:
        known = [*(SELECTIONS if question.screens else ["unique"]), *question.classes]
        raise InputError(f"There is no selection {only!r}. {suggest(str(only), known)}")
    wanted = set(question.with_descendants(question.find(str(only)).name))
    outcomes = state.outcomes(question).items()
    return sorted(record for record, outcome in outcomes if wanted & set(outcome.labels or ()))


def _of_a_review(state: State, stages: Stages, name: str) -> list[int]:
    first, second = stages.screening, stages.full_text
    if name in _OF_FULL_TEXT:
        if second is None:
            raise InputError(f"The selection {name!r} needs the full-text stage. Start that first.")
        return second.not_retrieved if name == "not_retrieved" else second.excluded
    if name == "new":
        return stages.among(Arms.of(state, stages).new).included
    return {
        "included": stages.included,
        "sought": first.included,
        "excluded": first.excluded,
        "unresolved": first.conflicts + first.maybes,
        "not_screened": first.unread,
    }[name]
