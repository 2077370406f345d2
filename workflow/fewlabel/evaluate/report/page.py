"""`report.html`: one page that needs no other file, no network and no script."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from fewlabel.core.storage import tables
from fewlabel.core.storage.provenance import versions
from fewlabel.evaluate.report import examples
from fewlabel.evaluate.report.environment import environment
from fewlabel.evaluate.report.levels import scores_by_level
from fewlabel.evaluate.report.scores import Scores, where
from fewlabel.evaluate.report.share_chart import MAX_BARS, share_chart
from fewlabel.evaluate.schemas import JOINED_TABLES
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.selected import read_heldout

# The rule's inputs by name. All but `tables` and `encoders` have a file for each dataset, or none.
Inputs = Mapping[str, Sequence[Path]]
REVIEW_ROWS = 5
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def write_report(
    inputs: Inputs, datasets: Mapping[str, dict[str, Any]], settings: Mapping[str, Any], out: Path
) -> None:
    """`datasets` holds each one's protocol, and `settings` the config keys that the page uses.

    Its `parents` are by dataset.
    """
    found: dict[str, Rows] = {name: [] for name in JOINED_TABLES}
    found |= {path.stem: tables.read(path).to_pylist() for path in inputs["tables"]}
    encoders = [json.loads(path.read_text()) for path in inputs.get("encoders", ())]
    sections = [
        {"name": name, "protocol": protocol, "encoders": where(encoders, dataset=name)}
        | _dataset(
            {table: where(rows, dataset=name) for table, rows in found.items()},
            {
                kind: files[index]
                for kind, files in inputs.items()
                if files and kind not in ("tables", "encoders")
            },
            protocol["select_by"],
            settings["parents"][name],
            settings,
        )
        for index, (name, protocol) in enumerate(datasets.items())
    ]
    figures = sorted(found.get("reproduction", []), key=lambda row: row["table"])
    page = (
        environment(autoescape=True)
        .get_template("page.html")
        .render(
            datasets=sections,
            published=[
                (table, list(rows)) for table, rows in groupby(figures, lambda row: row["table"])
            ],
            claims=found.get("claims", []),
            versions=versions(),
            **settings,
        )
    )
    out.write_text(_CONTROL.sub("\ufffd", page), "utf-8")


def _dataset(
    found: Mapping[str, Rows],
    files: Mapping[str, Path],
    select_by: str | None,
    parents: Mapping[str, str],
    settings: Mapping[str, Any],
) -> dict[str, Any]:
    levels = [
        Scores(
            {
                table: where(rows, level=level)
                for table, rows in found.items()
                if table != "prevalence"
            },
            select_by,
        )
        for level in dict.fromkeys(row["level"] for row in found["leaderboard"])
    ]
    first = levels[0]
    held = read_heldout(
        files["heldout"], files["labels"], files["tokens"], first.selected, first.level
    )
    scored, quote = held.scored_rows(), settings["quote_text"]
    counting = tables.read_header(files["prevalence"]) if "prevalence" in files else {}
    section = {
        "summary": json.loads(files["summary"].read_text()),
        "levels": levels,
        "task": held.task,
        "confusion": examples.confusion(scored),
        "precision_recall": examples.precision_recall(scored),
        "recall_by_reading": examples.recall_by_reading(scored),
        "calibration": examples.calibration(scored),
        "by_level": scores_by_level(scored, parents, settings["bootstrap"]),
        "prevalence": found["prevalence"],
        "prevalence_statement": counting.get("statement"),
        "shares": counting.get("shares") and _shares(counting["shares"]),
        "words": examples.telling_words(held) if quote else [],
        "errors": examples.worst_errors(held) if quote else [],
    }
    for name in ("screening", "shortcuts"):
        section[name] = json.loads(files[name].read_text()) if name in files else None
    for name in ("label_next", "doubtful_labels"):
        path = files.get(f"{name}_parquet")
        section[name] = tables.read(path)[:REVIEW_ROWS].to_pylist() if path else []
    return section


def _shares(shares: dict[str, Any]) -> dict[str, Any]:
    """A project's, in percent, with their chart."""
    rows = shares["rows"]
    figures = ("value", "ci_low", "ci_high")
    return shares | {
        "chart": len(rows) <= MAX_BARS and share_chart(rows).decode(),
        "rows": [row | {name: 100 * row[name] for name in figures} for row in rows],
    }
