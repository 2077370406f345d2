"""Titles in a normal form, and how two of them differ."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel, Levenshtein

# The rest of a longer title is not compared.
_MAX_CHARACTERS = 600
# Titles that share less of their letters are unrelated, unless one starts or ends the other.
_MIN_SIMILARITY = 0.75
# Changing one letter makes another word of a shorter one: "Iran" and "Iraq".
_MIN_TYPO_LETTERS = 5
# A shorter title, such as "Editorial", may start many others.
_MIN_CONTAINED_LETTERS = 15

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in map(chr, range(ord("α"), ord("ω") + 1))
}
# Letters that Unicode does not split into a Latin letter and an accent.
_TO_LATIN = str.maketrans(
    {letter: f" {name} " for letter, name in _GREEK.items()}
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
_GREEK_NAME = re.compile("|".join(name for name in _GREEK.values() if len(name) > 3))
_SHARP_S_FOR_BETA = re.compile(r"(?<![a-zäöü])ß")
_ACCENTS_AND_SIGNS = re.compile("[\u0300-\u036f™®©]")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NUMERALS = {
    word: str(number)
    for words in ("i ii iii iv v vi vii viii ix", "one two three four five six seven eight nine")
    for number, word in enumerate(words.split(), 1)
}
_SMALL_WORDS = frozenset({"a", "an", "the", "and", "of", "in", "on", "for", "to", "s", "amp"})
_BRITISH = re.compile(r"[ao](?=e)|(?<=o)u(?=r)|(?<=l)l")
# Words that differ in one letter, and are no typos of each other.
_OPPOSITES = re.compile(r"m[ia]cro|[ae]fferent|a[bd]duct|inter|intra")

# What databases add after a title: "[Review]", "[41 refs]", "[German]", or the original title.
_LAST_NOTE = re.compile(
    r"\[(?!part\b)((?:[^\[\]]|\[[^\[\]]*\])*)\]?$|\((?:review|letter|editorial|abstract)\)$",
    re.IGNORECASE,
)
# Web of Science and Embase give a correction the article's title, followed by its citation.
_CORRECTED = re.compile(
    r"(?i) \((?:vol\.? \d+, pg\b.*|[^()]{3,120} \(\d{4}\),? \d+.{0,20}\(\w+-\w+\).*)\)$"
)
_RETRACTED = re.compile(r"(?i)(?:retracted|withdrawn)(?: article)?: ")
_REMARK = re.compile(
    r"(?i)erratum|retract|correct|comment|publish|\brefs\b|in process|abstract|editor|of print"
)
_NO_TITLE = frozenset({"notavailable", "notitle", "notitleavailable", "untitled", "unknown"})
# A correction or a reply repeats the title of the article that it is about.
_NOTICE = re.compile(
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|correction|addendum|retraction|reply|replies|respond"
    r"|response|rejoinder|comments?|commentary|discussion|re|protocol)\b"
)


class Title(NamedTuple):
    """A title without case, accents, punctuation and a database's notes."""

    # Its words, joined by spaces and by nothing.
    words: str
    letters: str
    # The letters of the title in another language, if the record has that too.
    original: str = ""
    # Whether a database marked it as a translation, or as being in another language.
    translated: bool = False


class Likeness(Enum):
    """How two titles relate."""

    SAME = auto()
    # They differ only in typos, spelling, or words such as "the".
    RESPELLED = auto()
    # One has words that the other lacks, such as a subtitle.
    EXTENDED = auto()
    # They are similar, but some words are replaced: "in adults" and "in children".
    REWORDED = auto()
    # Part 1 and part 2, or the reports of 2019 and 2020.
    OTHER_NUMBER = auto()
    # One is a correction of the other, a reply to it, or its protocol.
    NOTICE = auto()
    UNRELATED = auto()
    MISSING = auto()


def plain_words(text: str) -> list[str]:
    """A text's words and numbers in lower case, without accents, and with Greek letters named."""
    if text.isascii():
        return _WORD.findall(text.lower())
    text = _ACCENTS_AND_SIGNS.sub("", _SHARP_S_FOR_BETA.sub("β", text))
    text = _ACCENTS_AND_SIGNS.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.casefold().translate(_TO_LATIN))


def read_title(text: str, original: str = "") -> Title:
    """Bring a title to its normal form.

    Args:
        text: The title, without markup.
        original: The title in the publication's own language, if a field of its own has that.
    """
    text = text[:_MAX_CHARACTERS].rstrip(" .;,")
    if prefix := _RETRACTED.match(text):
        text = text[prefix.end() :]
    if text.endswith(")") and (cited := _CORRECTED.search(text)):
        text = "Erratum: " + text[: cited.start()].removeprefix("Erratum: ")
    translated = bool(original)
    while ("[" in text or text.endswith(")")) and (note := _LAST_NOTE.search(text)):
        inside = note[1] or ""
        if not note.start():  # PubMed puts a translated title in brackets.
            translated = True
            break
        if inside.lower().endswith(("reply", "erratum", "correction", "corrigendum")):
            break
        if (inside.count(" ") > 2 or not inside.isascii()) and not _REMARK.search(inside):
            original, translated = original or inside, True
        text = text[: note.start()].rstrip(" .;,")
    words = [_NUMERALS.get(word, word) for word in plain_words(text)]
    letters = "".join(words)
    if letters in _NO_TITLE:
        words, letters = [], ""
    other = read_title(original).letters if original else ""
    return Title(" ".join(words), letters, other, translated)


def compare_titles(first: Title, second: Title) -> Likeness:
    """Tell how two titles relate."""
    ours, theirs = first.letters, second.letters
    if (ours and ours in (theirs, second.original)) or (theirs and theirs == first.original):
        return Likeness.SAME
    if not (ours and theirs):
        return Likeness.MISSING
    shorter, longer = (ours, theirs) if len(ours) < len(theirs) else (theirs, ours)
    contained = len(shorter) >= _MIN_CONTAINED_LETTERS and shorter in longer
    if not (contained or Indel.normalized_similarity(ours, theirs) >= _MIN_SIMILARITY):
        return Likeness.UNRELATED
    changes = _changed_words(first.words.split(), second.words.split())
    if any(
        _numbers(old) and _numbers(new) and _numbers(old) != _numbers(new) for old, new in changes
    ):
        return Likeness.OTHER_NUMBER
    changes = [(old, new) for old, new in changes if not _is_respelling(old, new)]
    if not changes:
        return Likeness.RESPELLED
    if len(_NOTICE.findall(first.words)) != len(_NOTICE.findall(second.words)):
        return Likeness.NOTICE
    removed, added = (any(side) for side in zip(*changes, strict=True))
    return Likeness.REWORDED if removed and added and not contained else Likeness.EXTENDED


def _changed_words(first: list[str], second: list[str]) -> list[tuple[list[str], list[str]]]:
    """Each run of words in which two titles differ, as the one and the other has it."""
    changes, ours, theirs = [], 0, 0
    for block in Levenshtein.opcodes(first, second).as_matching_blocks():
        if block.a > ours or block.b > theirs:
            changes.append((first[ours : block.a], second[theirs : block.b]))
        ours, theirs = block.a + block.size, block.b + block.size
    return changes


def _numbers(words: list[str]) -> str:
    return "".join(word for word in words if word.isdigit())


def _is_respelling(old: list[str], new: list[str]) -> bool:
    if _is_typo("".join(old), "".join(new)):
        return True
    old, new = ([word for word in side if word not in _SMALL_WORDS] for side in (old, new))
    if len(old) == len(new) > 1 and all(map(_is_typo, old, new)):
        return True
    ours, theirs = "".join(old), "".join(new)
    return _is_typo(ours, theirs) or _lost_greek(ours, theirs) or _lost_greek(theirs, ours)


def _is_typo(first: str, second: str) -> bool:
    if _american(first) == _american(second):
        return True
    shorter, longer = sorted((first, second), key=len)
    if OSA.distance(first, second) > 1 or longer == f"a{shorter}":  # "typical" and "atypical"
        return False
    opposites = [_OPPOSITES.findall(word) for word in (first, second)]
    if (all(opposites) and opposites[0] != opposites[1]) or not longer.isalpha():
        return False
    if len(longer) >= _MIN_TYPO_LETTERS:
        return True
    if len(shorter) == len(longer):
        return len(longer) > 2 and sorted(first) == sorted(second)
    # A letter in front makes another abbreviation: "ICU" and "NICU".
    return bool(shorter) and (shorter[0] == longer[0] or longer in _SMALL_WORDS)


def _american(word: str) -> str:
    return _BRITISH.sub("", word).replace("z", "s") if len(word) >= _MIN_TYPO_LETTERS else word


def _lost_greek(named: str, other: str) -> bool:
    """Whether a database has dropped the "alpha" of "TNF alpha", or written it as "a"."""
    return other in (_GREEK_NAME.sub("", named), _GREEK_NAME.sub(lambda name: name[0][0], named))
