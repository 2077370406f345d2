"""Take in a language model's answers, or ask for them."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.core.progress import QUIET_SECONDS
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.models.live.learner import Examples, Learner
from fewlabel.project.coding.predictions import Predictions
from fewlabel.project.counts import Counts
from fewlabel.project.methods.coding import Coding
from fewlabel.project.methods.files import File, Files
from fewlabel.project.methods.labelling import Labelling
from fewlabel.project.questions import Question
from fewlabel.project.review.stages import first_stage, is_full_text
from fewlabel.project.state import State
from fewlabel.project.suggestions import given, grading, prompts, showing
from fewlabel.project.suggestions.asking import CONCURRENCY, Asking, Plan, Tally, make_plan
from fewlabel.project.suggestions.endpoint import Address
from fewlabel.project.suggestions.grading import Grade
from fewlabel.project.suggestions.joined import JoinedPredictions, Joiner, joined_flags
from fewlabel.project.suggestions.queueing import AdvisedLearner
from fewlabel.project.suggestions.stored import Prompt, all_opinions, in_use, model_name
from fewlabel.project.wording import listed

if TYPE_CHECKING:
    import pandas as pd

_LIVE, _JOINED = "fewlabel's live model", "the live model with the answers"


class Suggestions(Coding, Labelling, Files):
    """`question=` means the first by default. docs/language-models.md is the manual."""

    def suggest(
        self,
        answers: Mapping[Any, Any] | File | None = None,
        column: str | None = None,
        *,
        by: str | None = None,
        question: str | None = None,
        prompt: str = "",
        **options: Any,
    ) -> list[str]:
        """Take in a model's answers, whatever made them. They are never decisions.

        Args:
            answers: A mapping from records' ids to their classes, or a file. Without it, `column`
                is one that came with the project's own records.
            column: The column that holds the answers. Label Studio's predictions and Argilla's
                suggestions are found without it.
            by: The model's name. By default, the column's.
            question: The question that is answered.
            prompt: The instructions that the model was given, for the record.
            **options: Those of `fewlabel.read`, such as `id=` or `sheet=`.

        Returns:
            Notes on what was taken in, and on what names no class or no record.
        """
        prompts.check_instructions(prompt)
        with self.changing() as state:
            asked = state.question(question)
            if answers is None or isinstance(answers, str | os.PathLike):
                path = self.folder if answers is None else Path(answers).expanduser()
                if not path.exists():
                    raise InputError(f"{answers}: there is no such file. Check the path.")
                source = InputFile(path, reading_settings(path, options).columns())
                read = given.from_records if answers is None else given.from_file
                found, column = read(state, source, asked, column, by)
                where, notes = f"the column {column!r} of {path.name}", source.notes
            elif hasattr(answers, "items") and column is None and not options:
                found, where, notes = given.from_mapping(state, answers), "the mapping", []
            else:
                raise InputError("Give a mapping from ids to classes, or a file and its `column`.")
            if by is None and column is None:
                raise InputError("Name the model that gave the answers, with `by=`.")
            model = model_name(state, column if by is None else by)
            stored = Prompt(asked.number, model, prompt.strip())
            return given.take_in(state, asked, stored, found, where) + notes

    def prompt(self, question: str | None = None) -> str:
        """The instructions that `ask` would send: the last that were edited, or the default."""
        with self.reading() as state:
            return prompts.prompt_for(state, state.question(question), "", None, 0, ()).text

    def ask(
        self,
        url: str,
        model: str,
        limit: int | None = None,
        question: str | None = None,
        *,
        prompt: str | None = None,
        examples: int | None = None,
        concurrency: int = CONCURRENCY,
        allow_remote: bool = False,
        again: bool = False,
    ) -> dict[str, Any]:
        """Ask a language model about each record that it has not been asked about with this prompt.

        Each answer is stored as it comes, so after Ctrl-C the same call goes on from there. The
        key is taken from the environment: FEWLABEL_API_KEY, or else OPENAI_API_KEY.

        Args:
            url: An OpenAI-compatible endpoint, such as "http://127.0.0.1:11434/v1".
            model: The model's name there.
            limit: How many records to ask about at most. Labelled ones go first.
            question: The question to put.
            prompt: Instructions of your own, which are then kept. "" goes back to the default.
            examples: How many of people's labels to show. By default 6, or as many as last time.
            concurrency: How many requests may be under way at once.
            allow_remote: Agrees that the texts go to an endpoint that is not on this machine.
            again: Also asks about the records that got no usable answer.

        Returns:
            How many records were `answered`, got `no_answer` (by reason), `failed` and are `left`;
            `input_tokens` and `output_tokens`; on how many of the `compared` labelled records the
            model `agreed` with people; and `notes`.

        Raises:
            InputError: The address, key or model is wrong, or the server keeps failing.
        """
        plan = self.plan_asking(url, model, limit, question, prompt, examples, again)
        if plan.needs_consent and allow_remote is not True:
            raise InputError(
                f"{plan.what_leaves()} Nothing was sent. To agree, pass `allow_remote=True`."
            )
        logged = [time.monotonic()]

        def report(tally: Tally) -> None:
            if time.monotonic() - logged[0] >= QUIET_SECONDS:
                logging.getLogger("fewlabel").info("asking %s: %s", model, tally.progress)
                logged[0] = time.monotonic()

        return Asking(self, plan, concurrency, report).run().as_dict()

    def plan_asking(
        self,
        url: str,
        model: str,
        limit: int | None = None,
        question: str | None = None,
        prompt: str | None = None,
        examples: int | None = None,
        again: bool = False,
    ) -> Plan:
        """What `ask` would send, with the same arguments. Internal to fewlabel."""
        address = Address.of(url)
        with self.reading() as state:
            if is_full_text(asked := state.question(question)):
                raise InputError(
                    "A model is shown titles and abstracts, so it cannot judge full texts. Ask it "
                    "the first question."
                )
            scored = grading.checking_labels(state, asked).keys()
            name = model_name(state, model)
            chosen = prompts.prompt_for(state, asked, name, prompt, examples, scored)
            return make_plan(state, asked, address, chosen, limit, scored, again)

    def suggestions(self, question: str | None = None) -> "pd.DataFrame":
        """All answers, also those for random records, which a person should label unswayed.

        Returns:
            A row for each model, prompt and record: `id`, `model`, `prompt` (its version) and
            `labels`, which are None for no answer; then the `problem` and the `reply` that had it,
            and for a review the `criteria`, each with its verdict and quotation.
        """
        import pandas as pd

        with self.reading() as state:
            rows = [
                {"id": state.records.ids[record], **showing.describe(opinions, record)}
                for opinions in all_opinions(state, state.question(question))
                for record in sorted(opinions.suggestions.keys() - opinions.examples)
            ]
        names = ["id", "model", "prompt", "labels", "problem", "reply", "criteria"]
        return pd.DataFrame(rows, columns=names, dtype=object).astype({"prompt": int})

    def report_card(self, question: str | None = None) -> "pd.DataFrame":
        """How each model and prompt does on the random labels, beside fewlabel and people.

        Returns:
            `source`, `kind`, `prompt` (its version), `measure` ("accuracy", "kappa" or
            "sensitivity"), `label` (of a sensitivity), `value`, `ci_low`, `ci_high` and `records`.
        """
        import pandas as pd

        self.prepare()
        rows = [row for found in self.grades(question) for row in found.rows()]
        names = ["source", "kind", "prompt", "measure", "label", *grading.Figure._fields]
        return pd.DataFrame(rows, columns=names)

    def grades(self, question: str | None = None) -> list[Grade]:
        """The report card's lines. Internal to fewlabel."""
        with self.model(question) as (asked, learner, examples):
            with self.reading() as state:
                every, people = all_opinions(state, asked), list(grading.grade_people(state, asked))
                checking = grading.checking_labels(state, asked)
            grades = [grading.grade_opinions(opinions, checking) for opinions in every]
            shown = {record for opinions in in_use(every) for record in opinions.examples}
            scored = [n for n in examples.labelled if n in checking and n not in shown]
            if not scored:
                return grades + people
            truth, is_scored = [checking[n] for n in scored], np.isin(examples.records, scored)
            flags = learner.decide(examples, learner.held_out_probabilities(examples))[is_scored]
            grades.append(grading.grade_flags(_LIVE, "fewlabel", asked, truth, flags))
            both = self.model_predictions(asked, cross_fit=True) if every else None
            if isinstance(both, JoinedPredictions):
                flags = joined_flags(learner, examples, both.probabilities[scored])
                grades.append(grading.grade_flags(_JOINED, "joined", asked, truth, flags))
        return grades + people

    def learner_for(
        self, state: State, question: Question, start: bool
    ) -> tuple[Learner, Examples]:
        """With answers, the live model heeds them in what it offers."""
        learner, examples = super().learner_for(state, question, start)
        used = in_use(all_opinions(state, question))
        if used and not isinstance(learner, AdvisedLearner):
            learner = self._learners[question.number] = AdvisedLearner(learner.pool)
        if isinstance(learner, AdvisedLearner):
            learner.sources = [opinions.answers for opinions in used]
        return learner, examples

    def model_predictions(self, question: Question, cross_fit: bool = False) -> Predictions:
        """The classifier's, joined with the answers as far as people's labels bear those out."""
        own = super().model_predictions(question, cross_fit)
        with self.model(question.name) as (asked, learner, examples):
            with self.reading() as state:
                used = in_use(all_opinions(state, asked))
                unpicked = grading.checking_labels(state, asked) if used else {}
                distinct = state.records.distinct
            shape = len(learner.pool.texts), len(asked.classes)
            sizes = {own.probabilities.shape, *(one.answers.flags.shape for one in used)}
            if not used or sizes != {shape}:  # records or classes were added meanwhile
                return own
            joiner = Joiner(learner, examples, used, unpicked)
            return joiner.cross_fitted(own, distinct) if cross_fit else joiner.best(own)

    def model_sentence(self, question: Question, predictions: Predictions) -> str:
        """It also names the models whose answers were used, and says how those were checked."""
        if not isinstance(predictions, JoinedPredictions):
            return super().model_sentence(question, predictions)
        with self.reading() as state:
            details = grading.methods(state, question)
        return (
            f"{super().model_sentence(question, predictions.own)} They were joined with the "
            f"answers of {listed(predictions.models)}, as far as the labels bore those out. "
            + details
        )

    def statement(self, counts: Counts) -> str:
        """It also names each model, its prompt, the date, and how it was checked."""
        with self.reading() as state:
            asked = state.question(counts.question, required=False)
            more = grading.methods(state, first_stage(state, asked))
        return f"{super().statement(counts)} {more}".strip()

    def export_columns(self, records: Sequence[int], by: str | None) -> dict[str, pa.Array]:
        """The answers, unless the export is for one person to label."""
        further = super().export_columns(records, by)
        with self.reading() as state:
            return further | dict(showing.export_columns(state, records) if by is None else ())
