"""20 Newsgroups, in the split by date."""

from pathlib import Path
from typing import Literal

from fewlabel.ingest.corpora.archive import members
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row


class Newsgroups(Reader, tag="reader/newsgroups"):
    """Takes the `20news-bydate` archive."""

    remove: tuple[Literal["headers", "footers", "quotations"], ...] = ()
    """The parts of a post to remove, by scikit-learn's rules."""
    stripped: bool = False
    """Remove all three."""

    def gives_split(self, columns: Columns, files: int) -> bool:
        return True

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        # The published figures for stripped text rest on exactly these functions.
        from sklearn.datasets import _twenty_newsgroups as rules

        removers = {
            "headers": rules.strip_newsgroup_header,
            "footers": rules.strip_newsgroup_footer,
            "quotations": rules.strip_newsgroup_quoting,
        }
        rows = []
        for name, content in members(paths[0], r"20news-bydate-(train|test)/([^/]+)/(\d+)"):
            text = content.decode("latin-1")
            for part, remove in removers.items():
                if self.stripped or part in self.remove:
                    text = remove(text)
            split = "train" if name[1] == "train" else "test"
            rows.append(Row("/".join(name.groups()), text, (name[2],), split=split))  # type: ignore[arg-type]
        return ParsedRows(sorted(rows, key=lambda row: row.id), columns)
