"""The distinct tokens of a corpus, and their normal forms."""

import unicodedata
from functools import cached_property

import numpy as np
import regex

NUM = "<num>"

_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")

# English function words. Negations and contrasts (no, not, nor, without, but, against, ...) are
# left off on purpose: "no evidence of" must not read as "evidence".
STOP_WORDS = frozenset(
    """a about after again all also am among an and another any are as at be because been before
    being between both by can could did do does doing during each either for from further had has
    have having he he's her here hers herself him himself his how i i'd i'll i'm i've if in into is
    it it's its itself just me my myself now of on once onto or other our ours ourselves own per
    same shall she she's so some such than that that's the their theirs them themselves then there
    there's these they they're this those through thus to until upon us via was we we're we've were
    what when where whereas whether which while who whom whose why will with within would you
    you're you've your yours yourself""".split()  # noqa: SIM905
)


def normal_form(token: str) -> str:
    """A token in lower case, or NUM for a number."""
    if token[0].isdigit() and _NUMBER.fullmatch(token):
        return NUM
    if not token.isascii():
        token = unicodedata.normalize("NFKC", token).replace("’", "'").strip() or token
    return token.lower()


def is_punctuation(form: str) -> bool:
    """Whether a normal form has neither letter nor digit."""
    return not (form[0].isalnum() or any(map(str.isalnum, form)))


class WordTable:
    """Tokens as they were written. A corpus and all its subsets share one table."""

    def __init__(self, spellings: list[str], english: bool = True) -> None:
        self.spellings, self.english = spellings, english

    @cached_property
    def _normalised(self) -> tuple[list[str], np.ndarray]:
        index: dict[str, int] = {}
        codes = [index.setdefault(normal_form(token), len(index)) for token in self.spellings]
        return list(index), np.array(codes, np.int32)

    @property
    def forms(self) -> list[str]:
        """The distinct normal forms."""
        return self._normalised[0]

    @property
    def form_of(self) -> np.ndarray:
        """For each spelling, its index in `forms`."""
        return self._normalised[1]

    @cached_property
    def punctuation(self) -> np.ndarray:
        """For each form, whether it is punctuation."""
        return np.array([is_punctuation(form) for form in self.forms], bool)

    @cached_property
    def stop(self) -> np.ndarray:
        """For each form, whether it is punctuation or, in English text, a stop word."""
        if not self.english:
            return self.punctuation
        return self.punctuation | np.array([form in STOP_WORDS for form in self.forms], bool)
