"""The Large Movie Review Dataset of Maas et al. (2011)."""

from pathlib import Path

from fewlabel.ingest.corpora.archive import members
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row


class Imdb(Reader, tag="reader/imdb"):
    """Takes the `aclImdb` archive. The reviews in `train/unsup`, if it has them, are unlabelled."""

    def gives_split(self, columns: Columns, files: int) -> bool:
        return True

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        rows = [
            Row(
                "/".join(name.groups()),
                content.decode("utf-8", "replace").replace("<br />", "\n"),
                None if name[2] == "unsup" else (name[2],),
                split="train" if name[1] == "train" else "test",
            )
            for name, content in members(paths[0], r"(train|test)/(pos|neg|unsup)/(\d+_\d+)\.txt")
        ]
        return ParsedRows(sorted(rows, key=lambda row: row.id), columns)
