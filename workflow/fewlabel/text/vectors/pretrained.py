"""Word vectors from a GloVe or word2vec file."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Self

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext
from fewlabel.core.storage.compressed import open_bytes
from fewlabel.core.words import normal_form
from fewlabel.text.vectors.words import WordVectors

Entries = Iterator[tuple[bytes, np.ndarray]]


class PretrainedVectors(WordVectors, tag="vectors/file"):
    """A file in GloVe's text format, or word2vec's text or binary (`.bin`) format."""

    path: str
    """The file, which may be gzipped or in a zip archive."""
    member: str | None = None
    """The file to read, when `path` is a zip archive of several."""
    max_words: Count = 400_000
    """Read this many words at most. These files list the commonest first."""

    def files(self) -> list[str]:
        return [self.path]

    def fit(self, context: FitContext) -> Self:
        path = context.paths[self.path]
        vectors: dict[str, np.ndarray] = {}
        with self._open(path) as file:
            binary = ".bin" in Path(self.member or path).suffixes
            for word, vector in _binary(path, file) if binary else _text(path, file):
                # Of the spellings with one normal form, the commonest is kept.
                vectors.setdefault(normal_form(word.decode("utf-8", "replace")), vector)
                if len(vectors) == self.max_words:
                    break
        if not vectors:
            raise InputError(f"{path}: holds no vectors. Give a GloVe or word2vec file.")
        self.keep(list(vectors), np.stack(list(vectors.values())))
        return self

    @contextmanager
    def _open(self, path: Path) -> Iterator[IO[bytes]]:
        if not zipfile.is_zipfile(path):
            with open_bytes(path) as file:
                yield file
            return
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if self.member not in names and (self.member or len(names) != 1):
                raise InputError(
                    f"{path}: set the vectors' `member:` to one of {', '.join(names)}."
                )
            with archive.open(self.member or names[0]) as file:
                yield file


def _text(path: Path, file: IO[bytes]) -> Entries:
    first = file.readline()
    cells = first.split()
    has_header = len(cells) == 2 and all(map(bytes.isdigit, cells))
    dimensions = int(cells[1]) if has_header else len(cells) - 1
    lines = enumerate(file, 2) if has_header else enumerate(chain([first], file), 1)
    for number, line in lines:
        if not line.strip():
            continue
        word, *values = line.rsplit(None, max(dimensions, 1))
        try:
            vector = np.array(list(map(float, values)), np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if not dimensions or len(vector) != dimensions or not np.isfinite(vector).all():
            raise InputError(
                f"{path}, line {number}: expected a word and {dimensions or 'some'} numbers. Give "
                "a GloVe or word2vec file; the name of a binary one must end in .bin."
            )
        yield word, vector


def _binary(path: Path, file: IO[bytes]) -> Entries:
    try:
        words, dimensions = map(int, file.readline().split())
        for _ in range(words):
            word = b"".join(iter(lambda: file.read(1).strip(b" "), b"")).strip()
            vector = np.frombuffer(file.read(4 * dimensions), "<f4", dimensions)
            if word:
                yield word, vector
    except ValueError as error:
        raise InputError(f"{path}: not a whole binary word2vec file. Get it again.") from error
