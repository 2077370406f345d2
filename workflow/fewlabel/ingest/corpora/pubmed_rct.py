"""The PubMed RCT format: `###id`, then a line of role, tab and text for each sentence."""

from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row, Split

_SPLITS: dict[int, list[Split | None]] = {
    1: [None],
    2: ["train", "test"],
    3: ["train", "dev", "test"],
}


class PubmedRct(Reader, tag="reader/pubmed-rct"):
    """Takes one file, or those of train and test, or those of train, dev and test."""

    def gives_sentences(self, columns: Columns) -> bool:
        return True

    def gives_split(self, columns: Columns, files: int) -> bool:
        return files > 1

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        if len(paths) not in _SPLITS:
            raise InputError(f"{paths[3]}: one file too many. Give train, dev and test at most.")
        rows: list[Row] = []
        seen: set[str] = set()
        for path, split in zip(paths, _SPLITS[len(paths)], strict=True):
            document, place = None, 0
            for number, line in enumerate(path.read_text("utf-8", "replace").split("\n"), 1):
                if line.startswith("###"):
                    document, place = line[3:].strip(), 0
                    while document in seen:  # an abstract that is listed twice stays two
                        document += "+"
                    seen.add(document)
                elif line.strip():
                    role, tab, text = line.rstrip().partition("\t")
                    if document is None or not tab:
                        raise InputError(
                            f"{path}, line {number}: expected `###id`, or a role, a tab and a "
                            "sentence after one. Mend the line, or choose another `reader:`."
                        )
                    place += 1
                    rows.append(Row(f"{document}:{place}", text, (role,), document, split=split))
        return ParsedRows(rows, columns)
