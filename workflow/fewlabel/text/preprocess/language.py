"""Whether texts are English. That decides the stop words, sentence splitting and the encoder."""

from collections import Counter
from collections.abc import Sequence

import regex

_ENGLISH = frozenset(
    "the of and to is with for that was are were this what how you my it not have from".split()  # noqa: SIM905
)
# Common function words of other languages in Latin letters, which English text seldom has.
# That rules out "il", "na", "ng" and "um", which are common in biomedical English.
_OTHER = frozenset(
    """der die das und ist nicht mit von ein eine zu den le la les des du une est pas que qui dans
    pour avec el los las una por para con del es di che della sono uma com da het een van niet
    zijn och att det som ikke og nie jest ja ei yang dan bir ve ang ya wa""".split()  # noqa: SIM905
)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_TEXTS, _CHARACTERS = 500, 2000
# English prose has 15 to 30% of `_ENGLISH`. A long sample with less than this is something else.
_MIN_ENGLISH_SHARE, _LONG_SAMPLE = 0.01, 20_000


def is_english(texts: Sequence[str]) -> bool:
    """True unless about a quarter of the text, or more, is in other languages."""
    sample = texts[:: max(len(texts) // _TEXTS, 1)]
    words = Counter(word for text in sample for word in _WORD.findall(text[:_CHARACTERS].lower()))
    english = sum(words[word] for word in _ENGLISH)
    # A single letter beyond ASCII is most often a symbol, as in "TNF-α".
    other = sum(
        n for word, n in words.items() if word in _OTHER or (len(word) > 1 and not word.isascii())
    )
    if words.total() >= _LONG_SAMPLE and english < _MIN_ENGLISH_SHARE * words.total():
        return False
    return other <= max(english / 3, words.total() / 50)
