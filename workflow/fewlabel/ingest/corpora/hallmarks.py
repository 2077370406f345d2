"""The Hallmarks of Cancer corpus: abstracts with labels on their sentences."""

import re
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.corpora.archive import members
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row, Split

_SPLITS: tuple[Split, ...] = ("train", "dev", "test")


class Hallmarks(Reader, tag="reader/hallmarks"):
    """Takes the archive and, for BLURB's split, its lists of train, dev and test abstracts."""

    keep_unmarked: bool = False
    """Keep the abstracts that have no hallmark, as BLURB does and the paper does not."""
    marked_sentences_only: bool = False
    """Leave out the sentences that have no hallmark, which makes the task far easier."""
    sentences_apart: bool = False
    """Take each sentence for a document, so that an abstract is spread over the folds."""

    def gives_sentences(self, columns: Columns) -> bool:
        return True

    def gives_split(self, columns: Columns, files: int) -> bool:
        return files > 1

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        archive, *lists = paths
        files = {
            (name[1], name[2]): content.decode("utf-8", "replace")
            for name, content in members(archive, r"(text|labels)/(\d+)\.txt")
        }
        split_of = {
            pmid: split
            for split, path in zip(_SPLITS, lists, strict=False)
            for pmid in re.findall(r"\d+", path.read_text())
        }
        rows, unmarked = list[Row](), 0
        for pmid in sorted({pmid for _, pmid in files}, key=int):
            sentences = files.get(("text", pmid), "").strip().split("\n")
            labels = [_hallmarks(entry) for entry in files.get(("labels", pmid), "").split("<")[1:]]
            if len(labels) != len(sentences):
                raise InputError(
                    f"{archive}: abstract {pmid} has {len(sentences)} sentences but labels for "
                    f"{len(labels)}. Get the archive again."
                )
            if not (any(labels) or self.keep_unmarked):
                unmarked += 1
                continue
            rows += [
                Row(
                    f"{pmid}:{index + 1}",
                    text,
                    labels[index],
                    document=f"{pmid}:{index + 1}" if self.sentences_apart else pmid,
                    split=split_of.get(pmid),
                )
                for index, text in enumerate(sentences)
            ]
        notes = [f"{unmarked} abstracts have no hallmark and are left out."] if unmarked else []
        if self.marked_sentences_only:
            count, rows = len(rows), [row for row in rows if row.labels]
            notes.append(f"{count - len(rows)} sentences have no hallmark and are left out.")
        return ParsedRows(rows, columns, notes)


def _hallmarks(entry: str) -> tuple[str, ...]:
    """The top level of each of a sentence's labels."""
    tops = {label.split("--")[0].strip() for label in entry.split(" AND")}
    return tuple(sorted(tops - {"", "NULL"}))
