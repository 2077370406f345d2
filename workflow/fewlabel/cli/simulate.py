"""`fewlabel simulate`."""

import logging
import sys
import tempfile
import warnings
from argparse import Namespace
from pathlib import Path

from fewlabel.api.project import Project
from fewlabel.cli.options import column_options
from fewlabel.ingest.dataset.combine import read_several
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.project import simulation

_RECALLS = (0.25, 0.5, 0.75, 0.9, 0.95, 1.0)


def main(options: Namespace) -> int:
    """Print the recall curve and where screening would stop, or else the learning curve."""
    logging.getLogger("fewlabel").addHandler(logging.StreamHandler())
    logging.getLogger("fewlabel").setLevel(logging.INFO)
    parsed = read_several([options.file], reading_settings([], column_options(options)).columns())
    with tempfile.TemporaryDirectory() as folder:
        truth = simulation.blank_project(
            Path(folder), parsed, options.file, options.criteria, options.encoder, options.seed
        )
        with Project(folder) as project:
            project.configure(target_recall=options.target_recall)
            with warnings.catch_warnings(record=True) as caught:
                project.prepare()
            for note in [*parsed.notes, *(warning.message for warning in caught)]:
                print(f"warning: {note}", file=sys.stderr)
            if parsed.columns.positive is None:
                print("  Labels  Micro-F1 of the ranking model on the records still unlabelled")
                for labels, score in simulation.learning_curve(project, truth, options.budget):
                    print(f"{labels:>8,}  {score:.1f}")
            else:
                known = [] if options.criteria else simulation.starting_pair(truth, options.seed)
                _show(simulation.screen(project, truth, known))
    return 0


def _show(screened: simulation.Screened) -> None:
    total = len(screened.relevant)
    print(f"{total:,} records without duplicates, {screened.relevant.sum():,} of them relevant.\n")
    print("  Recall  Records read")
    for recall in _RECALLS:
        read = screened.read_until(recall)
        print(f"{recall:>8.0%}  {read:>6,}  {read / total:>4.0%}  {'#' * round(40 * read / total)}")
    print(
        f"\nThe stopping test would stop after {screened.stopped:,} records, which saves "
        f"{1 - screened.stopped / total:.0%} of the reading, at a recall of "
        f"{screened.recall_at_stop:.1%}."
    )
