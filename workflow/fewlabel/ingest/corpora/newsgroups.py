"""20 Newsgroups, in the split by date."""

from pathlib import Path

from fewlabel.ingest.corpora.archive import members
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row


class Newsgroups(Reader, tag="reader/newsgroups"):
    """Takes the `20news-bydate` archive."""

    stripped: bool = False
    """Remove headers, footers and quotations, by scikit-learn's rules."""

    def gives_split(self, columns: Columns, files: int) -> bool:
        return True

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        # The published figures for stripped text rest on exactly these functions.
        from sklearn.datasets import _twenty_newsgroups as rules

        rows = []
        for name, content in members(paths[0], r"20news-bydate-(train|test)/([^/]+)/(\d+)"):
            text = content.decode("latin-1")
            if self.stripped:
                text = rules.strip_newsgroup_footer(rules.strip_newsgroup_header(text))
                text = rules.strip_newsgroup_quoting(text)
            split = "train" if name[1] == "train" else "test"
            rows.append(Row("/".join(name.groups()), text, (name[2],), split=split))  # type: ignore[arg-type]
        return ParsedRows(sorted(rows, key=lambda row: row.id), columns)
