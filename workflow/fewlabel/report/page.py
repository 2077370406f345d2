"""`report.html`: one page that needs no other file, no network and no script."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from fewlabel.evaluate.display import METRIC_NAMES
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.selected import read_heldout
from fewlabel.report import examples
from fewlabel.report.scores import Scores, where
from fewlabel.storage import tables
from fewlabel.storage.provenance import versions

# The rule's inputs by name. All but `tables` and `encoders` have a file for each dataset, or none.
Inputs = Mapping[str, Sequence[Path]]
REVIEW_ROWS = 5
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def write_report(
    inputs: Inputs, datasets: Mapping[str, dict[str, Any]], settings: Mapping[str, Any], out: Path
) -> None:
    """`datasets` holds each one's protocol, and `settings` the config keys that the page uses."""
    found = {path.stem: tables.read(path).to_pylist() for path in inputs["tables"]}
    encoders = [json.loads(path.read_text()) for path in inputs["encoders"]]
    sections = [
        {"name": name, "protocol": protocol, "encoders": where(encoders, dataset=name)}
        | _dataset(
            {table: where(rows, dataset=name) for table, rows in found.items()},
            {
                kind: files[index]
                for kind, files in inputs.items()
                if files and kind not in ("tables", "encoders")
            },
            settings["quote_text"],
        )
        for index, (name, protocol) in enumerate(datasets.items())
    ]
    figures = sorted(found.get("reproduction", []), key=lambda row: row["table"])
    page = (
        _environment()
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


def _dataset(found: Mapping[str, Rows], files: Mapping[str, Path], quote: bool) -> dict[str, Any]:
    levels = [
        Scores({table: where(rows, level=level) for table, rows in found.items()})
        for level in dict.fromkeys(row["level"] for row in found["leaderboard"])
    ]
    first = levels[0]
    held = read_heldout(
        files["heldout"], files["labels"], files["tokens"], first.selected, first.level
    )
    section = {
        "summary": json.loads(files["summary"].read_text()),
        "levels": levels,
        "task": held.task,
        "confusion": examples.confusion(held),
        "precision_recall": examples.precision_recall(held),
        "recall_by_reading": examples.recall_by_reading(held),
        "screening": json.loads(files["screening"].read_text()) if "screening" in files else None,
        "words": examples.telling_words(held) if quote else [],
        "errors": examples.worst_errors(held) if quote else [],
    }
    for name in ("label_next", "doubtful_labels"):
        path = files.get(f"{name}_parquet")
        section[name] = tables.read(path)[:REVIEW_ROWS].to_pylist() if path else []
    return section


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "score": lambda value: "" if value is None else f"{value:.1f}",
        "figure": lambda value: "" if value is None else f"{value:,.1f}".removesuffix(".0"),
        "signed": lambda value: f"{value:+.1f}".replace("-", "−"),
        "metric": lambda name: METRIC_NAMES.get(name, name),
        "image": lambda svg: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
    }
    return environment
