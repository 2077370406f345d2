"""The words that tell a group of texts from the others."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.words import NUM

WORDS, NAME_WORDS, KEYWORDS = 8, 2, 3
# A keyword is one of the first words, of whose texts at least this share are the group's.
KEYWORD_PRECISION = 0.7
# A pair takes the place of its word where it has this share of that word's score.
_PAIR_PREFERRED = 0.6
# Only this many phrases are looked at, and none with less than this share of the best score.
_SHORTLIST, _LEAST_SCORE = 60, 0.08
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s|ly)$")


@dataclass
class Wording:
    """Words and pairs of words, the most telling first."""

    words: list[str]
    keywords: list[str]

    @property
    def name(self) -> str:
        """A name to start from. It is empty if the texts share no word."""
        return " / ".join(self.words[:NAME_WORDS])


def describe_groups(corpus: Corpus, groups: np.ndarray) -> list[Wording]:
    """For each group, the phrases with the most p log(p / q).

    `p` is the share of the group's texts that have the phrase, and `q` that of the other texts.
    """
    phrases, present = _phrases(corpus)
    everywhere, found = present.sum(0), []
    for group in range(groups.max() + 1):
        size, inside = (groups == group).sum(), (groups == group).astype(np.float32) @ present
        p, q = inside / size, (everywhere - inside + 1) / (len(groups) - size + 2)
        scores = p * np.log(np.maximum(p, 1e-9) / q) * (inside >= min(size, 2))
        least = _LEAST_SCORE * scores.max(initial=0)
        best = [n for n in np.argsort(-scores, kind="stable")[:_SHORTLIST] if scores[n] > least]
        chosen = _without_repeats({phrases[n]: scores[n] for n in best})
        sure = {phrases[n] for n in best if inside[n] >= KEYWORD_PRECISION * everywhere[n]}
        found.append(Wording(chosen, [phrase for phrase in chosen[:KEYWORDS] if phrase in sure]))
    return found


def _phrases(corpus: Corpus) -> tuple[list[str], sparse.csr_array]:
    """The words and the adjacent pairs, with no stop word or number, and the texts with each."""
    forms, tokens = corpus.words.forms, corpus.forms.astype(np.int64)
    usable = (~corpus.words.stop & np.array([form != NUM for form in forms], bool))[tokens]
    paired = usable & np.roll(usable, -1)
    paired &= np.diff(ragged.owners(corpus.sentence_bounds), append=-1) == 0
    pairs = (tokens + 1) * len(forms) + np.roll(tokens, -1)
    keys, columns = np.unique(np.r_[tokens[usable], pairs[paired]], return_inverse=True)
    texts = ragged.owners(corpus.bounds("document"))
    places = np.r_[texts[usable], texts[paired]], columns
    counts = sparse.csr_array((np.ones(len(columns)), places), (len(corpus), len(keys)))
    phrases = [
        f"{forms[first - 1]} {forms[last]}" if first else forms[last]
        for first, last in zip(*np.divmod(keys, max(len(forms), 1)), strict=True)
    ]
    return phrases, (counts > 0).astype(np.float32)


def _without_repeats(scores: dict[str, float]) -> list[str]:
    """The best phrases, none of which has a word, or a form of a word, of an earlier one."""
    chosen, used = list[str](), set[str]()
    for phrase, score in scores.items():
        pairs = (pair for pair in scores if pair != phrase and phrase in pair.split())
        pair = next((pair for pair in pairs if scores[pair] >= _PAIR_PREFERRED * score), None)
        for candidate in filter(None, (pair, phrase)):
            if used.isdisjoint(stems := {_ENDING.sub("", word) for word in candidate.split()}):
                chosen.append(candidate)
                used |= stems
    return chosen[:WORDS]
