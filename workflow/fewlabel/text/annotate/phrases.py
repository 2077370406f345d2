"""Concepts for the phrases of a list, matched longest first."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Layer
from fewlabel.core.words import NUM, STOP_WORDS, is_punctuation
from fewlabel.text.annotate.concepts import NONE, KnowledgeSource
from fewlabel.text.preprocess.tokens import split_forms
from fewlabel.text.preprocess.vocabulary import WordIndex

MAX_PHRASE_TOKENS = 10


class PhraseSource(KnowledgeSource):
    """The base of the concept sources that match a list of phrases."""

    def keep(self, entries: Iterable[tuple[str, str, int]]) -> None:
        """Store (phrase, concept, count) entries. A phrase gets its commonest concept."""
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for phrase, concept, count in entries:
            forms = split_forms(phrase)
            content = any(not (f in STOP_WORDS or f == NUM or is_punctuation(f)) for f in forms)
            if content and len(forms) <= MAX_PHRASE_TOKENS:
                votes[" ".join(forms)][concept] += count
        concepts = [counts.most_common(1)[0][0] for counts in votes.values()]
        self.phrases_ = list(votes)
        self.names_ = ["none", *sorted(set(concepts))]
        self.concepts_ = WordIndex(self.names_).find(concepts)

    @cached_property
    def _trie(self) -> tuple[WordIndex, list[tuple[np.ndarray, np.ndarray]]]:
        """For each depth, the sorted keys of (parent, word), and the concept that ends there."""
        phrases = [phrase.split(" ") for phrase in self.phrases_]
        words = WordIndex(sorted({word for phrase in phrases for word in phrase}))
        codes = words.find([word for phrase in phrases for word in phrase])
        bounds = ragged.bounds_of([len(phrase) for phrase in phrases])
        alive, nodes = np.arange(len(phrases)), np.zeros(len(phrases), np.int64)
        depths: list[tuple[np.ndarray, np.ndarray]] = []
        while len(alive):
            places = bounds[alive] + len(depths)
            keys, nodes = np.unique(nodes * len(words) + codes[places], return_inverse=True)
            ends = places + 1 == bounds[alive + 1]
            concepts = np.full(len(keys), NONE, np.int32)
            concepts[nodes[ends]] = self.concepts_[alive[ends]]
            depths.append((keys, concepts))
            alive, nodes = alive[~ends], nodes[~ends]
        return words, depths

    def compute(self, corpus: Corpus) -> Layer:
        words, depths = self._trie
        codes = words.find_tokens(corpus)
        sentence_end = corpus.sentence_bounds[1:][ragged.owners(corpus.sentence_bounds)]
        # Walk the trie from every token at once, keeping the longest match from each.
        length, concept_at = np.zeros(len(codes), np.int32), np.zeros(len(codes), np.int32)
        starts, nodes = np.arange(len(codes)), np.zeros(len(codes), np.int64)
        for depth, (keys, concepts) in enumerate(depths):
            inside = starts + depth < sentence_end[starts]
            starts, nodes = starts[inside], nodes[inside]
            wanted = nodes * len(words) + codes[starts + depth]
            nodes = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
            matched = (keys[nodes] == wanted) & (codes[starts + depth] >= 0)
            starts, nodes = starts[matched], nodes[matched]
            ends = concepts[nodes] != NONE
            length[starts[ends]], concept_at[starts[ends]] = depth + 1, concepts[nodes[ends]]
        annotated, free = np.full(len(codes), NONE, np.int32), 0
        for start in np.flatnonzero(length).tolist():
            if start >= free:
                free = start + length[start]
                annotated[start:free] = concept_at[start]
        return {"token": annotated}
