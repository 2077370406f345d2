"""RIS, as reference managers and literature databases export it.

rispy is not used: it drops a last record that lacks `ER`, merges others that do, and keeps only
the first `AB` of an abstract in several parts, all silently.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fewlabel.ingest.exporters.known import RIS
from fewlabel.ingest.formats.decoding import read_head, read_lines
from fewlabel.ingest.formats.size_limits import RecordSize
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.formats.tagged import Entry, Reference, gather, reference_table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".ris",)
OPTIONS = ("encoding",)

_START = re.compile(r"^[ \t]*(TY {1,2}[-–] |ER  [-–])", re.MULTILINE | re.IGNORECASE)
# With one space before the dash, only the bounds of a record: "CI - 1.2" may be an abstract's line.
_FIELD = re.compile(r"\s*(?:([A-Za-z][A-Za-z0-9])\s\s|(TY|ER)\s)[-–](?:\s|$)")
# Once a record has started with one space, all its tags may have.
_LOOSE_FIELD = re.compile(r"\s*([A-Z][A-Z0-9])()\s\s?[-–](?:\s|$)")
_PUBMED = re.compile("pubmed|medline|nlm", re.IGNORECASE)
_ROLES = {tag: role for role in ("title", "abstract") for tag in getattr(RIS, role).split()}


@dataclass
class _Stretch:
    """The fields from one TY or ER to the next."""

    line: int
    # Whether it follows an ER with no empty line between them.
    attached: bool = False
    entries: list[Entry] = field(default_factory=list)
    ended: bool = False
    # Whether it has no ER, and an empty line or the end of the file follows it.
    set_apart: bool = False

    @property
    def typed(self) -> bool:
        return self.entries[0][0] == "TY"

    @property
    def roles(self) -> dict[str, str]:
        """The first line of its title, and of its abstract."""
        return {_ROLES[tag]: lines[0] for tag, lines in reversed(self.entries) if tag in _ROLES}


def recognises(source: InputFile) -> bool:
    """Tell whether a record starts, or ends, near the top."""
    return bool(_START.search(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each reference."""
    table = reference_table(source, RIS, _references(source))
    table.records = map(_with_pmid, table.records)
    return table


def _with_pmid(record: Record) -> Record:
    """Add the accession number as `pmid` if the record is from PubMed."""
    fields = record.fields
    if "AN" in fields and _PUBMED.search(f"{fields.get('DB')} {fields.get('DP')}"):
        fields["pmid"] = fields["AN"] if isinstance(fields["AN"], str) else fields["AN"][0]
    return record


def _references(source: InputFile) -> Iterator[Reference]:
    """Join the stretches that are one record: it has a second TY, or fields outside TY and ER."""
    held: _Stretch | None = None
    held_roles, size = dict[str, str](), RecordSize(source)
    for stretch in _stretches(source):
        roles = stretch.roles
        trailing = held is not None and _is_remainder(stretch, held, held_roles)
        clash = any(held_roles.get(role, text) != text for role, text in roles.items())
        if held and (trailing or not (held.ended or clash or _repeats(held, stretch))):
            size.add(sum(len(line) for _, lines in stretch.entries for line in lines), held.line)
            held.entries += stretch.entries
            held.ended, held_roles = held.ended or stretch.ended, held_roles | roles
            continue
        if held:
            yield f"record at line {held.line}", gather(held.entries)
        held, held_roles, size = stretch, roles, RecordSize(source)
    if held is None and read_head(source).strip():
        raise source.error("no line starts with 'TY  - ', so this is not RIS. Export it again.")
    if held and not (held.ended or held.typed or held_roles):
        source.note("lines outside the records were passed over", f"line {held.line}")
    elif held:
        if not held.ended:
            source.note("the last record has no ER line, so the file may be cut short")
        yield f"record at line {held.line}", gather(held.entries)


def _is_remainder(stretch: _Stretch, held: _Stretch, held_roles: dict[str, str]) -> bool:
    """Whether fields that follow an ER belong to the record before it."""
    if stretch.typed:
        return False
    if not (roles := stretch.roles):
        return stretch.attached or (stretch.ended and held.typed)
    if "title" in roles and "title" in held_roles:
        return False
    completes = roles.keys().isdisjoint(held_roles) and (stretch.attached or stretch.ended)
    return held.typed and held.ended and (stretch.set_apart or completes)


def _repeats(held: _Stretch, stretch: _Stretch) -> bool:
    """Whether a tag for the title or abstract comes again, as in a second copy of a record."""
    tags = {tag for tag, _ in stretch.entries if tag in _ROLES}
    return bool(tags) and any(tag in tags for tag, _ in held.entries)


def _stretches(source: InputFile) -> Iterator[_Stretch]:
    stretch, pattern, last_end, size = _Stretch(0), _FIELD, -1, RecordSize(source)
    last_blank = -1
    for number, line in enumerate(read_lines(source), 1):
        size.add(len(line), stretch.line or number)
        if match := pattern.match(line):
            tag = (match[1] or match[2]).upper()
            if tag in ("TY", "ER"):
                if stretch.entries:
                    stretch.ended = tag == "ER"
                    stretch.set_apart = tag == "TY" and last_blank == number - 1
                    yield stretch
                stretch, size = _Stretch(0), RecordSize(source)
                pattern = _LOOSE_FIELD if line.lstrip().startswith(("TY -", "ER -")) else _FIELD
            if tag == "ER":
                last_end = number
                continue
            if not stretch.entries:
                stretch.line, stretch.attached = number, number == last_end + 1
            stretch.entries.append((tag, [line[match.end() :].strip()]))
        elif not (text := line.strip()):
            last_blank = number
        elif not stretch.entries or (stretch.attached and _numbers_next_record(stretch, text)):
            source.note("lines outside the records were passed over", f"line {number}")
        elif stretch.entries[-1][0] == "KW":  # EndNote tags only the first keyword.
            stretch.entries.append(("KW", [text]))
        else:
            stretch.entries[-1][1].append(text)
    if stretch.entries:
        stretch.set_apart = True
        yield stretch


def _numbers_next_record(stretch: _Stretch, line: str) -> bool:
    """Ovid puts a line such as "2." before each record. An abstract's line may start so too."""
    is_prose = stretch.entries[-1][0] in _ROLES and " " in line
    return not stretch.typed and line[0].isdigit() and not is_prose
