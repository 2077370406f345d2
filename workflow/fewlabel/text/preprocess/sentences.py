"""Sentence splitting by rule, so that it needs no download and learns nothing."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from fewlabel.core.words import WordTable
from fewlabel.ingest.dataset.documents import Document

_STOPS = frozenset(".!?…।؟")
_UNSPACED_STOPS = frozenset("。！？")
_CLOSERS = frozenset("\"')]”’»")
_ABBREVIATIONS = frozenset(
    "al approx ca cf dr eq fig figs inc jr mr mrs ms nos pp prof ref sp spp st vol vs".split()  # noqa: SIM905
)
_OTHER_ABBREVIATIONS = frozenset(
    "abs bzw bspw dott evtl ggf inkl mio mme mrd nr sig sog sr sra vgl".split()  # noqa: SIM905
)
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n")


def sentence_starts(
    documents: Sequence[Document],
    words: WordTable,
    tokens: np.ndarray,
    spans: np.ndarray,
    bounds: np.ndarray,
) -> list[np.ndarray]:
    """For each document, the first token of each of its sentences."""
    after_stop, capital = _after_stop(words, tokens, spans)
    starts = []
    for document, first, end in zip(documents, bounds[:-1], bounds[1:], strict=True):
        offsets = spans[first:end, 0]
        if document.sentence_offsets is not None:
            starts.append(first + offsets.searchsorted(document.sentence_offsets))
            continue
        # Text without capitals cannot show a sentence's start by one.
        opens = after_stop[first:end] & (capital[first:end] | document.text.islower())
        opens = np.append(opens, False)
        opens[offsets.searchsorted([gap.end() for gap in _PARAGRAPH.finditer(document.text)])] = 1
        opens[-1], opens[0] = False, True
        starts.append(first + np.flatnonzero(opens))
    return starts


def _after_stop(
    words: WordTable, tokens: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which tokens follow the end of a sentence, and which do not start in lower case."""

    def where(test: Callable[[str], bool]) -> np.ndarray:
        return np.fromiter(map(test, words.spellings), bool, len(words.spellings))[tokens]

    spaced = spans[:, 0] > _previous(spans[:, 1])
    shortened = where(lambda token: token.lower() in _ABBREVIATIONS)
    # A letter that is itself glued to a full stop ends "e.g." or "U.S.".
    letter = where(lambda token: len(token) == 1 and token.isalpha())
    dot = where(".".__eq__)
    shortened |= letter & ~spaced & _previous(dot)
    if not words.english:  # ordinals and abbreviations, as in "am 3. Mai" and "z. B."
        shortened |= letter | where(lambda token: token.isdecimal() and len(token) < 3)
        shortened |= where(lambda token: token.lower() in _OTHER_ABBREVIATIONS)
    stop = where(_STOPS.__contains__) & ~(dot & ~spaced & _previous(shortened))
    stop |= where(_CLOSERS.__contains__) & ~spaced & _previous(stop)
    after = (_previous(stop) & spaced) | _previous(where(_UNSPACED_STOPS.__contains__))
    capital = where(lambda token: not token.islower() and token not in ",;:.)]")
    return after, capital


def _previous(values: np.ndarray) -> np.ndarray:
    shifted = np.zeros_like(values)
    shifted[1:] = values[:-1]
    return shifted
