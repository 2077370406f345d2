"""The linguistic features of Baker et al. 2016, sections 4.2 and 5.2, as keys on tokens."""

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.text.annotate.concepts import NONE
from fewlabel.text.annotate.syntax import DEP, HEAD, LEMMA, POS, TAG, code
from fewlabel.text.annotate.wordnet import WordNetCategories
from fewlabel.text.features.occurrences import ABSENT

# spaCy's names for the direct object, the non-clausal subject and the indirect object.
_RELATIONS = ("dobj", "nsubj", "nsubjpass", "dative")
_MIX = np.int64(6364136223846793005)


def content_keys(
    corpus: Corpus, syntax: np.ndarray, wordnet: WordNetCategories, entities: list[np.ndarray]
) -> dict[str, np.ndarray]:
    """Lemmas, noun bigrams, grammatical relations, verb classes and named entities."""
    lemmas, content = syntax[:, LEMMA], ~corpus.words.stop[corpus.forms]
    noun = _is(syntax[:, POS], "noun", "propn")
    sentences = ragged.owners(corpus.sentence_bounds)
    bigram = noun & np.roll(noun, -1) & (np.diff(sentences, append=-1) == 0)
    heads = np.arange(len(syntax)) + syntax[:, HEAD]
    relations = (syntax[:, DEP] * _MIX + lemmas[heads]) * _MIX + lemmas
    verbs, verb_of = np.unique(corpus.forms[_is(syntax[:, POS], "verb")], return_inverse=True)
    classes = np.full(len(syntax), NONE)
    of_verbs = [wordnet.first_category(corpus.words.forms[verb], "verb.") for verb in verbs]
    classes[_is(syntax[:, POS], "verb")] = np.array(of_verbs, int)[verb_of]
    keys = {
        "lemma": np.where(content, lemmas, ABSENT),
        "noun bigram": np.where(bigram, lemmas * _MIX + np.roll(lemmas, -1), ABSENT),
        "relation": np.where(_is(syntax[:, DEP], *_RELATIONS), relations, ABSENT),
        "verb class": np.where(classes != NONE, classes, ABSENT),
    }
    for place, types in enumerate(entities):
        keys[f"entity {place}"] = np.where(types != NONE, types, ABSENT)
    return keys


def role_keys(syntax: np.ndarray) -> dict[str, np.ndarray]:
    """Part-of-speech tags, and the voice of each verb that has a subject."""
    passive, active = _is(syntax[:, DEP], "nsubjpass", "auxpass"), _is(syntax[:, DEP], "nsubj")
    return {"tag": syntax[:, TAG], "voice": np.select([passive, active], [1, 0], ABSENT)}


def keyword_keys(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The MeSH terms and chemicals that came with the documents, and each document's bounds."""
    keys = [code(keyword.casefold()) for keywords in corpus.keywords for keyword in keywords]
    return np.array(keys, np.int64), ragged.bounds_of([len(terms) for terms in corpus.keywords])


def _is(column: np.ndarray, *names: str) -> np.ndarray:
    return np.isin(column, [code(name) for name in names])
