"""Evidence from a class's name and keywords, where a text affirms, hedges or denies them."""

from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.stored import Stored
from fewlabel.core.words import NUM, STOP_WORDS, is_punctuation
from fewlabel.models.live.codebook import Codebook
from fewlabel.text.features.certainty import AFFIRMED, DENIED, HEDGED
from fewlabel.text.features.negation import CUES
from fewlabel.text.features.statements import stem
from fewlabel.text.features.terms import Terms
from fewlabel.text.preprocess.tokens import split_forms

# The kinds of term: a class's whole name, a keyword, and one word of its name or description.
NAME, KEYWORD, WORD = range(3)
MAX_WORDS = 30
# Names are taken for findings if this share of the texts that have one deny it, in this many texts.
FINDINGS_DENIED, FINDINGS_TEXTS = 0.3, 5
# With one label a text, the name of a mere topic counts for this much of a keyword: "world" is in
# "World Cup" too. It counts for less if an encoder reads the text.
TOPIC_NAME = {False: 0.4, True: 0.06}
# A name that this share of the texts use is halfway to being the class's usual term.
USUAL_TERM = 0.01


class Mentions(Stored, tag="live/mentions"):
    """The terms of all classes. `found`, below, is what `terms.find` gives for some texts."""

    def __init__(self, codebook: Codebook, english: bool) -> None:
        listed: list[tuple[str, int, int]] = []
        parents = codebook.has_children
        for number, name in enumerate(codebook.names):
            listed += [(keyword, number, KEYWORD) for keyword in codebook.keywords[number]]
            # A parent's name, such as "lung", is said of its children's texts too.
            if not parents[number]:
                words = _content_words(f"{name} {codebook.descriptions[number]}")
                listed += [(name, number, NAME), *((word, number, WORD) for word in words)]
        self.terms = Terms([phrase for phrase, _, _ in listed], english)
        # Each term's class and kind.
        self.owners = np.array([owner for _, owner, _ in listed], np.int64)
        self.kinds = np.array([kind for _, _, kind in listed], np.int64)
        self.classes, self.multi_label = len(codebook.names), codebook.task.multi_label

    def are_findings(self, found: sparse.csr_array) -> bool:
        """Whether texts often deny the classes' names, as reports do and news does not."""
        named = found.data[self.kinds[found.indices] == NAME]
        return bool((named == DENIED).sum() >= max(FINDINGS_DENIED * len(named), FINDINGS_TEXTS))

    def fit(self, found: sparse.csr_array, encoded: bool) -> Self:
        """Weigh the terms by how texts use them, which takes no label.

        Args:
            found: The terms in texts that stand for all.
            encoded: Whether an encoder compares those texts with the classes' descriptions.
        """
        texts, is_word = found.shape[0], self.kinds == WORD
        self.findings_ = self.are_findings(found)
        of_name = 1 if self.multi_label or self.findings_ else TOPIC_NAME[encoded]
        self.strengths_ = np.where(self.kinds == KEYWORD, 1, of_name)
        stated = (found >= HEDGED).astype(np.float32)
        counts = stated.sum(0)
        # How often a word comes with its class's whole name: "effusion" does, "pulmonary" seldom.
        named = stated @ self._by_class(self.kinds == NAME)
        together = stated.multiply(named[:, self.owners]).sum(0)
        self.completions_ = is_word * self.strengths_ * together / (counts + 2)
        rarities = is_word * (counts > 0) * np.maximum(np.log((1 + texts) / (1 + counts)), 0)
        lengths = np.sqrt(np.bincount(self.owners, rarities**2, self.classes))
        self.overlaps_ = self.strengths_ * rarities / np.maximum(lengths, 1e-6)[self.owners]
        # A class such as "no effusion" is what a text has unless it says otherwise.
        uses = (found > 0).sum(0) @ self._by_class((self.kinds == NAME) & ~self.terms.reversed)
        uses *= self.findings_ or self.multi_label
        self.usual_ = (uses / (uses + USUAL_TERM * texts + 1)).astype(np.float32)
        return self

    def signals(self, found: sparse.csr_array) -> dict[str, np.ndarray]:
        """The evidence for each text and class, under the names of `weights.PRIORS`."""
        rows, terms, certainties = ragged.owners(found.indptr), found.indices, found.data

        def strongest(chosen: np.ndarray, strengths: np.ndarray) -> np.ndarray:
            values = np.zeros((found.shape[0], self.classes), np.float32)
            places = rows[chosen], self.owners[terms[chosen]]
            np.maximum.at(values, places, strengths[terms[chosen]].astype(np.float32))
            return values

        whole = self.kinds[terms] != WORD
        affirmed, stated, said = (
            strongest(whole & (certainties >= least), self.strengths_)
            for least in (AFFIRMED, HEDGED, DENIED)
        )
        return {
            "affirmed": affirmed,
            "hedged": stated - affirmed,
            "denied": said - stated,
            "part of the name": strongest(certainties >= HEDGED, self.completions_) * (stated == 0),
            "shared words": ((found >= HEDGED) @ self._by_class(self.overlaps_)).toarray(),
            "usual term": np.broadcast_to(self.usual_, affirmed.shape),
        }

    def stated(self, found: sparse.csr_array) -> sparse.csr_array:
        """Texts by terms: 1 where affirmed, and a half where hedged."""
        values = (found.data - DENIED) / np.float32(AFFIRMED - DENIED)
        return sparse.csr_array((values, found.indices, found.indptr), found.shape)

    def term_weights(self, affirmed: np.ndarray, shared_words: np.ndarray) -> np.ndarray:
        """What each term adds to its class, given the classes' weights on those two signals."""
        whole = self.strengths_ * affirmed[self.owners]
        return np.where(self.kinds == WORD, self.overlaps_ * shared_words[self.owners], whole)

    def _by_class(self, values: np.ndarray) -> sparse.csr_array:
        """Terms by classes, with each term's value in its class's column."""
        places = np.arange(len(values)), self.owners
        return sparse.csr_array((values.astype(np.float32), places), (len(values), self.classes))


def _content_words(text: str) -> list[str]:
    """A text's first words that say something, one for each stem."""
    forms = [form for form in split_forms(text) if form != NUM and not is_punctuation(form)]
    by_stem = {stem(form): form for form in forms if form not in STOP_WORDS and form not in CUES}
    return list(by_stem.values())[:MAX_WORDS]
