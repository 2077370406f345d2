"""Find classes, code every record, and estimate the shares of the classes."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.project.coding import statement
from fewlabel.project.coding.conditions import conditions_of
from fewlabel.project.coding.predictions import Predictions, from_run, live_predictions
from fewlabel.project.coding.shares import ShareOptions, ShareTable, Survey
from fewlabel.project.coding.table import Code, coded_columns, coded_frame, codes_of, write_coded
from fewlabel.project.methods.files import File, Files
from fewlabel.project.questions import Question
from fewlabel.project.wording import counted

if TYPE_CHECKING:
    import pandas as pd


class Coding(Files):
    """`question=` means the first by default. docs/coding.md is the manual."""

    def coded(self, question: str | None = None) -> "pd.DataFrame":
        """Every record with its label: a person's where there is one, and else the model's.

        Args:
            question: The question whose answers are wanted.

        Returns:
            A row for each record: `id`, `labels`, `source` ("person" or "model"), `probability`
            (that a person would give exactly these labels), `coded_by`, `text`, `duplicate_of`,
            and the original columns. A record that the question does not apply to has no labels.
        """
        with self.reading() as state:
            asked = state.question(question)
        self.prepare()
        codes = self.codes([asked])[asked.number]
        with self.reading() as state:
            return coded_frame(state, codes)

    def export_coded(self, file: File) -> list[str]:
        """Write the original columns with every question's codes, and none to fill in.

        Args:
            file: A name that ends in .xlsx, .csv, .jsonl or .parquet.

        Returns:
            Notes for the user.
        """
        with self.reading() as state:
            state.question()
            questions = list(state.questions)
        self.prepare()
        codes = self.codes(questions)
        with self.reading() as state:
            return write_coded(state, questions, codes, Path(file).expanduser())

    def shares(
        self,
        by: str | None = None,
        weight: str | None = None,
        question: str | None = None,
        population: bool = False,
        random_input: bool = False,
    ) -> "pd.DataFrame":
        """Each class's share of the records, with its 95% interval.

        Labelled records are counted, and those that were drawn at random stand for the rest.
        Without a random sample this warns, and an interval is the whole range that is possible.

        Args:
            by: A column whose values each get shares of their own.
            weight: A column of survey weights.
            question: The question whose classes are counted.
            population: Widens the intervals to the population that the records are a sample of.
            random_input: Says that the labels in the input files are a random sample of them.

        Returns:
            `label`, `group`, `value`, `ci_low` and `ci_high`, from 0 to 1. `attrs` has the
            `statement` for a methods section, and `notes` on how to narrow the intervals.
        """
        table = self._prepared_shares(question, ShareOptions(by, weight, population, random_input))
        return _frame(table, table.rows(), "label", "group")

    def share_differences(
        self, by: str, question: str | None = None, **options: Any
    ) -> "pd.DataFrame":
        """Each class's share in one group less that in another, for every pair of groups.

        Args:
            by: The column of groups.
            question: The question whose classes are counted.
            **options: The others of `shares`.

        Returns:
            `label`, `group`, `other`, `value`, `ci_low` and `ci_high`, from -1 to 1. Each interval
            is 95% by itself, with no correction for their number.
        """
        table = self._prepared_shares(question, ShareOptions(by, **options))
        return _frame(table, table.differences(), "label", "group", "other")

    def labels_needed(self, width: float, question: str | None = None, **options: Any) -> int:
        """About how many more random labels would make every share's interval this narrow.

        Args:
            width: From one end of an interval to the other: 0.1 is about 5 points either way.
            question: The question whose classes are counted.
            **options: `by`, `weight` and `random_input`, as for `shares`.
        """
        if options.get("population"):
            raise InputError("More labels do not make a survey larger. Leave out `population`.")
        self.prepare()
        return self.share_table(question, ShareOptions(**options)).labels_needed(width)

    def _prepared_shares(self, question: str | None, options: ShareOptions) -> ShareTable:
        self.prepare()
        table = self.share_table(question, options)
        if statement.NO_SAMPLE in table.notes:
            warnings.warn(f"{statement.NO_SAMPLE} `start_audit` draws one.", stacklevel=3)
        return table

    def share_table(self, question: str | None, options: ShareOptions) -> ShareTable:
        """All that is known of a question's shares. Internal to fewlabel."""
        with self.reading() as state:
            asked = state.question(question)
            survey = Survey(state, asked, options)
        sentences = {}

        def cross_fitted(of: Question) -> np.ndarray:
            predictions = self.model_predictions(of, cross_fit=True)
            sentences[of.number] = self.model_sentence(of, predictions)
            return predictions.probabilities

        population = survey.population(cross_fitted)
        overall = survey.shares(population, slice(None))
        members = survey.respondents.groups.items()
        groups = {name: survey.shares(population, entries) for name, entries in members}
        text = statement.statement_on(survey, overall, groups, sentences.get(asked.number, ""))
        notes = list(statement.notes_on(survey, overall, groups))
        return ShareTable(survey, overall, groups, notes, " ".join(text))

    def codes(self, questions: Iterable[Question]) -> dict[int, list[Code]]:
        """For these questions and those that they depend on, each record's code. Internal."""
        with self.reading() as state:
            wanted = {q.number: q for q in questions}
            for question in list(wanted.values()):
                wanted |= {q.number: q for q, _ in conditions_of(state, question)}
            open_ = [
                question
                for question in wanted.values()
                if sum(o.labels is not None for o in state.outcomes(question).values())
                < len(state.records.distinct)
            ]
        predictions = {question.number: self.model_predictions(question) for question in open_}
        codes: dict[int, list[Code]] = {}
        with self.reading() as state:
            for number in sorted(wanted):
                codes[number] = codes_of(state, wanted[number], predictions.get(number), codes)
        return codes

    def write_export(
        self,
        path: Path,
        records: Sequence[int] | None = None,
        by: str | None = None,
        extra: Mapping[str, pa.Array] | None = None,
    ) -> list[str]:
        """A table also gets the codes of the classifying questions, unless it is one person's."""
        with self.reading() as state:
            questions = [question for question in state.questions if not question.screens]
            first = state.question(required=False)
        columns = dict(extra or {})
        if by is None and path.suffix.lower() != ".ris":
            codes = self.codes(questions)
            for question in questions:
                own = codes[question.number]
                own = own if records is None else [own[record] for record in records]
                columns |= coded_columns(question, own, question.number != first.number)
        return super().write_export(path, records, by, columns)

    def model_predictions(self, question: Question, cross_fit: bool = False) -> Predictions:
        """What the model says of every record. Call it with no lock held. Internal to fewlabel.

        It is the last run's model if nothing has been decided since, and else the live one. With
        `cross_fit` it is always the live one: a run predicts labelled records with other fits
        than unlabelled ones, so its errors on the one kind do not correct the other.
        """
        with self.model(question.name) as (asked, learner, examples):
            if list(asked.classes) != list(question.classes):
                raise InputError("The classes have just been changed. Try again.")
            run = None if cross_fit or asked.screens else self.run_predictions(asked)
            with self.reading() as state:
                since = state.log[run.moment :] if run else ()
                is_current = all(decision.question != asked.number for decision in since)
                needed = np.setdiff1d(state.records.distinct, list(examples.labelled)).tolist()
            found = run and is_current and from_run(run, learner.pool.texts, examples, needed)
            return found or live_predictions(learner, examples, cross_fit)

    def model_sentence(self, question: Question, predictions: Predictions) -> str:
        """Where the predictions came from, for a methods section. Internal to fewlabel."""
        with self.reading() as state:
            outcomes = state.outcomes(question).values()
            labels = counted(sum(outcome.labels is not None for outcome in outcomes), "label")
        return f"The predictions were those of {predictions.name}, which learned from {labels}."


def _frame(table: ShareTable, rows: Iterable[dict[str, Any]], *names: str) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(list(rows), columns=[*names, "value", "ci_low", "ci_high"])
    frame.attrs = {"statement": table.statement, "notes": table.notes}
    return frame
