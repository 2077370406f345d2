"""Whether a text affirms, hedges or denies a phrase."""

import numpy as np
import pytest

from fewlabel.ingest.dataset.documents import Document
from fewlabel.text.features.certainty import AFFIRMED, DENIED, HEDGED
from fewlabel.text.features.statements import StatedWords, Statements
from fewlabel.text.features.terms import Terms
from fewlabel.text.preprocess.tokens import tokenise
from support.stages import corpus_of

CASES = [
    ("cardiomegaly", "Mild CARDIOMEGALY.", AFFIRMED),
    ("cardiomegaly", "The heart is not enlarged. No cardiomegaly.", DENIED),
    ("enlarged heart", "The heart is not enlarged. No cardiomegaly.", DENIED),
    ("enlarged heart", "The heart is mildly enlarged.", AFFIRMED),
    ("enlarged heart", "The heart is normal. The aorta is enlarged.", 0),
    ("opacity", "Patchy opacities.", AFFIRMED),
    ("nodule", "A nodular shadow.", AFFIRMED),
    (
        "effusion",
        "No mass, consolidation, edema, nodule, fracture, scar or large effusion.",
        DENIED,
    ),
    ("effusion", "No mass, but a small effusion.", AFFIRMED),
    ("effusion", "No mass. Effusion on the left.", AFFIRMED),
    ("effusion", "No effusion on the left. Effusion on the right.", AFFIRMED),
    ("effusion", "The effusion has resolved.", DENIED),
    ("effusion", "An effusion is not seen.", DENIED),
    ("effusion", "Effusion: none. Mass: yes.", DENIED),
    ("effusion", "There isn't any effusion.", DENIED),
    ("effusion", "No change in the effusion.", AFFIRMED),
    ("effusion", "Possible effusion.", HEDGED),
    ("effusion", "An effusion cannot be excluded.", HEDGED),
    ("effusion", "Cannot rule out an effusion.", HEDGED),
    ("effusion", "An effusion, possibly with a mass.", AFFIRMED),
    ("no effusion", "There is no large effusion.", AFFIRMED),
    ("no effusion", "A large effusion.", DENIED),
    ("IT", "The IT desk was slow.", AFFIRMED),
    ("心臓", "心臓が大きい。", AFFIRMED),
    ("(a+)+$", "a", AFFIRMED),
    ("...", "Anything ...", 0),
    ("", "Anything.", 0),
    ("effusion", "", 0),
]


@pytest.mark.parametrize(("phrase", "text", "expected"), CASES)
def test_a_phrase_has_the_certainty_of_its_sentence(phrase, text, expected):
    assert Terms([phrase], True).find(Statements.of(corpus_of(text))).toarray() == [[expected]]


def test_other_texts_and_phrases_change_nothing():
    phrases, texts, expected = zip(*CASES, strict=True)
    statements = Statements.joined([corpus_of(*texts[:9]), corpus_of(*texts[9:])])
    assert tuple(Terms(phrases, True).find(statements).diagonal()) == expected


def test_english_denials_do_not_apply_to_other_languages():
    corpus = tokenise([Document("Dor no peito.")], english=False)
    assert Terms(["peito"], False).find(Statements.of(corpus)).toarray() == [[AFFIRMED]]


def test_a_denied_word_is_no_feature():
    statements = Statements.of(corpus_of("Effusion.", "Effusions.", "No effusion.", "Mass."))
    words = StatedWords().fit(statements).transform(statements)
    assert np.array_equal(words.toarray(), [[1], [1], [0], [0]])
