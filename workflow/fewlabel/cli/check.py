"""`fewlabel check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from fewlabel.cli.overlay import check_overlay, from_config, with_config
from fewlabel.core.fitting import FitContext
from fewlabel.ingest.dataset import pool
from fewlabel.ingest.dataset.assembly import DatasetFiles, NoLabelsError, read_dataset
from fewlabel.ingest.dataset.documents import gather_rows
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.ingest.userfile import stream_texts
from fewlabel.pipeline.memory import locate_reference
from fewlabel.pipeline.plan import Plan
from fewlabel.text.annotate.lexicon import Lexicon

_SHOWN_LABELS = 30


def main(options: Namespace) -> int:
    """Print how the files are read, as the workflow will read them."""
    plan = Plan(with_config({} if from_config(options) else check_overlay(options), options))
    plan.check_files()
    for dataset in plan.datasets.values():
        settings = dataset.settings
        labelled, unlabelled, to_predict = (
            [locate_reference(file, plan.config.sources) for file in files]
            for files in (settings.labelled_files(), settings.unlabelled, settings.predict)
        )
        try:
            read = read_dataset(
                dataset.reader,
                settings,
                DatasetFiles(labelled, unlabelled),
                dataset.protocol.folds,
                0,
            )
            rows = [*chain.from_iterable(read.labelled), *read.blank]
            parsed = ParsedRows(rows, read.columns, read.notes, list(read.exporters))
        except NoLabelsError as error:
            parsed = error.parsed
            parsed.notes.append("No row has a label. `fewlabel label` starts from there.")
        _describe(parsed)
        for path in unlabelled:
            _count(
                path,
                "unlabelled",
                chain.from_iterable(pool.stream_documents(path, parsed.columns, parsed.notes)),
            )
        for path in to_predict:
            source = InputFile(path, Columns(), parsed.notes, trained_on=parsed.columns)
            _count(path, "to predict", stream_texts(source))
        for file in options.lexicon:
            lexicon = Lexicon(path=str(file))
            concepts = lexicon.fit(FitContext(None, {str(file): file})).names()
            print(f"{file.name}: {len(concepts) - 1} concepts")
        for note in parsed.notes:
            print(f"warning: {note}")
    return 0


def _describe(parsed: ParsedRows) -> None:
    rows, columns = [row for row in parsed.rows if row.labels is not None], parsed.columns
    print(
        f"{len(parsed.rows)} rows: {len(rows)} labelled, {len(parsed.rows) - len(rows)} unlabelled"
    )
    if columns.document:
        print(f"The labelled rows are the sentences of {len(gather_rows(rows))} documents.")
    if parsed.exporters:
        print(f"{'exporter:':<10}{', '.join(dict.fromkeys(parsed.exporters))}")
    for role in (
        "text",
        "label",
        "id",
        "document",
        "group",
        "split",
        "time",
        "site",
        "subgroup",
        "positive",
    ):
        if names := getattr(columns, role):
            print(f"{role + ':':<10}{quoted([names] if isinstance(names, str) else names)}")
    counts = Counter(label for row in rows for label in row.labels or ())
    if rows:
        several = any(len(row.labels or ()) != 1 for row in rows)
        print(f"\n{len(counts)} classes, {'any number' if several else 'one'} to a row:")
    for label, count in counts.most_common(_SHOWN_LABELS):
        print(f"{count:>8}  {quoted([label])}")
    if len(counts) > _SHOWN_LABELS:
        print(f"{'':>8}  and {len(counts) - _SHOWN_LABELS} more")
    print(f"\nFirst row: {quoted([row.text for row in parsed.rows[:1]])}")


def _count(path: Path, purpose: str, rows: Iterator[Row]) -> None:
    first = [row.text for row in islice(rows, 1)]
    print(
        f"{path.name}: {len(first) + sum(1 for _ in rows)} rows {purpose}. First: {quoted(first)}"
    )
