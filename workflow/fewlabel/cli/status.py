"""`fewlabel status`."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Iterator

from fewlabel.api.project import Project
from fewlabel.project.counts import Counts, Prisma
from fewlabel.project.statements import statement, stopping_advice
from fewlabel.project.wording import counted

_SHOWN_CONFLICTS = 10


def main(options: Namespace) -> int:
    """Print how far the project is: each question in turn, or in JSON one of them."""
    with Project(options.folder) as project:
        if options.json:
            print(json.dumps(project.status(options.question), indent=1))
            return 0
        every = [] if options.question else project.counts().questions
        names = every or [options.question]
        print("\n\n".join("\n".join(_lines(project.counts(name))) for name in names))
    return 0


def _lines(counts: Counts) -> Iterator[str]:
    if len(counts.questions) > 1:
        yield f"Question: {counts.question}"
    yield (
        f"{counted(counts.records, 'record')}: {counts.labelled:,} labelled, {counts.unread:,} "
        f"unread, {counted(counts.duplicates, 'duplicate')}"
        + f", {counts.not_asked:,} not asked"
        * bool(counts.not_asked)
    )
    yield from (f"{number:>8,}  {name}" for name, number in counts.classes.items())
    if conflicts := counts.conflicts:
        shown = ", ".join(conflicts[:_SHOWN_CONFLICTS]) + ", …" * (
            len(conflicts) > _SHOWN_CONFLICTS
        )
        yield f"{counted(len(conflicts), 'conflict')} to resolve: {shown}"
    if counts.stopping and counts.prisma:
        yield f"\n{textwrap.fill(f'{stopping_advice(counts)} {counts.stopping.assumption}', 100)}"
        yield "\nPRISMA 2020:"
        yield from _flow(counts.prisma)
    yield f"\nFor a methods section:\n{textwrap.fill(statement(counts), 100)}"


def _flow(flow: Prisma) -> Iterator[str]:
    yield from (f"{n:>8,}  identified in {source}" for source, n in flow.identified.items())
    for name in (
        "duplicates_removed",
        "not_screened",
        "screened",
        "excluded",
        "unresolved",
        "included",
    ):
        yield f"{getattr(flow, name):>8,}  {name.replace('_', ' ')}"
        if name == "excluded" and flow.reasons:
            reasons = flow.reasons | {"no reason given": flow.no_reason_given}
            yield from (f"{n:>14,}  {reason}" for reason, n in reasons.items() if n)
