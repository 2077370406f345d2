"""The scope of negation in English, in the manner of NegEx (Chapman et al. 2001)."""

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus

CUES = frozenset(
    {"no", "not", "nor", "neither", "never", "without", "cannot", "absence", "denies", "denied"}
)
# These negate only with the word that follows: "negative for", but not "negative feedback".
PAIRED_CUES = {"negative": "for", "free": "of", "clear": "of", "lack": "of", "failed": "to"}
# A comma ends no scope, or "no effusion, edema or pneumothorax" would affirm the last two.
ENDS = frozenset({".", ";", ":", "!", "?", "but", "however", "although", "though", "except", "yet"})
MAX_SCOPE = 12


def negated(corpus: Corpus) -> np.ndarray:
    """Which tokens follow a cue closely, in the same clause of the same sentence."""
    forms, tokens = corpus.words.forms, corpus.forms
    cues = np.array([form in CUES or form.endswith("n't") for form in forms], bool)[tokens]
    ends = np.array([form in ENDS for form in forms], bool)[tokens]
    places = {form: place for place, form in enumerate(forms)}
    for first, second in PAIRED_CUES.items():
        cues[:-1] |= (tokens[:-1] == places.get(first, -1)) & (tokens[1:] == places.get(second, -1))
    numbers = np.arange(len(tokens))
    last_cue = np.maximum.accumulate(np.where(cues, numbers, -1))
    last_end = np.maximum.accumulate(np.where(ends, numbers, -1))
    distance = numbers - last_cue
    in_sentence = distance <= ragged.positions(corpus.sentence_bounds)
    return (last_cue > last_end) & in_sentence & (distance > 0) & (distance <= MAX_SCOPE)
