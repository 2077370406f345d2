"""Shares in words: what the team should know of them, and a paragraph for a paper."""

from collections.abc import Iterator, Mapping

import numpy as np

from fewlabel.evaluate.shares.design import MIN_DRAWS
from fewlabel.evaluate.shares.estimate import MIN_GROUP_DRAWS, Shares
from fewlabel.project.coding.shares import Survey
from fewlabel.project.wording import counted, listed

_NAMED = 5
NO_SAMPLE = (
    f"Fewer than {MIN_DRAWS} labelled records are a random sample of the others. So the shares "
    "rest on the model's unchecked guesses, and each interval is the whole range that is "
    "possible. Draw a random sample, and label it."
)


def _some(names: list[str]) -> str:
    more = len(names) - _NAMED
    return listed([*map(repr, names[:_NAMED]), *[f"{more:,} more"] * (more > 0)])


def notes_on(survey: Survey, overall: Shares, groups: Mapping[str, Shares]) -> Iterator[str]:
    """What makes the intervals wider than they need be, and what to do about it."""
    if zero := int((survey.respondents.weights == 0).sum()):
        yield f"{counted(zero, 'record has', 'records have')} the weight 0, and so no part in this."
    if blank := survey.without_text:
        yield (
            f"{counted(blank, 'record has', 'records have')} no text, and the shares include "
            "those. To count only people who answered, give them the weight 0."
        )
    if empty := [name for name, shares in groups.items() if np.isnan(shares.value).any()]:
        yield f"No record counts in {_some(empty)}, so there are no shares."
    if not survey.unknown.any():
        return
    if not overall.draws:
        yield NO_SAMPLE
        return
    left = survey.unknown & ~survey.design.represented
    for records, text in (
        (survey.design.drawn, "Drawn at random, but still without a full answer"),
        (survey.heavy, "Unlabelled, and with too much weight for a sample to stand for them"),
        (survey.read, "Put off, in conflict, of a split class, or without a later answer"),
    ):
        if ids := [survey.ids[record] for record in np.flatnonzero(left & records)]:
            yield f"{text}: {_some(ids)}. Decide these to narrow the intervals."
        left = left & ~records
    if left.any():
        yield (
            f"The random sample does not stand for {counted(int(left.sum()), 'unlabelled record')}"
            ", such as those added since it was drawn. Draw a further sample to narrow the "
            "intervals."
        )
    if few := [name for name, shares in groups.items() if shares.unknown and not shares.draws]:
        yield (
            f"There are fewer than {MIN_GROUP_DRAWS} random labels in {_some(few)}. Those shares "
            "rest on the model's unchecked guesses, and each interval is the whole range that is "
            "possible."
        )


def statement_on(
    survey: Survey, overall: Shares, groups: Mapping[str, Shares], model: str
) -> Iterator[str]:
    """Sentences for a methods section. `model` is one on where the predictions came from."""
    yield from _what_was_counted(survey)
    if survey.unknown.any():
        yield from _how_estimated(survey, overall, groups, model)
    if survey.options.population:
        yield (
            "The 95% intervals "
            + "also " * bool(survey.unknown.any())
            + "treat the records as a random sample of a larger population, with "
            + ("Kish's effective sample size and " if survey.options.weight else "")
            + "no allowance for strata or clusters, and take the labels as correct."
        )
    elif overall.draws:
        yield (
            "The 95% intervals are for these records, not for a larger population, and take the "
            "labels as correct."
        )


def _what_was_counted(survey: Survey) -> Iterator[str]:
    respondents, question = survey.respondents, survey.question
    labelled_as = respondents.labelled_as[respondents.weights > 0]
    among = counted(len(labelled_as), "record")
    if survey.conditions:
        met = (
            f"{' or '.join(sorted(entry.classes))} for {entry.question.name}"
            for entry in survey.conditions
        )
        among = f"those of {among} with the answer {listed(list(met))}"
    weighted = f", weighted by {survey.options.weight!r}" if survey.options.weight else ""
    yield f"Shares were computed in fewlabel among {among}{weighted}."
    if duplicates := len(survey.ids) - len(respondents.labelled_as):
        yield f"{counted(duplicates, 'duplicate was', 'duplicates were')} left out."
    if equal := len(labelled_as) - len(np.unique(labelled_as)):
        takes = counted(equal, "record takes its", "records take their")
        yield f"{takes} label from another with the same text, and each counts."
    if survey.without_text:
        yield f"The shares include {counted(survey.without_text, 'record')} with no text."
    if question.parents:
        yield "A class's share includes the classes under it."
    if question.multi_label:
        yield "A record can have several classes, so the shares need not add up to 100%."
    if not survey.unknown.any():
        yield "No record was left to label, so the shares are plain counts."


def _how_estimated(
    survey: Survey, overall: Shares, groups: Mapping[str, Shares], model: str
) -> Iterator[str]:
    counts = survey.weights > 0
    texts = "text" if len(survey.respondents.labelled_as) > counts.sum() else "record"
    known, unknown = int((survey.known & counts).sum()), int(survey.unknown.sum())
    labelled = f"The labels of {counted(known, texts)} were counted"
    if not overall.draws:
        yield (
            f"{labelled}, and the other {unknown:,} were predicted, with no random sample to check "
            f"the predictions on. {model} The intervals give the least and the most that the "
            "shares can be."
        )
        return
    how = "drawn at random"
    if survey.options.random_input:
        how += ", or came with the input and were taken to be a random sample"
    represented = int((survey.design.represented & counts).sum())
    yield (
        f"{labelled}; {overall.draws:,} of these had been {how}. For "
        f"{counted(represented, f'unlabelled {texts}')}, cross-fitted predictions were summed and "
        "corrected by their errors on that sample (prediction-powered inference; Angelopoulos et "
        f"al. 2023). {model}"
    )
    if left := unknown - represented:
        yield f"The intervals allow any class for {counted(left, f'further {texts}')}."
    if few := sum(bool(shares.unknown and not shares.draws) for shares in groups.values()):
        yield (
            f"In {counted(few, 'group')} with fewer than {MIN_GROUP_DRAWS} random labels, the "
            "predictions are uncorrected, and the intervals give all that is possible."
        )
