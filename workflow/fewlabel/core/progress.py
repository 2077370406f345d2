"""Log the progress of a long loop."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("fewlabel")

QUIET_SECONDS = 20


def progress(items: Iterable[T], what: str) -> Iterator[T]:
    """Yield `items`, and log the count when the loop has been silent for a while."""
    last, total = time.monotonic(), len(items) if isinstance(items, Sized) else None
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last >= QUIET_SECONDS and done != total:
            log.info("%s: %d%s", what, done, f" of {total}" if total else "")
            last = time.monotonic()
