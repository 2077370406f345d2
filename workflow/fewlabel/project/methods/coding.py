"""Find classes, code every record, and estimate the shares of the classes."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.project.coding import statement
from fewlabel.project.coding.codebook_table import CODEBOOK, codebook_rows
from fewlabel.project.coding.conditions import conditions_of
from fewlabel.project.coding.discovery import Discoverer, described, fitting_no_class
from fewlabel.project.coding.predictions import Predictions, from_run, live_predictions
from fewlabel.project.coding.shares import FIGURES, ShareOptions, ShareTable, Survey
from fewlabel.project.coding.table import (
    Code,
    coded_columns,
    coded_frame,
    codes_of,
    write_coded,
    write_rows,
)
from fewlabel.project.methods.files import File, Files
from fewlabel.project.questions import Question
from fewlabel.project.wording import counted

if TYPE_CHECKING:
    import pandas as pd


class Coding(Files):
    """`question=` means the first by default. docs/coding.md is the manual."""

    def discover(
        self,
        count: int | None = None,
        question: str | None = None,
        within: str | None = None,
        leftovers: bool = False,
    ) -> "pd.DataFrame":
        """Put like records into groups, from which to make classes. This labels nothing.

        It needs no task. By default it looks at every record.

        Args:
            count: How many groups. By default, as many as the texts show, up to 30.
            question: Look only at the records that this question applies to.
            within: Look only at the records that are coded with this class, or one under it.
            leftovers: Look only at the records that fit no class: those that a person or the
                model gave none, that were put off, or of which the model is unsure.

        Returns:
            A row for each group, the largest first: `name`, `size`, `words`, the `keywords` among
            those that other groups seldom use, three typical `examples`, and `ids`, which start
            with the most typical.
        """
        import pandas as pd

        if within is not None or leftovers:
            self.prepare()
        records = self.records_to_group(question, within, leftovers)
        with self.reading() as state:
            discoverer = Discoverer.of(state)
        found = discoverer.find(records, count, lambda *_: None)
        for note in found.notes:
            warnings.warn(note, stacklevel=2)
        with self.reading() as state:
            rows = [described(state, group) for group in found.groups]
        return pd.DataFrame(sorted(rows, key=lambda row: -row["size"]))

    def records_to_group(
        self, question: str | None, within: str | None, leftovers: bool
    ) -> list[int]:
        """The records that these arguments of `discover` mean. Internal to fewlabel."""
        with self.reading() as state:
            records: list[int] = state.records.distinct.tolist()
            needs_codes = within is not None or leftovers
            asked = state.question(question, required=needs_codes)
        if not needs_codes and not asked.only_if:
            return records
        family = None if within is None else set(asked.with_descendants(asked.find(within).name))
        codes = self.codes([asked])[asked.number]
        with self.reading() as state:
            records = [n for n in records if codes[n].source or state.is_asked(asked, n)]
            if family is not None:
                records = [n for n in records if family.intersection(codes[n].labels or ())]
            return fitting_no_class(state, asked, codes, records) if leftovers else records

    def codebook(self, question: str | None = None) -> "pd.DataFrame":
        """A question's classes as a table.

        Args:
            question: The question whose classes are wanted.

        Returns:
            `question`, `class`, `parent`, `description`, `keywords`, the `suggested_keywords` that
            the labels point to, how many records people `labelled` with the class, and three of
            those as `example_1` to `example_3`.
        """
        import pandas as pd

        return pd.DataFrame(self.codebook_rows(question), columns=CODEBOOK.names)

    def codebook_rows(self, question: str | None) -> list[dict[str, Any]]:
        """What `codebook` gives. Internal to fewlabel."""
        with self.model(question) as (asked, learner, examples):
            return list(codebook_rows(asked, learner, examples))

    def export_codebook(self, file: File) -> list[str]:
        """Write `codebook` for every question, and return notes for the user.

        Args:
            file: A name that ends in .xlsx, .csv, .jsonl or .parquet.
        """
        with self.reading() as state:
            names = [question.name for question in state.questions or [state.question()]]
        rows = [row for name in names for row in self.codebook_rows(name)]
        return write_rows(rows, CODEBOOK, Path(file).expanduser())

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

    def export_shares(self, file: File, question: str | None = None, **options: Any) -> list[str]:
        """Write `shares` as a table or as a chart, and return its notes.

        Args:
            file: A name that ends in .svg or .png, or in .xlsx, .csv, .jsonl or .parquet.
            question: The question whose classes are counted.
            **options: The others of `shares`.
        """
        self.prepare()
        table = self.share_table(question, ShareOptions(**options))
        return table.notes + table.write(Path(file).expanduser())

    def labels_needed(self, width: float, question: str | None = None, **options: Any) -> int:
        """About how many more random labels would make every share's interval this narrow.

        Args:
            width: From one end of an interval to the other: 0.1 is about 5 points either way.
            question: The question whose classes are counted.
            **options: `by`, `weight` and `random_input`, as for `shares`.
        """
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

    def export_columns(self, records: Sequence[int], by: str | None) -> dict[str, pa.Array]:
        """The codes of the classifying questions, unless the export is for one person to label."""
        with self.reading() as state:
            questions = [q for q in state.questions if not q.screens and by is None]
            first = state.question(required=False)
        columns, codes = super().export_columns(records, by), self.codes(questions)
        for question in questions:
            own = [codes[question.number][record] for record in records]
            columns |= coded_columns(question, own, first)
        return columns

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

    frame = pd.DataFrame(list(rows), columns=[*names, *FIGURES])
    frame.attrs = {"statement": table.statement, "notes": table.notes}
    return frame
