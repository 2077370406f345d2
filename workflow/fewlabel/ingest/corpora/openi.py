"""The Open-i chest X-ray reports, as normal or abnormal."""

from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.corpora.archive import members
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row


class OpenI(Reader, tag="reader/openi"):
    """Takes the `NLMCXR_reports` archive. The dataset's `sections:` chooses a report's parts."""

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        from defusedxml import ElementTree

        rows, unusable = [], 0
        for name, content in members(paths[0], r"(\d+)\.xml"):
            try:
                report = ElementTree.fromstring(content)
            except (ElementTree.ParseError, ValueError) as error:
                raise InputError(f"{paths[0]}, {name[0]}: {error}. Get it again.") from error
            sections = {
                part.get("Label"): part.text for part in report.iter("AbstractText") if part.text
            }
            # The MeSH terms are the source of the label, so they must not become keywords.
            major = {term.text for term in report.iterfind("MeSH/major")}
            if "No Indexing" in major or not major or not {"FINDINGS", "IMPRESSION"} & {*sections}:
                unusable += 1
                continue
            text = "\n\n".join(f"{heading}: {body}" for heading, body in sections.items())
            rows.append(Row(name[1], text, ("normal" if "normal" in major else "abnormal",)))
        note = f"{unusable} reports are unindexed or have no findings, and are left out."
        return ParsedRows(
            sorted(rows, key=lambda row: int(row.id)), columns, [note] * bool(unusable)
        )
