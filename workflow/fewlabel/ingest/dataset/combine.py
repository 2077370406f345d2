"""One set of rows from several files: more labelled files, or a file for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns.labels import says_no_for_wanted, settle_labels
from fewlabel.ingest.duplicates.clusters import Duplicates
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile, option
from fewlabel.ingest.userfile import read_labelled, stream_texts


@dataclass
class Combined(ParsedRows):
    """The rows of several files, and each file with those of them that came from it."""

    parts: list[tuple[Path, ParsedRows]] = field(default_factory=list)


def read_several(paths: Sequence[Path], columns: Columns, need_labels: bool = True) -> ParsedRows:
    """The rows of labelled files. The options are for the first, and hints for the others."""
    if len(paths) == 1:
        return read_labelled(InputFile(paths[0], columns), need_labels)
    undecided = {"positive": None}
    first = read_labelled(InputFile(paths[0], columns.model_copy(update=undecided)), need_labels)
    whole = Combined([], first.columns, first.notes, first.exporters)
    _append(whole, first.rows, paths[0])
    for path in paths[1:]:
        more = read_labelled(
            InputFile(path, whole.columns.model_copy(update=undecided), strict=False), need_labels
        )
        if {_is_inverted(whole), _is_inverted(more)} == {True, False}:
            raise InputError(
                f"{path}: of {more.columns.label[0]!r} here and {whole.columns.label[0]!r} in "
                f"{paths[0].name}, only one says yes to exclude. Write include and exclude in both."
            )
        whole.notes += more.notes
        whole.exporters += more.exporters
        _append(whole, more.rows, path)
    return _settled(whole, paths[0], columns.positive)


def _is_inverted(parsed: ParsedRows) -> bool | None:
    classes = {label for row in parsed.rows for label in row.labels or ()}
    known = classes and parsed.columns.label
    return says_no_for_wanted(parsed.columns.label, classes) if known else None


def read_by_class(
    everything: Sequence[Path],
    files: Sequence[tuple[str, Path]],
    rest: str | None,
    columns: Columns,
) -> ParsedRows:
    """Rows that take their labels from the files that they are in.

    A record in `everything` that no class's file has gets the label `rest`, if there is one.
    """
    for name in ("label", "label_map", "no_label", "document", "group", "split"):
        if getattr(columns, name):
            raise InputError(
                f"{files[0][1]}: a file for a class labels whole records, so {option(name)} does "
                "not go with it. Leave it out."
            )
    whole = Combined([], columns)
    for path in everything:
        _append(whole, _texts(whole, path), path)
    known, matched = Duplicates(([row], row) for row in whole.rows), set()
    for label, path in files:
        new = []
        for row in _texts(whole, path):
            same = list(known.of([row]))
            new += [] if same else [row]
            for each in same or [row]:
                each.labels = tuple(dict.fromkeys([*(each.labels or ()), label]))
                matched.add(id(each))
        if everything and new:
            whole.notes.append(
                f"{path.name}: {len(new)} records match none in {everything[0].name} by DOI, PMID, "
                f"title or text, and were added (first: id {new[0].id})."
            )
        _append(whole, new, path)
    for row in whole.rows:
        row.labels = (rest,) if rest and id(row) not in matched else row.labels
    return _settled(whole, files[0][1], columns.positive)


def _texts(whole: ParsedRows, path: Path) -> list[Row]:
    source = InputFile(path, whole.columns, whole.notes, strict=False, held=True)
    rows = list(stream_texts(source))
    whole.exporters += [source.exporter.name] if source.exporter else []
    return rows


def _append(whole: Combined, rows: list[Row], path: Path) -> None:
    if whole.rows and rows and (whole.rows[0].document is None) != (rows[0].document is None):
        raise InputError(
            f"{path}: lacks the column {whole.columns.document!r}, which ties sentences together "
            "in the first file. Add it."
        )
    if {row.id for row in whole.rows} & {row.id for row in rows}:
        whole.notes.append(f"{path.name}: its ids occur earlier too, so its name is put in front.")
        for row in rows:
            row.id = f"{path.name}:{row.id}"
    whole.rows += rows
    whole.parts.append((path, ParsedRows(rows)))


def _settled(whole: Combined, path: Path, positive: str | None) -> ParsedRows:
    source = InputFile(path, whole.columns.model_copy(update={"positive": positive}), whole.notes)
    columns = whole.columns.model_copy(update={"positive": settle_labels(source, whole.rows)})
    parts = [(file, ParsedRows(part.rows, columns)) for file, part in whole.parts]
    return Combined(whole.rows, columns, list(dict.fromkeys(whole.notes)), whole.exporters, parts)
