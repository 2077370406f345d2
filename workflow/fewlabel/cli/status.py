"""`fewlabel status`."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from fewlabel.api.project import Project
from fewlabel.project.status import stopping_advice

_SHOWN_CONFLICTS = 10


def main(options: Namespace) -> int:
    """Print how far the project is."""
    with Project(options.folder) as project:
        status = project.status()
    print(json.dumps(status, indent=1) if options.json else "\n".join(_lines(status)))
    return 0


def _lines(status: dict[str, Any]) -> Iterator[str]:
    yield (
        "{records:,} records: {labelled:,} labelled, {unread:,} unread, {duplicates:,} duplicates"
    ).format(**status)
    yield from (f"{count:>8,}  {name}" for name, count in status["classes"].items())
    if conflicts := status["conflicts"]:
        shown = ", ".join(conflicts[:_SHOWN_CONFLICTS]) + ", …" * (
            len(conflicts) > _SHOWN_CONFLICTS
        )
        yield f"{len(conflicts)} conflicts to settle: {shown}"
    if test := status["stopping"]:
        yield f"\n{textwrap.fill(stopping_advice(test) + ' ' + test['assumption'], 100)}"
    if prisma := status["prisma"]:
        yield "\nPRISMA 2020:"
        yield from (
            f"{n:>8,}  identified in {source}" for source, n in prisma["identified"].items()
        )
        for name in (
            "duplicates_removed",
            "not_screened",
            "screened",
            "excluded",
            "unresolved",
            "included",
        ):
            yield f"{prisma[name]:>8,}  {name.replace('_', ' ')}"
            if name == "excluded":
                yield from (f"{n:>14,}  {reason}" for reason, n in prisma["reasons"].items())
    yield f"\nFor a methods section:\n{textwrap.fill(status['statement'], 100)}"
