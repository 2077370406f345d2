"""What the templates of the report and of the model card share."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from fewlabel.evaluate.display import METRIC_NAMES, misses_target


def _estimate(row: Mapping[str, Any]) -> str:
    if row["value"] is None:
        return "not defined"
    return f"{row['value']:.1f} ({row['ci_low']:.1f} to {row['ci_high']:.1f})"


def environment(**options: Any) -> jinja2.Environment:
    """The templates, with filters for figures."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    templates.filters |= {
        "score": lambda value: "" if value is None else f"{value:.1f}",
        "figure": lambda value: "" if value is None else f"{value:,.1f}".removesuffix(".0"),
        "signed": lambda value: f"{value:+.1f}".replace("-", "−"),
        "estimate": _estimate,
        "threshold": lambda value: "none" if value is None else f"{value:.3g}",
        "metric": lambda name: METRIC_NAMES.get(name, name),
        "image": lambda svg: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
    }
    templates.tests["missing_its_target"] = misses_target
    return templates
