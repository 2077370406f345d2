"""Reading the files that users bring, in any format, into rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from fewlabel.core.limits import MAX_TEXT_CHARACTERS
from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.labels import find_positive, read_labels
from fewlabel.ingest.columns.roles import ColumnFinder
from fewlabel.ingest.duplicates.identity import describe
from fewlabel.ingest.exporters import rayyan
from fewlabel.ingest.formats.markup import without_markup
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.formats.size_limits import check_fits_memory, hold
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.rows import Columns, ParsedRows, Row, Split
from fewlabel.ingest.source import InputFile, option, quoted

# How many records of a stream are looked at to guess its columns.
_SAMPLE_RECORDS = 200


def read_labelled(source: InputFile, need_labels: bool = True) -> ParsedRows:
    """Read a file of texts and labels into a row for each record, in order.

    Options that are not `strict` are followed where they fit the file. Without `need_labels`, a
    file in which no column looks like the label is unlabelled.

    Raises:
        InputError: The file is unreadable, empty or ambiguous, or does not suit the options.
    """
    source.held = True
    table, columns, strict = _open(source), source.columns, source.strict
    records = list(table.records)
    if not records:
        raise source.error("there are no records. Check that this is the right file.")
    given = [headings.meaning(name) for name in columns.label]
    wanted = not strict or given in ([], ["notes"], [headings.meaning(rayyan.COLUMN)])
    if wanted and not columns.ignore_labels and (voted := rayyan.with_decisions(source, records)):
        records, table.names = voted, [*table.names, rayyan.COLUMN]
        source.columns = columns.model_copy(update={"label": [rayyan.COLUMN] if given else []})
    finder = ColumnFinder(source, table, records)
    found = finder.for_labelled(need_labels)
    labels = read_labels(source, found.label, records)
    rows = list(_rows(finder, found, finder.called(headings.KEYWORDS, found.label), records))
    labelled_documents = {
        row.document for row, each in zip(rows, labels, strict=True) if each is not None
    } - {None}
    for row, each in zip(rows, labels, strict=True):
        row.labels = () if each is None and row.document in labelled_documents else each
    positive, exporters = (
        find_positive(source, labels, found.label),
        [source.exporter.name] if source.exporter else [],
    )
    return ParsedRows(
        rows, found.model_copy(update={"positive": positive}), source.notes, exporters
    )


def stream_texts(source: InputFile) -> Iterator[Row]:
    """Yield an unlabelled row for each record, in order, without holding the file in memory.

    Raises:
        InputError: The file is unreadable or ambiguous, or does not suit strict options.
    """
    table = _open(source)
    sample = list(islice(table.records, _SAMPLE_RECORDS))
    if not sample:
        source.note("there are no records")
        return
    finder = ColumnFinder(source, table, sample)
    keywords = finder.called(headings.KEYWORDS, (source.trained_on or source.columns).label)
    yield from _rows(finder, finder.for_texts(), keywords, chain(sample, table.records))


def _open(source: InputFile) -> Table:
    if not source.held:
        return read_table(source)
    check_fits_memory(source)
    table = read_table(source)
    table.records = iter(hold(source, table.records))
    return table


def _rows(
    finder: ColumnFinder, columns: Columns, keywords: Sequence[str], records: Iterable[Record]
) -> Iterator[Row]:
    source, with_markup = finder.source, finder.with_markup(columns.text)
    for number, record in enumerate(records, 1):
        identifiers, traits = describe(record.fields)
        yield Row(
            id=_id(source, record, columns.id, number) if columns.id else str(number),
            text=_text(source, record, columns.text, with_markup),
            document=_document(source, record, columns.document) if columns.document else None,
            group=(record.text(columns.group) or None) if columns.group else None,
            split=_split(source, record, columns.split) if columns.split else None,
            keywords=_keywords(record, keywords) if keywords else (),
            fields=record.fields,
            identifiers=identifiers,
            traits=traits,
            place=record.place,
        )


def _id(source: InputFile, record: Record, column: str, number: int) -> str:
    if value := record.text(column):
        return value
    source.note(f"rows with a blank {column!r} are called row-N, by their number", record.place)
    return f"row-{number}"


def _text(
    source: InputFile, record: Record, columns: Sequence[str], with_markup: Sequence[str]
) -> str:
    parts = []
    for column in columns:
        part = record.text(column)
        if column in with_markup and (plain := without_markup(part)) != part:
            source.note("HTML in titles and abstracts was turned into plain text", record.place)
            part = plain.strip()
        parts.append(part)
    text = "\n\n".join(filter(None, parts))
    if len(text) > MAX_TEXT_CHARACTERS:
        raise source.error(
            f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. "
            f"Split it, or name another column with {option('text')}.",
            record.place,
        )
    return text


def _document(source: InputFile, record: Record, column: str) -> str:
    if value := record.text(column):
        return value
    raise source.error(
        f"{column!r} is blank, so the sentence belongs to no document. Fill it in, or leave out "
        f"{option('document')}.",
        record.place,
    )


def _split(source: InputFile, record: Record, column: str) -> Split | None:
    value = record.text(column)
    if value and value.casefold() not in headings.SPLITS:
        raise source.error(
            f"{column!r} holds {quoted([value])}, not train, dev or test. Correct it, or leave out "
            f"{option('split')}.",
            record.place,
        )
    return headings.SPLITS.get(value.casefold())


def _keywords(record: Record, columns: Sequence[str]) -> tuple[str, ...]:
    terms: list[str] = []
    for column in columns:
        cell = record.cells.get(column, ())
        terms += cell.replace("|", ";").split(";") if isinstance(cell, str) else cell
    return tuple(dict.fromkeys(filter(None, map(str.strip, terms))))
