"""Lists of authors, in the many ways that databases write them."""

import re
from collections.abc import Sequence

# Consortia list thousands of authors, but no list is longer than this.
_MAX_CHARACTERS = 200_000
_SEPARATOR = re.compile(r"[;|\n]|//")
_AND = re.compile(r" (?:and|AND|&) ")
_INITIAL = r"[A-ZÀ-ÖØ-ÞĀ-ŽА-Я]"
_INITIALS = rf"(?:{_INITIAL}(?:\.?-|\. ?| )?){{1,4}}"
_ONLY_INITIALS = re.compile(_INITIALS)
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|2nd|3rd|4th)\.?")
# PubMed's and Scopus's form: "Luirink IK", "van der Berg J.-P.", "King ML Jr".
_FAMILY_THEN_INITIALS = re.compile(rf"([^,]{{2,60}}?) ({_INITIALS})(?: ({_SUFFIX.pattern}))?")
_INITIALS_THEN_FAMILY = re.compile(rf"{_INITIAL}{{1,3}}[. ]")
_PARTICLE = re.compile(r"(?i:van|von|de|del|della|der|di|da|dos|du|le|la|el|al|ter|ten|st\.?) ")
_ORGANISATION = re.compile(
    r"(?i)\b(?:group|committee|society|association|administration|institutes?|cent(?:er|re)s?"
    r"|council|department|ministry|agency|organi[sz]ation|consortium|collaborat\w+|network|team"
    r"|investigators|university|college|foundation|academy|office|inc|ltd|study|trial|force)\b"
)
_NOBODY = re.compile(r"(?i)\[?(?:et al|others|anon(?:ymous)?|unknown|n/a|no authors?\b.*|…)[.\]]*")
# Scopus puts its number for the person after the name.
_AUTHOR_NUMBER = re.compile(r"\(\d{6,}\)")


def split_authors(cell: str | Sequence[str]) -> list[str]:
    """Each author's name as it is written.

    Args:
        cell: One name for each item, or a text that separates names by semicolons, bars, "and" or
            commas. A comma may also stand between a family name and the given names.
    """
    if not isinstance(cell, str):
        if len(cell) != 1:
            return _without_placeholders(cell)
        cell = cell[0]
    pieces = _SEPARATOR.split(_AUTHOR_NUMBER.sub("", cell[:_MAX_CHARACTERS]))
    pieces = [" ".join(piece.split()).removeprefix("and ") for piece in pieces if piece.strip()]
    if len(pieces) == 1:
        pieces = _split_at_and(pieces[0])
        one_name_each = len(pieces) > 1 and "," in pieces[-1]
    else:
        one_name_each = True
    return _without_placeholders(
        [name for piece in pieces for name in _split_at_commas(piece, one_name_each)]
    )


def family_name(author: str) -> str:
    """The family name in "Lund, Kari", "Lund K" or "Kari Lund"."""
    if "," in author:
        return author.partition(",")[0]
    match = _FAMILY_THEN_INITIALS.fullmatch(author)
    return match[1] if match else author.rpartition(" ")[2]


def family_name_first(author: str) -> str:
    """Write "Lund KA" as "Lund, K.A.", since reference managers split names at the comma."""
    match = _FAMILY_THEN_INITIALS.fullmatch(author)
    if not match or _ORGANISATION.search(author) or (author.isupper() and len(match[2]) > 2):
        return author
    initials = re.sub(rf"({_INITIAL})\.? ?", r"\1.", match[2])
    return ", ".join(filter(None, (match[1], initials, match[3])))


def _without_placeholders(names: Sequence[str]) -> list[str]:
    stripped = (name.strip(" ,") for name in names)
    return [name for name in stripped if name and not _NOBODY.fullmatch(name)]


def _split_at_and(text: str) -> list[str]:
    """Split "Lund, K. and Moor, A.", but not "Food and Drug Administration"."""
    names: list[str] = []
    for part, joint in zip(_AND.split(text), ["", *_AND.findall(text)], strict=True):
        if names and _continues_organisation(names[-1][-100:], part):
            names[-1] += joint + part
        else:
            names.append(part)
    return names


def _continues_organisation(before: str, after: str) -> bool:
    if "," in after or _has_initials(after):
        return False
    last = before.rpartition(",")[2].strip()
    lone_word = " " not in before
    return bool(_ORGANISATION.search(last) or (lone_word and _ORGANISATION.search(after)))


def _split_at_commas(text: str, probably_one_name: bool) -> list[str]:
    parts = [part for part in map(str.strip, text.split(",")) if part]
    if len(parts) < 2:
        return parts
    if not any(map(_has_initials, parts[:-1])) and _ORGANISATION.search(parts[-1]):
        return [text]
    given_name_last = probably_one_name or _FAMILY_THEN_INITIALS.fullmatch(parts[1])
    if len(parts) == 2 and given_name_last and not _has_initials(parts[0]):
        return [text]
    names: list[str] = []
    for part in parts:
        if names and (_SUFFIX.fullmatch(part) or _is_given_name(part, names[-1])):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def _has_initials(name: str) -> bool:
    return bool(_FAMILY_THEN_INITIALS.fullmatch(name) or _INITIALS_THEN_FAMILY.match(name))


def _is_given_name(part: str, before: str) -> bool:
    """Whether the text after a comma completes the name before it."""
    if "," in before or _NOBODY.fullmatch(part):
        return False
    if _ONLY_INITIALS.fullmatch(part):
        return True
    if _has_initials(before):
        return False
    return " " not in before or " " not in part or bool(_PARTICLE.match(before))
