"""Lossless tokenisation: every character that is not white space is in exactly one token."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
import regex

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.words import WordTable, normal_form
from fewlabel.ingest.dataset.documents import Document
from fewlabel.text.preprocess.sentences import sentence_starts

# Scripts that are written without spaces get a token for each character; n-grams rejoin them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_TOKEN = regex.compile(rf"(?V1)(\d+(?:[.,]\d+)+|{_LETTER}+(?:['’]{_LETTER}+)*|\S)")
# The same for ASCII text, on which the standard engine is much faster.
_ASCII_TOKEN = re.compile(r"(\d+(?:[.,]\d+)+|\w+(?:'\w+)*|\S)", re.ASCII)


def split_forms(text: str) -> list[str]:
    """The normal forms of a short text's tokens."""
    return [normal_form(token) for token in _pieces(text)[1::2]]


def _pieces(text: str) -> list[str]:
    """Gap, token, gap, ..., gap."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).split(text)


def tokenise(documents: Sequence[Document], english: bool = True) -> Corpus:
    """Split documents into tokens and, where the input did not give them, sentences."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    codes, offsets = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for document in documents:
        pieces = _pieces(document.text)
        codes.append(np.fromiter(map(index.__getitem__, pieces[1::2]), np.int32))
        offsets.append(np.fromiter(map(len, pieces), np.int32).cumsum(dtype=np.int32)[:-1])
    words = WordTable(list(index), english)
    tokens, spans = np.concatenate(codes), np.concatenate(offsets).reshape(-1, 2)
    bounds = ragged.bounds_of([len(run) for run in codes[1:]])
    starts = sentence_starts(documents, words, tokens, spans, bounds)
    return Corpus(
        [document.text for document in documents],
        [document.keywords for document in documents],
        words,
        tokens,
        spans,
        np.concatenate([*starts, bounds[-1:]]),
        ragged.bounds_of([len(run) for run in starts]),
    )
