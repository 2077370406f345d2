"""What a dataset's `reader:` is, and the default one."""

from pathlib import Path

from fewlabel.estimator import Estimator
from fewlabel.ingest.rows import Columns, Reading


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

    def read(self, paths: list[Path], columns: Columns) -> Reading:
        """All rows, in order."""
        raise NotImplementedError


class FileReader(Reader):
    """A user's own file, in any of the formats in `formats`."""

    def gives_sentences(self, columns: Columns) -> bool:
        return columns.document is not None

    def gives_split(self, columns: Columns, files: int) -> bool:
        return columns.split is not None

    def read(self, paths: list[Path], columns: Columns) -> Reading:
        from fewlabel.ingest.userfile import read_labelled

        return read_labelled(paths[0], columns)
