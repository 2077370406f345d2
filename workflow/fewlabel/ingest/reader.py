"""What a dataset's `reader:` is, and the default one."""

from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.estimator import Estimator
from fewlabel.ingest.rows import Columns, ParsedRows


class Reader(Estimator):
    """Turns a dataset's files into rows. Its parameters are the dataset's `options:`.

    The shape of the DAG depends on the two questions below, so they are answered from the config.
    """

    def gives_sentences(self, columns: Columns) -> bool:
        """Whether rows are sentences."""
        return False

    def gives_split(self, columns: Columns, files: int) -> bool:
        """Whether rows say which of train, dev and test they are in."""
        return False

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        """All rows, in order."""
        raise NotImplementedError


class FileReader(Reader, tag="reader/file"):
    """A user's own files, in any of the input formats."""

    # The labels of the last files, each of which holds one class, and that of all other records.
    classes: tuple[str, ...] = ()
    rest: str | None = None

    def gives_sentences(self, columns: Columns) -> bool:
        return columns.document is not None

    def gives_split(self, columns: Columns, files: int) -> bool:
        return columns.split is not None

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        from fewlabel.ingest.dataset.combine import read_by_class, read_several

        if not self.classes:
            return read_several(paths, columns, need_labels=False)
        first = len(paths) - len(self.classes)
        files = list(zip(self.classes, paths[first:], strict=True))
        return read_by_class(paths[:first], files, self.rest, columns)


class ProjectReader(Reader, tag="reader/project"):
    """The project in the working directory. It takes no `path`, since a run reads its snapshot."""

    question: str | None = None
    """The question to train on. By default, the first."""

    def gives_sentences(self, columns: Columns) -> bool:
        return columns.document is not None

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        raise InputError("`reader: project` reads no file. Name a file, or use `fewlabel run`.")
