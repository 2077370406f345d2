"""Say how far a long loop has come."""

import logging
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("fewlabel")

QUIET_SECONDS = 20


def progress(items: Collection[T], what: str) -> Iterator[T]:
    """Yield `items`, and log the count when the loop has been silent for a while."""
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last >= QUIET_SECONDS:
            log.info("%s: %d of %d", what, done, len(items))
            last = time.monotonic()
