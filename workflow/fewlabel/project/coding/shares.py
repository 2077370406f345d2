"""The shares of a question's classes among a project's records."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.evaluate.shares.design import MIN_DRAWS, Design
from fewlabel.evaluate.shares.estimate import MIN_GROUP_DRAWS, Population, Shares, estimate
from fewlabel.ingest.writers.tables import replacing
from fewlabel.project.coding.conditions import Answers, any_of, conditions_of, counts_towards
from fewlabel.project.coding.draws import design_of
from fewlabel.project.coding.respondents import Respondents
from fewlabel.project.coding.table import write_rows
from fewlabel.project.questions import Question
from fewlabel.project.state import State

# A record with this many times the mean weight, such as an answer that many people gave, would
# swamp a sample. It is left out of it, if it also outweighs a quarter of what a draw stands for.
HEAVY = 10
FIGURES = ("value", "ci_low", "ci_high")


@dataclass(frozen=True)
class ShareOptions:
    """What `Project.shares` takes."""

    by: str | None = None
    weight: str | None = None
    population: bool = False
    random_input: bool = False


class Survey:
    """A copy of all that shares rest on apart from a model, so that a fit holds up no decision."""

    def __init__(self, state: State, question: Question, options: ShareOptions) -> None:
        self.question, self.options, self.ids = question, options, list(state.records.ids)
        self.respondents = Respondents.of(state, options.by, options.weight)
        self.conditions = conditions_of(state, question)
        chain = {q.number: q for q in [*(entry.question for entry in self.conditions), question]}
        self.answers = {number: Answers.of(state, q) for number, q in chain.items()}
        self.weights = np.zeros(len(self.ids))
        records, weights = self.respondents.by_record()
        self.weights[records] = weights
        self.without_text = sum(not state.records.model_texts[n].strip() for n in records)

        ruled_out, complete = np.zeros(len(self.ids), bool), self.answers[question.number].labelled
        for condition in self.conditions:
            labelled, flags = self.answers[condition.question.number]
            ruled_out |= labelled & ~(flags @ condition.columns)[:, 0]
            complete = complete & labelled

        # The sample of an earlier question stands for records that may turn out to be asked this.
        designs = {n: design_of(state, q, options.random_input) for n, q in chain.items()}
        unread = {n: len(state.asked(q)) - len(state.outcomes(q)) for n, q in chain.items()}
        best = max(chain, key=lambda n: (self.weights @ designs[n].represented, unread[n]))
        design, drawn_for = designs[best], chain[best]
        self.drawn_for = drawn_for
        self._settled = conditions_of(state, drawn_for)
        least = max(HEAVY * weights.mean(), weights.sum() / (4 * max(design.drawn.sum(), 1)))
        self.heavy = (self.weights > least) & design.drawn.any()
        self.design: Design = design.without(self.heavy)
        self.known = (ruled_out | complete) & ~self.design.represented
        self.unknown = (self.weights > 0) & ~self.known
        self.read = np.zeros(len(self.ids), bool)
        self.read[list(state.outcomes(drawn_for))] = True

    def population(self, cross_fitted: Callable[[Question], np.ndarray]) -> Population:
        """With a model's probabilities for each question, which are not asked for if not needed."""
        size, question, found = len(self.ids), self.question, dict[int, np.ndarray]()

        def both(asked: Question, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The best guesses, which are the labels where there are any, and the predictions."""
            labelled, flags = self.answers[asked.number]
            if asked.number not in found:
                needed = self.unknown.any()
                found[asked.number] = cross_fitted(asked)[:size] if needed else flags * 1.0
            predicted = any_of(asked, found[asked.number], sets)
            return np.where(labelled[:, None], flags @ sets, predicted), predicted

        towards = counts_towards(question)
        values, predicted = (np.c_[own, np.ones(size)] for own in both(question, towards))
        for condition in self.conditions:
            met, expected = both(condition.question, condition.columns)
            values *= met
            predicted *= met if condition in self._settled else expected
        one_label = not question.multi_label
        return Population(values, self.known, predicted, self.design, one_label, towards)

    def shares(self, population: Population, entries: np.ndarray | slice) -> Shares:
        """Among some respondents."""
        found = estimate(population, *self.respondents.by_record(entries))
        if not self.options.population or np.isnan(found.value).any():
            return found
        weights = self.respondents.weights[entries]
        applies = population.values[self.respondents.labelled_as[entries], -1]
        return found.as_sample_of((weights @ applies) ** 2 / (weights**2 @ applies))


@dataclass
class ShareTable:
    """A question's shares, with what a reader must know of them."""

    survey: Survey
    overall: Shares
    groups: dict[str, Shares]
    notes: list[str]
    statement: str

    @property
    def wanted(self) -> list[tuple[str | None, Shares]]:
        """The groups, or else all records under no name."""
        return [*self.groups.items()] or [(None, self.overall)]

    def rows(self) -> Iterator[dict[str, Any]]:
        """For each group and class, or for each class among all records."""
        for group, shares in self.wanted:
            columns = self.survey.question.classes, shares.value.tolist(), *shares.interval.tolist()
            for label, *figures in zip(*columns, strict=True):
                yield {"label": label, "group": group} | dict(zip(FIGURES, figures, strict=True))

    def differences(self) -> Iterator[dict[str, Any]]:
        """For each pair of groups and each class."""
        for (group, shares), (other, others) in combinations(self.groups.items(), 2):
            columns = self.survey.question.classes, *shares.minus(others).tolist()
            for label, *figures in zip(*columns, strict=True):
                names = {"label": label, "group": group, "other": other}
                yield names | dict(zip(FIGURES, figures, strict=True))

    def chart(self, format_: str) -> bytes:
        """As svg or png."""
        from fewlabel.evaluate.report.share_chart import share_chart

        return share_chart(list(self.rows()), format_, self.survey.options.by)

    def write(self, path: Path, differences: bool = False) -> list[str]:
        """Write the chart or a table, as the name's suffix says, and return notes on that."""
        if (suffix := path.suffix.lower()) in (".svg", ".png"):
            with replacing(path) as partial:
                partial.write_bytes(self.chart(suffix[1:]))
            return []
        schema = dict.fromkeys(["label", "group", *["other"] * differences], pa.string())
        schema |= dict.fromkeys(FIGURES, pa.float64())
        rows = self.differences() if differences else self.rows()
        return write_rows(map(_with_blanks, rows), pa.schema(schema), path)

    def labels_needed(self, width: float) -> int:
        """About how many more random labels make every interval at most this wide."""
        if self.survey.options.population:
            raise InputError("More labels do not make a survey larger. Leave out `population`.")
        if isinstance(width, bool) or not isinstance(width, int | float) or not 0 < width < 1:
            raise InputError(
                f"A width cannot be {width!r}. Give a share such as 0.1, which is 10 points from "
                "one end of an interval to the other."
            )
        unknown, fraction = int(self.survey.unknown.sum()), 0.0
        for _, shares in self.wanted:
            if own := shares.fraction_to_label(width) if shares.unknown else 0:
                least = max(MIN_GROUP_DRAWS / shares.unknown, MIN_DRAWS / unknown)
                fraction = max(fraction, own, least * (not shares.draws))
        return math.ceil(min(fraction, 1) * unknown)


def _with_blanks(row: dict[str, Any]) -> dict[str, Any]:
    return row | dict.fromkeys(FIGURES) if math.isnan(row["value"]) else row
