"""A project's shares, as a run's prevalence table and its report take them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.validation.counting import prevalence_rows
from fewlabel.evaluate.validation.prevalence import MIN_DRAWS
from fewlabel.pipeline.stores import store_path
from fewlabel.project.coding.shares import ShareOptions, ShareTable
from fewlabel.project.methods.suggestions import Suggestions


def project_shares(
    directory: Path, question: str | None, naive: Mapping[str, float]
) -> tuple[Rows, dict[str, Any] | None]:
    """The prevalence table's rows, and the shares of all records. Neither rests on guesses alone.

    `naive` is the share of the unlabelled records that the run's model gives each class.
    """
    with Suggestions(store_path(directory, None).absolute()) as project:
        table = project.share_table(question, ShareOptions())
        with project.reading() as state:
            has_sentences = any(state.records.documents)
    if table.overall.unknown and not table.overall.draws:
        return [], None
    shares = {"rows": list(table.rows()), "statement": table.statement, "notes": table.notes}
    # The table is of documents, and of those that the question is known to apply to.
    if has_sentences or table.survey.conditions or table.overall.draws < MIN_DRAWS:
        return [], shares
    return _of_unlabelled(table, naive), shares


def _of_unlabelled(table: ShareTable, naive: Mapping[str, float]) -> Rows:
    survey, shares, question = table.survey, table.overall, table.survey.question
    families = (question.with_descendants(name) for name in question.classes)
    predicted = [min(sum(naive.get(name, 0) for name in family), 1) for family in families]
    size = round(survey.weights[survey.unknown].sum())
    return prevalence_rows(question.classes, shares.of_unknown(), predicted, shares.draws, size)
