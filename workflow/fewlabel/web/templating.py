"""The templates, and the filters that they share."""

import time
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fewlabel.project.criteria import criteria_of, excluding_class
from fewlabel.project.reading import paragraphs
from fewlabel.project.store.entries import INPUT
from fewlabel.project.wording import counted, listed
from fewlabel.web.wording import for_the_page

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _percent(share: float) -> str:
    """Rounded, but never to 0% or 100% unless it is that."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


TEMPLATES.filters |= {
    "count": "{:,}".format,
    "percent": _percent,
    "counted": counted,
    "listed": listed,
    "author": lambda name: "the input file" if name == INPUT else name,
    "criteria": criteria_of,
    "excluding_class": excluding_class,
    "paragraphs": paragraphs,
    "for_the_page": for_the_page,
    "when": lambda seconds: time.strftime("%d %b %Y, %H:%M", time.localtime(seconds)).lstrip("0"),
}
