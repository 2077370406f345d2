"""Whether English text affirms, hedges or denies each word, by the cues in its clause.

`negation` is the cruder rule that the stack's members on words are trained, and saved, with.
"""

from collections.abc import Iterable

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.text.features import negation

DENIED, HEDGED, AFFIRMED = 1, 2, 3


def _phrases(listed: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in listed.split(",")]


# Each list is named for what it does to the words after it, or before it, in its clause.
_DENY_AFTER = [
    *negation.CUES,
    *(" ".join(pair) for pair in negation.PAIRED_CUES.items()),
    *_phrases("none, deny, resolution of, clearing of, resolved, rules out, ruled out"),
]
_DENY_BEFORE = _phrases(
    """resolved, cleared, ruled out, unlikely, is absent, are absent, was absent, were absent,
    not seen, not identified, not present, not found, not visualized, not visualised, not visible,
    not evident, not appreciated, not demonstrated, not detected, not observed, no longer seen,
    no longer present, no longer visible, : none, : absent"""
)
_HEDGE_AFTER = _phrases(
    """may, might, could, possible, possibly, perhaps, maybe, probable, probably, suspected,
    suspect, suspicious for, suspicion, questionable, question of, concern for, concerning for,
    suggest, suggests, suggesting, suggestive, versus, vs, differential, if, whether, rule out,
    evaluate for, evaluation for, evaluation of, exclude"""
)
_HEDGE_BEFORE = _phrases(
    """versus, vs, is possible, is suspected, not excluded, not be excluded, cannot be excluded,
    not entirely excluded, not ruled out, not be ruled out, cannot be ruled out"""
)
# These hold a word of denial, and deny nothing.
_NO_DENIAL = _phrases(
    """no change, no interval change, no significant change, no significant interval change,
    no increase, not changed, not significantly changed, without change, without interval change,
    without significant change, not only, no doubt, cannot exclude, not exclude, cannot rule out,
    not rule out, not resolved, partially resolved, partial resolution of"""
)
_CLAUSE_ENDS = [*negation.ENDS, *_phrases("which, whereas, because, apart from, aside from")]


def certainty(corpus: Corpus) -> np.ndarray:
    """DENIED, HEDGED or AFFIRMED for each token. Text in another language is all affirmed."""
    found = np.full(len(corpus.tokens), AFFIRMED, np.int8)
    if not corpus.words.english:
        return found
    hedges_before, denials_before = _covered(corpus, _HEDGE_BEFORE), _covered(corpus, _DENY_BEFORE)
    harmless = _covered(corpus, _NO_DENIAL) | hedges_before

    # The colon of "Effusion: none" belongs to its cue, and ends no clause.
    opens = np.append(_covered(corpus, _CLAUSE_ENDS) & ~denials_before, False)
    opens[corpus.sentence_bounds] = True
    clauses = opens[:-1].cumsum()

    def scope(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return _follows(after, clauses) | _follows(before[::-1], clauses[::-1])[::-1]

    found[scope(hedges_before, _covered(corpus, _HEDGE_AFTER))] = HEDGED
    found[scope(denials_before & ~harmless, denials(corpus) & ~harmless)] = DENIED
    return found


def denials(corpus: Corpus) -> np.ndarray:
    """Which tokens can deny the words after them, as "no" does."""
    contracted = np.array([form.endswith("n't") for form in corpus.words.forms], bool)
    return _covered(corpus, _DENY_AFTER) | contracted[corpus.forms]


def _covered(corpus: Corpus, phrases: Iterable[str]) -> np.ndarray:
    """Which tokens are part of one of the phrases."""
    code_of, tokens = {form: code for code, form in enumerate(corpus.words.forms)}, corpus.forms
    covered = np.zeros(len(tokens), bool)
    for phrase in phrases:
        codes = [code_of.get(word) for word in phrase.split()]
        if None in codes or len(codes) > len(tokens):
            continue
        starts = np.flatnonzero(tokens[: len(tokens) - len(codes) + 1] == codes[0])
        for offset, code in enumerate(codes[1:], 1):
            starts = starts[tokens[starts + offset] == code]
        covered[starts[:, None] + np.arange(len(codes))] = True
    return covered


def _follows(cues: np.ndarray, clauses: np.ndarray) -> np.ndarray:
    """Which tokens come after a cue in the same clause."""
    latest = np.maximum.accumulate(np.where(cues, np.arange(len(cues)), -1))
    return (latest >= 0) & (clauses[latest] == clauses) & ~cues
