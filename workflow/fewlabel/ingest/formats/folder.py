"""A folder with a text in each file, and perhaps a folder for each class."""

from collections.abc import Iterator
from pathlib import Path

from fewlabel.ingest.columns.headings import SPLITS
from fewlabel.ingest.formats.decoding import read_lines
from fewlabel.ingest.formats.size_limits import RecordSize
from fewlabel.ingest.formats.table import Cell, Record, Table
from fewlabel.ingest.source import InputFile

SUFFIXES = ()
OPTIONS = ("encoding",)

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md")


def recognises(source: InputFile) -> bool:
    """Tell whether this is a folder."""
    return source.is_folder()


def read(source: InputFile) -> Table:
    """Read the files in order of name, as `class/file` or as `train/class/file`."""
    return Table(["id", "text"], _records(source))


def _records(source: InputFile) -> Iterator[Record]:
    folders = [entry for entry in _entries(source, source.path) if entry.is_dir()]
    has_splits = bool(folders) and all(folder.name.casefold() in SPLITS for folder in folders)
    levels = ["split", "label"] if has_splits else ["label"]
    for path in _files(source, source.path):
        # A name that is not valid Unicode could not be written to the results.
        name = path.relative_to(source.path).as_posix().encode(errors="backslashreplace").decode()
        file = InputFile(path, source.columns, strict=source.strict)
        if file.suffix not in _TEXT_SUFFIXES and not file.suffix[1:].isdigit():
            source.note("files that are not .txt were passed over", name)
            continue
        size, lines = RecordSize(file), []
        for line in read_lines(file):
            size.add(len(line), 1)
            lines.append(line)
        cells: dict[str, Cell] = {"id": name, "text": "".join(lines)}
        cells.update(zip(levels, name.split("/")[:-1], strict=False))
        if file.notes:
            source.note("files that are not UTF-8 were read as Windows-1252", name)
        yield Record(f"file {name}", cells)


def _files(source: InputFile, folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if folder.resolve() in above:
        raise source.error(f"{folder} links to a folder that holds it. Remove the link.")
    for entry in _entries(source, folder):
        if entry.is_dir():
            yield from _files(source, entry, (*above, folder.resolve()))
        else:
            yield entry


def _entries(source: InputFile, folder: Path) -> list[Path]:
    try:
        return sorted(e for e in folder.iterdir() if not e.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise source.error(f"{folder} cannot be listed ({error.strerror}). Check it.") from error
