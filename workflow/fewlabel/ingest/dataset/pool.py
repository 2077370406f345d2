"""Unlabelled text: streamed from its files, and sampled down to a cap."""

import heapq
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fewlabel.core.storage.compressed import open_bytes, read_lines
from fewlabel.ingest.corpora import pubtator, wikipedia
from fewlabel.ingest.dataset.documents import consecutive
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import stream_texts


def stream_documents(path: Path, columns: Columns, notes: list[str]) -> Iterator[list[Row]]:
    """The rows of each document in a file of unlabelled text."""
    return consecutive(_rows(path, columns, notes))


def _rows(path: Path, columns: Columns, notes: list[str]) -> Iterator[Row]:
    head = b""
    if path.is_file():
        with open_bytes(path) as file:
            head = file.read(512)
    if path.is_dir() and (extracted := sorted(path.rglob("wiki_[0-9]*"))):
        for part in extracted:
            yield from wikipedia.read_extracted(read_lines(part))
    elif head[257:262] == b"ustar":
        yield from wikipedia.read_extracted_archive(path)
    elif head.startswith(b"<doc id="):
        yield from wikipedia.read_extracted(read_lines(path))
    elif b"<mediawiki" in head:
        with open_bytes(path) as file:
            yield from wikipedia.read_dump(path, file)
    elif pubtator.TEXT_LINE.match(head.decode("latin-1")):
        yield from pubtator.read_abstracts(read_lines(path))
    else:
        yield from stream_texts(InputFile(path, columns, notes, strict=False))


@dataclass
class Sample:
    """The documents that were kept, of how many, and their number of words."""

    documents: list[list[Row]]
    offered: int
    words: int


def sample(documents: Iterable[list[Row]], max_words: int, seed: int) -> Sample:
    """A random sample of at most `max_words` words, in one pass and in the order given."""
    draw = random.Random(seed).random
    kept: list[tuple[float, int, int, list[Row]]] = []
    words = offered = 0
    bar = 0.0
    for offered, rows in enumerate(documents, 1):
        # A document that draws less than one already evicted would have gone before it.
        if (priority := draw()) < bar:
            continue
        size = sum(len(row.text.split()) for row in rows)
        if not 0 < size <= max_words:
            continue
        heapq.heappush(kept, (priority, offered, size, rows))
        words += size
        while words > max_words:
            bar, _, size, _ = heapq.heappop(kept)
            words -= size
    return Sample([entry[3] for entry in sorted(kept, key=lambda entry: entry[1])], offered, words)
