"""BibTeX and BibLaTeX.

bibtexparser is not used: where a comma is missing, or a comment stands between fields, it joins two
fields into one without a word, and so loses the second.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from fewlabel.ingest.exporters.known import BIBTEX
from fewlabel.ingest.formats.decoding import read_head, read_lines
from fewlabel.ingest.formats.size_limits import RecordSize
from fewlabel.ingest.formats.table import Table
from fewlabel.ingest.formats.tagged import Fields, Reference, reference_table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".bib", ".bibtex")
OPTIONS = ("encoding",)

_ENTRY = re.compile(r"@([A-Za-z][A-Za-z _-]{0,30}?|(?=\{)) ?([{(])")
_START = re.compile(
    r"(?m)^[ \t]*@[A-Za-z_-]{3,30} ?[{(][^\n={}]{0,200},\s{0,200}[\w-]{1,40} {0,40}="
)
# An entry starts a line, or follows the last one's closing brace directly, as in IEEE Xplore's.
_NEXT_ENTRY = re.compile(rf"(?:^[ \t]*|(?<=\}})[ \t,]{{0,3}})(?={_ENTRY.pattern})")
# A key that is made of names may hold commas and LaTeX.
_KEY = re.compile(r"([^=%\n]{0,200}(?=,)|[^,={}]*)(?:,|(?=[})]))")
_LOST_FIELD = re.compile(r"(?im)^[ \t]*(?:title|abstract)[ \t]*=")
_BETWEEN = re.compile(r"(?:[\s,]++|%[^\n]*+)*+")
_NAME = re.compile(r"([^\s=,{}\"#%][^=,{}\"#\n]{0,80})=\s*")
_WORD, _JOIN = re.compile(r"[^\s,#{}\")]*"), re.compile(r"\s*#\s*")
_DELIMITER = re.compile(r'\\.|[{}"]', re.DOTALL)
# An accent with its letter, a named symbol, an escaped character, or a brace that only groups.
_LATEX = re.compile(
    r"""\\[`'^"~=.] ?(?:\{\\?\w\}|\\?[A-Za-z])|\\[bcdHkruv](?:\{\\?\w\}| \w)"""
    r"|\\[A-Za-z]+(?:\{\})?|\\.|[{}]"
)
# Between "$120 " and "$300" is no formula.
_MATH = re.compile(r"(?<!\\)\$(?!\d[^$]{0,80}\s\$)([^$]{0,40}?[\\^_<>][^$]{0,40})(?<!\\)\$")
# Mendeley writes a line break as `\n`, mostly with the backslash spelled out.
_LINE_BREAK = re.compile(r"(?:\$\\backslash\$|\{\\textbackslash\})[nr]|\\[nr](?=[A-Z\\])")
# What pylatexenc lacks, or takes for something else.
_SYMBOLS = {"textless": "<", "textgreater": ">", "textbar": "|", "textasciicircum": "^"}
_SYMBOLS |= {"url": "", "href": ""}
_NOT_REFERENCES = ("comment", "preamble", "string")
# What @string values may add to one field.
_MAX_STRING = 100_000
_VERBATIM = ("doi", "url", "file", "eprint")


def recognises(source: InputFile) -> bool:
    """Tell whether an entry starts near the top."""
    return bool(_START.search(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each entry."""
    return reference_table(source, BIBTEX, _references(source))


def _references(source: InputFile) -> Iterator[Reference]:
    strings: dict[str, str] = {}
    found = False
    for line, text in _entries(source):
        opening = _ENTRY.match(text)
        assert opening is not None
        kind, place = opening[1].strip().lower(), f"record at line {line}"
        if kind in _NOT_REFERENCES[:2]:
            continue
        key = None if kind == "string" else _KEY.match(text, opening.end())
        try:
            values = list(_values(text, (key or opening).end(), strings))
        except ValueError as error:
            raise source.error(
                f"{error}. Check that each field is `name = {{value}}`, with its braces in pairs.",
                place,
            ) from error
        if kind == "string":
            strings.update(values)
            continue
        fields: Fields = {"entry_type": [kind], "key": [key[1].strip() if key else ""]}
        for name, value in values:
            if name not in ("key", "entry_type"):
                plain = value.replace("\\_", "_") if name in _VERBATIM else _plain(value)
                fields.setdefault(name, []).append(plain)
        found = True
        yield place, fields
    if not found and read_head(source).strip():
        raise source.error(
            "there is no entry such as '@article{', so this is not BibTeX. Export it again."
        )


def _entries(source: InputFile) -> Iterator[tuple[int, str]]:
    """The text from each `@` that starts an entry to the next, with its line's number."""
    lines: list[str] = []
    start, depth, size = 0, 0, RecordSize(source)
    for number, line in enumerate(read_lines(source), 1):
        size.add(len(line), start or number)
        cuts, depth = ([], depth) if line.lstrip().startswith("%") else _entry_starts(line, depth)
        lines += [line[: cuts[0]] if cuts else line] * bool(start)
        for cut, end in zip(cuts, [*cuts[1:], None], strict=False):
            if start:
                yield start, "".join(lines)
            start, lines, size = number, [line[cut:end]], RecordSize(source)
    if start:
        yield start, "".join(lines)


def _entry_starts(line: str, depth: int) -> tuple[list[int], int]:
    """Where entries start in a line, and how many braces are open after it, given those before.

    Inside a value, `{Au}@{Pt}` starts none.
    """
    starts, counted = [], 0
    for match in _NEXT_ENTRY.finditer(line) if "@" in line else ():
        depth, counted = depth + _opened(line[counted : match.end()]), match.end()
        if depth <= 0 or not match.start():
            starts.append(match.end())
            depth = 0
    return starts, depth + _opened(line[counted:])


def _opened(text: str) -> int:
    return text.count("{") - text.count("\\{") - text.count("}") + text.count("\\}")


def _values(text: str, at: int, strings: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each field's name in lower case, and its value, from a place up to the entry's end."""
    while text[(at := _skip(_BETWEEN, text, at)) : at + 1] not in ("}", ")"):
        if not (name := _NAME.match(text, at)):
            rest = " ".join(text[at : at + 40].split())
            raise ValueError(f"{rest!r} is no field" if rest else "the entry does not end")
        at, parts = name.end(), []
        while True:
            if text[at : at + 1] in ("{", '"'):
                end = _closing(text, at)
                parts.append(text[at + 1 : end - 1])
            else:
                end = _skip(_WORD, text, at)
                parts.append(strings.get(text[at:end].lower(), text[at:end]))
            if (at := _skip(_JOIN, text, end)) == end:
                break
        if sum(map(len, parts)) > len(text) + _MAX_STRING:
            raise ValueError("a value that is made of @string values is too long")
        yield name[1].strip().lower(), " ".join("".join(parts).split())
    if _LOST_FIELD.search(text, at):
        raise ValueError("a title or an abstract stands after the entry's closing brace")


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def _closing(text: str, start: int) -> int:
    """The place after the brace or quotation mark that closes the one at `start`."""
    quoted, depth = text[start] == '"', 0
    for match in _DELIMITER.finditer(text, start + 1):
        depth += (match[0] == "{") - (match[0] == "}")
        if (match[0] == '"' and not depth) if quoted else depth < 0:
            return match.end()
    raise ValueError(f"the value that starts with {text[start : start + 30]!r} does not end")


def _plain(value: str) -> str:
    """Text without LaTeX. Databases leave `%`, `&` and `$` unescaped, so those stay as they are."""
    value = " ".join(_LINE_BREAK.sub(" ", value).split()) if "\\" in value else value
    # The braces keep a formula's last command apart from the letters after it.
    value = _MATH.sub(r"{\1}", value) if "$" in value else value
    return _LATEX.sub(lambda match: _symbol(match[0]), value)


@lru_cache(4096)
def _symbol(latex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    if latex in ("{", "}"):
        return ""
    if len(latex) == 2 and not latex[1].isalpha():
        return {"\\": " ", "-": "", ",": " "}.get(latex[1], latex[1])
    if (name := latex.strip("\\{}")) in _SYMBOLS:
        return _SYMBOLS[name]
    try:
        return str(LatexNodes2Text().latex_to_text(latex))
    except Exception:  # a command without its arguments, which follow as plain text
        return ""
