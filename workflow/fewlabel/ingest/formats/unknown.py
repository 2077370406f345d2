"""Records in a format that no reader knows, which must not be read as a text for each line."""

import re
from collections import Counter
from itertools import pairwise

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.decoding import read_head
from fewlabel.ingest.source import InputFile, quoted

# The ways in which a line starts with a field's name: `TI  - `, `TI- `, `Title: `, `title = `,
# `%T `, `.T`, `<title>` and `TI `.
_NAMED = re.compile(
    r"""[\s>*-]*(?:["']?([A-Za-z][\w /().]{0,30}?)["']?\s*(?::|=|\s-)(?:\s|$|(?<=[:=])(?=[^/\d]))"""
    r"|([%.#][A-Z0-9*@!])(?:\s|$)|<([A-Za-z][\w:-]*)[\s>]|([A-Z][A-Z0-9]{1,3})(?:-?\s|$))"
)
_MARKUP = re.compile(
    r"(?i)\s*(?:<(?:!doctype|html|\?xml|table|head|body|rdf:)|\[\s*[\[{]|\{\s*['\"\n])"
)
_OF_REFERENCES = {*headings.TITLE, *headings.ABSTRACT, "doi", "pmid"}
_ON_OWN_LINES = {*_OF_REFERENCES, *headings.AUTHORS}
# PubMed's summaries.
_NUMBERED, _PMID = re.compile(r"\s*1[:.] "), re.compile(r"\bPMID:\s\d+")
_OF_TEXTS = {"text", "label", "labels", "id"}
# The share of the lines that start with a recurring name in a file of records.
_MIN_SHARE = 0.6


def refuse_structured(source: InputFile) -> None:
    """Raise if the start of the file has the look of tagged or structured records."""
    head = read_head(source)
    lines = [line[:200] for line in head.split("\n") if line.strip()]
    matches = filter(None, map(_NAMED.match, lines))
    names = Counter(match[match.lastindex or 0].strip() for match in matches)
    meanings = {name: headings.meaning(name) for name in names}
    recurring = [name for name, count in names.items() if count > 1]
    share = sum(names[name] for name in recurring) / max(len(lines), 1)
    # Among many lines of prose, a few may start with "Title:".
    usual = [name for name in names if names[name] >= len(lines) / 60]
    references = sum(meanings[name] in _OF_REFERENCES or name in (".T", ".W") for name in usual)
    texts = sum(meanings[name] in _OF_TEXTS for name in usual)
    if _MARKUP.match(head):
        look = f"it starts with {head.strip()[:20]!r}"
    elif (
        references >= 2
        or texts >= 2
        or (references and len(usual) >= 3)
        or (len(recurring) >= 3 and share >= _MIN_SHARE and _in_turn(lines, recurring))
    ):
        look = f"its lines start with {quoted(recurring or usual, 5)}"
    elif alone := _names_on_own_lines(lines):
        look = f"it has lines such as {quoted(alone, 3)}"
    elif _NUMBERED.match(head) and 0 < len(_PMID.findall(head)) < len(lines):
        look = "numbered citations of several lines"
    else:
        return
    raise source.error(
        f"this looks like tagged or structured records ({look}), in a format that fewlabel does "
        "not read. Export them as RIS or CSV. If each line is a text, put `text` on a first line "
        "above them, and name the file .csv."
    )


def _names_on_own_lines(lines: list[str]) -> list[str]:
    """Ovid and Embase write "Title" or "ABSTRACT" on the line above its value."""
    counts = Counter(line.strip() for line in lines if len(line) < 40)
    found = [name for name in counts if headings.meaning(name) in _ON_OWN_LINES]
    return found if len([name for name in found if counts[name] >= len(lines) / 100]) >= 2 else []


def _in_turn(lines: list[str], names: list[str]) -> bool:
    """Whether the names recur in a fixed order, as fields do and speakers in a dialogue do not."""
    order = [match[match.lastindex or 0].strip() for match in map(_NAMED.match, lines) if match]
    order = [name for name in order if name in names]
    pairs = Counter(pair for pair in pairwise(order) if pair[0] != pair[1])
    usual = {first: count for (first, _), count in sorted(pairs.items(), key=lambda item: item[1])}
    return sum(usual.values()) >= 0.8 * pairs.total() >= 0.8 * len(names)
