"""A PDF's pages as images, and searching their text.

The app shows only these images, so that nothing in an attachment is ever run by a browser.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fewlabel.ingest.pdf import run_worker

_WORKER = Path(__file__).with_name("page_worker.py")
MAX_PHRASE, _CONTEXT = 200, 60


class Hit(NamedTuple):
    """Where a phrase stands: its page, from 1, and the text around it."""

    page: int
    before: str
    found: str
    after: str


def count(path: Path, name: str) -> int:
    """The number of pages."""
    return int(run_worker(_WORKER, path, name))


def draw(path: Path, name: str, page: int, marked: str = "") -> bytes:
    """A page, from 1, as a PNG on which a phrase is highlighted."""
    return run_worker(_WORKER, path, name, str(page), _tidy(marked))


def search(texts: Sequence[str], phrase: str) -> list[Hit]:
    """Each place of a phrase in the pages' texts, in any letter case and across line breaks."""
    if not (phrase := _tidy(phrase)):
        return []
    pattern = re.compile(re.escape(phrase), re.IGNORECASE)
    return [
        Hit(
            page,
            text[max(match.start() - _CONTEXT, 0) : match.start()],
            match[0],
            text[match.end() : match.end() + _CONTEXT],
        )
        for page, text in enumerate((" ".join(text.split()) for text in texts), 1)
        for match in pattern.finditer(text)
    ]


def _tidy(phrase: str) -> str:
    return "".join(filter(str.isprintable, " ".join(phrase[:MAX_PHRASE].split())))
