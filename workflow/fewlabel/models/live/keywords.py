"""Keywords that the decisions suggest."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.words import NUM
from fewlabel.models.live.codebook import Codebook
from fewlabel.text.features.certainty import HEDGED, denials
from fewlabel.text.features.occurrences import ABSENT, KeyIndex, binarise, count
from fewlabel.text.features.statements import Statements
from fewlabel.text.features.terms import Terms

MAX_SUGGESTIONS = 5
# A suggestion is in this many of the class's examples that its terms miss, at least this share
# of the texts with it have the class, and chance explains that with at most this probability.
MIN_EXAMPLES, MIN_PRECISION, MAX_CHANCE = 2, 0.6, 0.005
# The likeliest phrases of a class that are looked at.
_SHORTLIST = 30


def suggest_keywords(corpus: Corpus, gold: np.ndarray, codebook: Codebook) -> dict[str, list[str]]:
    """For each class, words and pairs that find examples which its name and keywords miss.

    Args:
        corpus: The labelled texts.
        gold: Their class flags.
        codebook: The classes, with the keywords that they have.
    """
    statements, english = Statements.of(corpus), corpus.words.english
    candidates, suggestions = _Candidates.of(corpus, statements), {}
    spoken = codebook.names
    for number, name in enumerate(codebook.task.classes):
        terms = Terms([spoken[number], *codebook.keywords[number]], english)
        unexplained = (terms.find(statements) >= HEDGED).sum(1) == 0
        phrases = candidates.likeliest(gold[:, number], unexplained)
        # They are judged as they will be used: with their words anywhere in a sentence.
        stated = (Terms(phrases, english).find(statements) >= HEDGED).toarray()
        suggestions[name] = _complementary(phrases, stated, gold[:, number], unexplained)
    return suggestions


def _complementary(
    phrases: list[str], stated: np.ndarray, wanted: np.ndarray, unexplained: np.ndarray
) -> list[str]:
    """The best phrase, then the best for the texts that are still unexplained, and so on."""
    chosen: list[str] = []
    while phrases and len(chosen) < MAX_SUGGESTIONS:
        left = stated[unexplained]
        chances = _chances(left[wanted[unexplained]].sum(0), left.sum(0), wanted[unexplained])
        if chances[best := int(chances.argmin())] > MAX_CHANCE:
            break
        chosen.append(phrases[best])
        unexplained = unexplained & ~stated[:, best]
    return chosen


def _chances(hits: np.ndarray, texts: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Fisher's exact test for phrases with these counts; 1 for those too rare or imprecise."""
    from scipy.stats import hypergeom

    chances, fit = np.ones(len(hits)), (hits >= MIN_EXAMPLES) & (hits >= MIN_PRECISION * texts)
    chances[fit] = hypergeom.sf(hits[fit] - 1, len(wanted), wanted.sum(), texts[fit])
    return chances


@dataclass
class _Candidates:
    """The words, and the pairs of adjacent words, that texts do not deny."""

    corpus: Corpus
    # Texts by phrases; and for each phrase, the first token of one use, and its length.
    present: sparse.csr_array
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, statements: Statements) -> "_Candidates":
        telling = ~corpus.words.stop & np.array([form != NUM for form in corpus.words.forms], bool)
        usable = telling[corpus.forms] & (statements.certainties >= HEDGED) & ~denials(corpus)
        stems, sentences = statements.stems.astype(np.int64), ragged.owners(corpus.sentence_bounds)
        paired = usable & np.roll(usable, -1) & (np.diff(sentences, append=-1) == 0)
        pairs = ((stems + 1) << 31) + np.roll(stems, -1)
        keys = np.concatenate([np.where(usable, stems, ABSENT), np.where(paired, pairs, ABSENT)])
        index = KeyIndex().fit(keys, MIN_EXAMPLES)
        columns = index.transform(keys)
        present = count(np.split(columns, 2), statements.bounds, len(index))
        used = np.flatnonzero(columns != ABSENT)
        first = used[np.unique(columns[used], return_index=True)[1]]
        is_pair, starts = np.divmod(first, max(len(stems), 1))
        return cls(corpus, binarise(present), starts, 1 + is_pair)

    def likeliest(self, wanted: np.ndarray, among: np.ndarray) -> list[str]:
        """The phrases that best tell the wanted texts from the rest of those `among`."""
        hits, texts = ((rows @ self.present).astype(int) for rows in (wanted & among, among))
        chances = _chances(hits, texts, wanted[among])
        best = np.argsort(chances, kind="stable")[: min(_SHORTLIST, (chances < 1).sum())]
        corpus = self.corpus
        return [
            " ".join(corpus.words.forms[form] for form in corpus.forms[start : start + length])
            for start, length in zip(self.starts[best], self.lengths[best], strict=True)
        ]
