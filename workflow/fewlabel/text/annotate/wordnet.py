"""WordNet's lexicographer categories, with disambiguation by context (Hotho et al. 2003)."""

from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Layer
from fewlabel.core.fitting import FitContext
from fewlabel.text.annotate.concepts import NONE, KnowledgeSource
from fewlabel.text.preprocess.vocabulary import WordIndex

_PARTS_OF_SPEECH = "nvar"
_CHUNK_TOKENS = 200_000


class WordNetCategories(KnowledgeSource, tag="concepts/wordnet"):
    """Gives a word the category of one of its senses.

    The sense is the one whose direct hypernyms' and hyponyms' lemmas are most frequent in the
    document. Ties go to the first sense. What this takes from WordNet is kept in arrays, so that
    a saved model needs no WordNet.
    """

    path: str = "resource:wordnet"
    """WordNet 3.0, as NLTK's zip archive or its folder."""

    def files(self) -> list[str]:
        return [self.path]

    def fit(self, context: FitContext) -> Self:
        from fewlabel.text.annotate.wordnet_reader import open_wordnet

        wordnet = open_wordnet(context.paths[self.path])
        synsets = list(wordnet.all_synsets())
        # A satellite adjective ("s") is listed among the adjectives.
        number = {(s.pos().replace("s", "a"), s.offset()): index for index, s in enumerate(synsets)}
        offsets = wordnet._lemma_pos_offset_map
        self.lemmas_ = WordIndex(sorted(name for name in offsets if "_" not in name))
        self.names_ = ["none", *sorted({synset.lexname() for synset in synsets})]
        self.categories_ = WordIndex(self.names_).find([synset.lexname() for synset in synsets])
        # A run of senses for each lemma and part of speech, and one of neighbours for each sense.
        senses = [
            [number[pos, offset] for offset in offsets[lemma].get(pos, ())]
            for lemma in self.lemmas_.words
            for pos in _PARTS_OF_SPEECH
        ]
        self.senses_ = np.array([sense for run in senses for sense in run], np.int32)
        self.sense_bounds_ = ragged.bounds_of([len(run) for run in senses]).astype(np.int32)
        related = [
            sorted(
                {
                    name.lower()
                    for near in s.hypernyms() + s.hyponyms()
                    for name in near.lemma_names()
                }
            )
            for s in synsets
        ]
        lemmas = self.lemmas_.find([name for run in related for name in run])
        bounds = ragged.compress(ragged.bounds_of([len(run) for run in related]), lemmas >= 0)
        self.neighbours_, self.neighbour_bounds_ = lemmas[lemmas >= 0], bounds.astype(np.int32)
        self.irregular_ = {pos: wordnet._exception_map[pos] for pos in _PARTS_OF_SPEECH}
        self.endings_ = {pos: wordnet.MORPHOLOGICAL_SUBSTITUTIONS[pos] for pos in _PARTS_OF_SPEECH}
        return self

    @cached_property
    def _entries(self) -> dict[str, tuple[list[int], list[int]]]:
        return {}

    def look_up(self, word: str) -> tuple[list[int], list[int]]:
        """A word's lemmas, and its senses in WordNet's order: nouns, verbs, adjectives, adverbs."""
        if word not in self._entries:
            lemmas, senses = [], []
            for place, pos in enumerate(_PARTS_OF_SPEECH):
                bases = self.irregular_[pos].get(word) or [
                    word.removesuffix(old) + new
                    for old, new in self.endings_[pos]
                    if word.endswith(old)
                ]
                for lemma in map(self.lemmas_.place, dict.fromkeys([word, *bases])):
                    run = lemma * len(_PARTS_OF_SPEECH) + place
                    if lemma >= 0 and self.sense_bounds_[run] < self.sense_bounds_[run + 1]:
                        lemmas.append(lemma)
                        senses += self.senses_[slice(*self.sense_bounds_[run : run + 2])].tolist()
            if not senses:
                return [], []
            self._entries[word] = list(dict.fromkeys(lemmas)), senses
        return self._entries[word]

    def first_category(self, word: str, prefix: str) -> int:
        """The category of the word's first sense among those whose name starts with `prefix`."""
        categories = self.categories_[self.look_up(word)[1]].tolist()
        return next((index for index in categories if self.names_[index].startswith(prefix)), NONE)

    def compute(self, corpus: Corpus) -> Layer:
        from scipy import sparse

        def incidence(items: np.ndarray, bounds: np.ndarray, width: int) -> sparse.csr_array:
            ones = np.ones(len(items), np.int32)
            return sparse.csr_array((ones, items, bounds), (len(bounds) - 1, width))

        words = corpus.words
        entries = [
            ([], []) if stop else self.look_up(form)
            for form, stop in zip(words.forms, words.stop, strict=True)
        ]
        (lemmas, lemma_bounds), (senses, sense_bounds) = (
            (
                np.array([item for entry in entries for item in entry[side]], np.int32),
                ragged.bounds_of([len(entry[side]) for entry in entries]),
            )
            for side in (0, 1)
        )
        # Which senses each word is a neighbour of.
        vicinity = incidence(self.neighbours_, self.neighbour_bounds_, len(self.lemmas_))
        votes = (incidence(lemmas, lemma_bounds, len(self.lemmas_)) @ vicinity.T).sign()

        concepts = np.full(len(corpus.tokens), NONE, np.int16)
        bounds = corpus.bounds("document")
        cuts = np.unique(bounds.searchsorted(np.arange(0, bounds[-1], _CHUNK_TOKENS)))
        for first, end in pairwise([*cuts, len(corpus)]):
            local = bounds[first : end + 1] - bounds[first]
            forms = corpus.forms[bounds[first] : bounds[end]]
            known = np.flatnonzero(np.diff(sense_bounds)[forms])
            if not len(known):
                continue
            support = incidence(forms, local, len(entries)) @ votes
            support.sort_indices()
            pairs, pair_of = np.unique(
                ragged.owners(local)[known] * np.int64(len(entries)) + forms[known],
                return_inverse=True,
            )
            options, runs = ragged.gather(sense_bounds, pairs % len(entries))
            owner = ragged.owners(runs)
            counts = support[(pairs // len(entries))[owner], senses[options]]
            is_best = counts == np.maximum.reduceat(counts, runs[:-1])[owner]
            best = np.flatnonzero(is_best)[ragged.compress(runs, is_best)[:-1]]
            concepts[bounds[first] + known] = self.categories_[senses[options[best]]][pair_of]
        return {"token": concepts}
