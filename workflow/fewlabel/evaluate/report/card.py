"""The model card: `README.md` in a model's folder. It quotes none of the texts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from fewlabel.core.storage.provenance import versions
from fewlabel.evaluate.display import headline
from fewlabel.evaluate.report.environment import environment
from fewlabel.evaluate.scoring import Rows
from fewlabel.models.saved.model import Model

_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~!]")


@dataclass
class Evidence:
    """What a run knows of the model's data and scores."""

    dataset: str
    # Each file's name and SHA-256.
    files: Sequence[tuple[str, str]]
    summary: Mapping[str, Any]
    protocol: Mapping[str, Any]
    tables: Mapping[str, Rows]
    # What `site_shortcuts` found, and the confidence of the thresholds.
    shortcuts: Mapping[str, Any] | None
    confidence: float


def write_card(model: Model, folder: Path, evidence: Evidence | None = None) -> None:
    """Without evidence, the card says that the model has not been tested."""
    found = {
        name: [row for row in rows if row["model"] == model.name]
        for name, rows in (evidence.tables if evidence else {}).items()
    }
    metrics = {row["metric"] for row in found.get("leaderboard", ())}
    card = environment(finalize=_plain).get_template("card.md")
    text = card.render(
        model=model,
        task=model.classifiers["document"].task_,
        taught=model.classifiers["document"].choices_.get("answers"),
        data=evidence,
        tables=found,
        headline=headline(metrics) if metrics else None,
        today=date.today().isoformat(),
        versions=versions(),
    )
    (folder / "README.md").write_text(text + "\n", "utf-8")


def _plain(value: object) -> str:
    """A value as Markdown that shows it as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
