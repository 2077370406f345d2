"""Searches, duplicates, full texts and the flow diagram of a systematic review."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewlabel.core.errors import InputError
from fewlabel.ingest.writers.tables import write_table
from fewlabel.project import duplicates
from fewlabel.project.methods.files import File
from fewlabel.project.methods.labelling import Labelling
from fewlabel.project.review import attachments, stages, studies
from fewlabel.project.review.citations import citation_table, cite
from fewlabel.project.review.diagram import write_diagram
from fewlabel.project.review.flow import Prisma
from fewlabel.project.review.searches import describe_source, find_source, include_previous
from fewlabel.project.review.selections import select

if TYPE_CHECKING:
    import pandas as pd

MAX_RULE = 1000


class Review(Labelling):
    """`question=` means the first screening question by default. `by` names who does a thing."""

    def describe_search(
        self,
        source: str,
        database: str | None = None,
        searched: str | date | None = None,
        origin: str | None = None,
        update: int | None = None,
        by: str | None = None,
    ) -> None:
        """Say where a file's records came from. What is not given stays as it is.

        Args:
            source: The file's name, as `status()["prisma"]["identified"]` has it.
            database: The database, register or method, such as "Embase" or "Citation searching".
            searched: The day of the search, as a date or as "2024-03-31".
            origin: "database", "register", "other" for other methods, or "previous" for a list of
                the reports that the review's previous version included.
            update: 0 for the review's first version, 1 for its first update, and so on. True is
                the latest update, and at least the first.
            by: Who says so.
        """
        with self.changing(f"described the search {source}", by) as state:
            describe_source(state, find_source(state, source), database, searched, origin, update)

    def possible_duplicates(self) -> "pd.DataFrame":
        """The doubtful pairs, which stay apart until `merge_records` or `separate_records` decides.

        The columns are `first` and `second`, which are ids, `why`, and each one's title.
        """
        with self.reading() as state:
            rows = []
            for link in duplicates.possible_pairs(state):
                first, second = cite(state, link.first), cite(state, link.second)
                rows.append((first["id"], second["id"], link.why, first["title"], second["title"]))
        return _frame(rows, "first second why first_title second_title")

    def duplicates(self) -> "pd.DataFrame":
        """Each merged copy: its `id`, what it is a `duplicate_of`, `why`, `by` whom, and `source`.

        `by` is empty where fewlabel merged it.
        """
        with self.reading() as state:
            records, links = state.records, duplicates.merging_links(state)
            sources = [state.sources[source].name for source in records.sources]
            rows = [
                (records.ids[n], records.ids[first], links[n].why, links[n].labeller, sources[n])
                for n, first in enumerate(records.first_copy)
                if n != first
            ]
        return _frame(rows, "id duplicate_of why by source")

    def merge_records(self, first: str, second: str, by: str | None = None) -> None:
        """Take two records, by their ids, for copies of one.

        They then share their decisions. If they were decided differently, that is a conflict.
        """
        with self.changing(f"merged {first} and {second}", by) as state:
            pair = state.record(first), state.record(second)
            duplicates.merge_records(state, *pair, state.person(by))

    def separate_records(self, first: str, second: str, by: str | None = None) -> None:
        """Take `second` out of the copies of `first`, or reject the two as a doubtful pair.

        Each decision stays with the record that it was made on.
        """
        with self.changing(f"separated {first} and {second}", by) as state:
            pair = state.record(first), state.record(second)
            duplicates.separate_records(state, *pair, state.person(by))

    def stop_screening(self, rule: str | None, by: str | None = None) -> None:
        """End the screening by a rule of your own, which the methods paragraph then gives.

        It holds until records are added. The stopping test and an audit need no such call.

        Args:
            rule: As in "200 irrelevant records in a row". None takes it back.
            by: Who says so.
        """
        if rule is not None and not (isinstance(rule, str) and 0 < len(rule.strip()) <= MAX_RULE):
            raise InputError(f"Say by which rule you stop, in at most {MAX_RULE:,} characters.")
        with self.changing("changed the stopping rule", by) as state:
            stages.review_question(state)
            stated = rule and {"rule": " ".join(rule.split()), "pool": len(state.records)}
            state.store.set(stopping_rule=stated)

    def start_full_text(
        self, criteria: str | None = None, question: str | None = None, by: str | None = None
    ) -> None:
        """Ask the question "full_text" of the included records, also of those included later.

        Its classes are "include", "exclude" and "not retrieved". It has votes, conflicts and
        reasons of its own, and changes nothing of the first stage. Calling it again is harmless.

        Args:
            criteria: Those for full texts, if they differ from the first stage's.
            question: The first stage.
            by: Who starts it.
        """
        with self.changing("started the full-text stage", by) as state:
            stages.start_full_text(state, stages.review_question(state, question), criteria)
            state.refresh()
            include_previous(state)

    def attach(
        self, files: File | Sequence[File], id: str | None = None, by: str | None = None
    ) -> list[str]:
        """Copy PDFs into the project, each for the record with its DOI or title. Returns notes.

        A file that matches no record is kept, to be matched by hand. One that cannot be read is
        named in the notes and left out, or raises `InputError` if it is the only one.

        Args:
            files: A folder, which is searched with its subfolders; a file; or several of either.
            id: The record that they belong to, to match them by hand.
            by: Who attaches them.
        """
        given = [files] if isinstance(files, str | os.PathLike) else list(files)
        found = list(attachments.pdfs_in([Path(path).expanduser() for path in given]))
        with self.reading() as state:
            record = None if id is None else state.record(id)
        return attachments.Attaching(self, by).run(found, record)

    def attachments(self) -> "pd.DataFrame":
        """Each PDF: its `name`, its record's `id` if it has one, `pages`, `path` and `sha256`."""
        with self.reading() as state:
            rows = [
                (
                    entry.name,
                    None if entry.record is None else state.records.ids[entry.record],
                    entry.details["pages"],
                    str(attachments.path_of(self, sha256)),
                    sha256,
                )
                for sha256, entry in attachments.attachments(state).items()
            ]
        return _frame(rows, "name id pages path sha256")

    def detach(self, name: str, by: str | None = None) -> None:
        """Delete the project's copy of a PDF, given by its `name` or `sha256`."""
        attachments.remove(self, name, by)

    def link_reports(self, first: str, second: str, by: str | None = None) -> None:
        """Count two records, by their ids, as reports of one study. Each keeps its decisions."""
        with self.changing(f"linked {first} and {second} as one study", by) as state:
            studies.link_reports(state, state.record(first), state.record(second), state.person(by))

    def unlink_report(self, id: str, by: str | None = None) -> None:
        """Make a report a study of its own again."""
        with self.changing(f"made {id} a study of its own", by) as state:
            studies.unlink_report(state, state.record(id), state.person(by))

    def flow(self, question: str | None = None) -> Prisma:
        """What `status()["prisma"]` gives, as typed values. Internal to fewlabel."""
        with self.reading() as state:
            flow = self.counts(stages.review_question(state, question).name).prisma
        assert flow is not None
        return flow

    def export_prisma(self, file: File, question: str | None = None) -> list[str]:
        """Write the PRISMA 2020 flow diagram as .svg or .png, or its counts as .csv.

        Returns notes, which say what is left to do before its numbers are final.
        """
        return write_diagram(self.flow(question), Path(file).expanduser())

    def export_citations(
        self, file: File, only: str = "included", question: str | None = None
    ) -> list[str]:
        """Write a table for the journal, with a citation for each report, and return notes.

        Args:
            file: Its name, which ends in .xlsx, .csv, .jsonl or .parquet.
            only: A selection, as for `export`. With "reports_excluded", it has the reasons.
            question: The first stage.
        """
        with self.reading() as state:
            asked = stages.review_question(state, question)
            table = citation_table(
                state, stages.Stages.of(state, asked), select(state, asked, only)
            )
        return write_table(table.to_batches(), table.schema, Path(file).expanduser())


def _frame(rows: Sequence[tuple[Any, ...]], columns: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns.split())
