"""How good a source of labels is, by people's labels on records that nobody picked out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, Self

import numpy as np

from fewlabel.core.labels import label_lists
from fewlabel.evaluate.bootstrap import wilson
from fewlabel.project.agreement import agreement_of
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import AT_RANDOM
from fewlabel.project.suggestions.stored import Opinions, all_opinions, in_use
from fewlabel.project.wording import counted, listed

# No class has this name, so no answer never equals a person's.
_NO_ANSWER = (";",)
# With fewer labels to check it by, a methods section gives no figure.
MIN_CHECKED = 10


class Figure(NamedTuple):
    """A value with its 95% interval, and the number of records that it rests on."""

    value: float
    ci_low: float
    ci_high: float
    records: int

    @classmethod
    def share(cls, hits: int, records: int) -> Self:
        """With Wilson's interval."""
        low, high = wilson(hits / records, records)
        return cls(hits / records, float(low), float(high), records)


@dataclass
class Grade:
    """One line of the report card. A figure is None where no label bears on it."""

    source: str
    # "language model", "fewlabel", "joined" or "people".
    kind: str
    version: int | None = None
    accuracy: Figure | None = None
    kappa: Figure | None = None
    sensitivity: Mapping[str, Figure] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """The source, with its prompt's version."""
        return self.source + f", prompt {self.version}" * bool(self.version)

    def rows(self) -> Iterator[tuple[object, ...]]:
        """A row of `Project.report_card` for each figure."""
        figures = [("accuracy", None, self.accuracy), ("kappa", None, self.kappa)]
        by_class = [("sensitivity", name, figure) for name, figure in self.sensitivity.items()]
        for measure, label, figure in [*figures, *by_class]:
            if figure is not None:
                yield self.source, self.kind, self.version, measure, label, *figure


def checking_labels(state: State, question: Question) -> dict[int, Labels]:
    """People's labels for the records that were drawn at random, or came labelled."""
    return {
        record: outcome.labels
        for record, outcome in state.outcomes(question).items()
        if outcome.unpicked and outcome.labels is not None
    }


def grade(
    source: str, kind: str, question: Question, pairs: Iterable[tuple[Labels, Labels | None]]
) -> Grade:
    """Of pairs of people's labels and a source's. No answer counts as a wrong one."""
    both = [(people, _NO_ANSWER if given is None else given) for people, given in pairs]
    if not both:
        return Grade(source, kind)
    accuracy = Figure.share(sum(people == given for people, given in both), len(both))
    agreed, kappa = agreement_of([source, "people"], both), None
    if agreed.kappa is not None and agreed.ci_low is not None and agreed.ci_high is not None:
        kappa = Figure(agreed.kappa, agreed.ci_low, agreed.ci_high, len(both))
    sizes = Counter(name for people, _ in both for name in people)
    hits = Counter(name for people, given in both for name in people if name in given)
    found = {
        name: Figure.share(hits[name], sizes[name]) for name in question.classes if sizes[name]
    }
    return Grade(source, kind, None, accuracy, kappa, found)


def grade_opinions(opinions: Opinions, checking: Mapping[int, Labels]) -> Grade:
    """Of one model and prompt, on the records that it was put to and that were no examples."""
    pairs = (
        (labels, opinions.labels.get(record))
        for record, labels in checking.items()
        if record in opinions.suggestions and record not in opinions.examples
    )
    found = grade(opinions.model, "language model", opinions.question, pairs)
    found.version = opinions.version
    return found


def grade_flags(
    source: str, kind: str, question: Question, truth: Iterable[Labels], flags: np.ndarray
) -> Grade:
    """Of a classifier, with a row of class flags for each of people's labels."""
    predicted = (tuple(sorted(names)) for names in label_lists(flags, list(question.classes)))
    return grade(source, kind, question, zip(truth, predicted, strict=True))


def grade_people(state: State, question: Question) -> Iterator[Grade]:
    """Each two people's agreement, by their first votes on all records that both labelled."""
    pairs: dict[tuple[str, str], list[tuple[Labels, Labels]]] = {}
    for outcome in state.outcomes(question).values():
        votes = outcome.first_votes
        for names in ((a, b) for a in votes for b in votes if a < b):
            pairs.setdefault(names, []).append((votes[names[0]], votes[names[1]]))
    for names, both in sorted(pairs.items()):
        found = grade(listed(names), "people", question, both)
        found.sensitivity = {}  # neither is the other's standard
        yield found


def quotations(opinions: Opinions) -> Counter[bool]:
    """How many of a model's quotations the records hold (True), and how many they do not."""
    entries = (
        e for said in opinions.suggestions.values() for e in said.details.get("criteria", ())
    )
    return Counter(entry["found"] for entry in entries if entry["found"] is not None)


def methods(state: State, question: Question) -> str:
    """Sentences for a paper: each model, its prompt, the date, and how it was checked."""
    if not (used := in_use(all_opinions(state, question))):
        return ""
    checking, sentences = checking_labels(state, question), []
    for opinions in used:
        sentences += [*provenance(opinions), *_checks(state, opinions, checking)]
    sentences.append("No such answer was counted as a person's decision.")
    ways = (outcome.first.chosen for outcome in state.outcomes(question).values() if outcome.first)
    if question.screens and "uncertain" in ways:
        sentences.append(
            "Records that the answers brought forward did not count as draws in the stopping test."
        )
    return " ".join(sentences)


def provenance(opinions: Opinions) -> Iterator[str]:
    """Sentences on which model was asked, when, and with which prompt."""
    said, prompt = opinions.suggestions.values(), opinions.prompt
    times = [suggestion.time for suggestion in said]
    first, last = (f"{datetime.fromtimestamp(t, UTC):%Y-%m-%d}" for t in (min(times), max(times)))
    when = f"on {first}" if first == last else f"from {first} to {last}"
    usable = f"{len(opinions.labels):,} of its answers were usable"
    if not prompt.details:
        known = f"the prompt with the checksum {prompt.checksum}"
        known = f"They were made with {known}" if prompt.text else "Their prompt is not recorded"
        yield (
            f"The answers of {opinions.model} for {counted(len(said), 'record')} were made outside "
            f"fewlabel, and imported {when}; {usable}. {known}."
        )
        return
    named = sorted({suggestion.details.get("named", opinions.model) for suggestion in said})
    alias = f" (named {listed(named)} by its server)" * (named != [opinions.model])
    examples = counted(len(opinions.examples), "labelled example")
    yield (
        f"The language model {opinions.model}{alias} was asked about "
        f"{counted(len(said), 'record')} {when}, with version {opinions.version} of the prompt "
        f"(checksum {prompt.checksum}, {examples}); {usable}."
    )
    if opinions.versions > 1:
        yield f"In all, {opinions.versions} versions of the prompt were tried."


def _checks(state: State, opinions: Opinions, checking: Mapping[int, Labels]) -> Iterator[str]:
    question, found = opinions.question, grade_opinions(opinions, checking)
    if (accuracy := found.accuracy) is None or accuracy.records < MIN_CHECKED:
        yield "Too few random records had both a label and an answer to measure its accuracy."
    else:
        firsts = (state.outcome(question, n).first for n in checking if n in opinions.suggestions)
        ways = {first.chosen in AT_RANDOM for first in firsts if first}
        how = ["were drawn at random"] * (True in ways) + ["came labelled"] * (False in ways)
        kappa = f"; Cohen's kappa {found.kappa.value:.2f}" if found.kappa else ""
        share = 1 if accuracy.value == 1 else min(accuracy.value, 0.99)  # 100% means all
        yield (
            f"On {accuracy.records:,} records that {' or '.join(how)}"
            f"{', and were no examples' * bool(opinions.examples)}, it gave people's label for "
            f"{share:.0%} (95% interval {accuracy.ci_low:.0%} to "
            f"{accuracy.ci_high:.0%}{kappa})."
        )
    included = [
        question.positive in opinions.labels[record]
        for record, outcome in state.outcomes(question).items()
        if question.positive in (outcome.labels or ()) and record in opinions.labels
    ]
    if included:
        yield (
            f"Of the {counted(len(included), 'record')} that people included and it answered, it "
            f"would have excluded {included.count(False):,}."
        )
    if quoted := quotations(opinions):
        yield f"Of its {counted(quoted.total(), 'quotation')}, the records held {quoted[True]:,}."
