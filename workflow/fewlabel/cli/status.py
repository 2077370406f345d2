"""`fewlabel status`."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Iterator

from fewlabel.api.project import Project
from fewlabel.project.counts import Counts
from fewlabel.project.review.flow import Prisma
from fewlabel.project.statements import stopping_advice
from fewlabel.project.wording import counted

_SHOWN_CONFLICTS = 10
_SCREENING = (
    "duplicates_removed",
    "not_screened",
    "screened",
    "excluded",
    "unresolved",
    "included",
)
_FULL_TEXT = (
    "not_retrieved",
    "awaiting_full_text",
    "assessed",
    "reports_excluded",
    "reports_included",
    "studies_included",
)


def main(options: Namespace) -> int:
    """Print how far the project is: each question in turn, or in JSON one of them."""
    with Project(options.folder) as project:
        if options.json:
            print(json.dumps(project.status(options.question), indent=1))
            return 0
        every = [] if options.question else project.counts().questions
        asked = [project.counts(name) for name in every or [options.question]]
        # A review's two stages share their flow and their paragraph, which are printed once.
        parts = (_lines(project, counts, counts.is_full_text and bool(every)) for counts in asked)
        print("\n\n".join(map("\n".join, parts)))
    return 0


def _lines(project: Project, counts: Counts, briefly: bool) -> Iterator[str]:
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
    if counts.stopping:
        assumption = "" if counts.is_full_text else counts.stopping.assumption
        yield f"\n{textwrap.fill(f'{stopping_advice(counts)} {assumption}', 100)}"
    if briefly:
        return
    if counts.prisma:
        yield "\nPRISMA 2020:"
        yield from _flow(counts.prisma)
    yield f"\nFor a methods section:\n{textwrap.fill(project.statement(counts), 100)}"


def _flow(flow: Prisma) -> Iterator[str]:
    yield from (f"{n:>8,}  identified in {source}" for source, n in flow.identified.items())
    reasons = {
        "excluded": (flow.reasons, flow.no_reason_given),
        "reports_excluded": (flow.full_text_reasons, flow.full_text_no_reason_given),
    }
    for name in (*_SCREENING, *(_FULL_TEXT if flow.full_text_started else ())):
        yield f"{getattr(flow, name):>8,}  {name.replace('_', ' ')}"
        given, without = reasons.get(name, ({}, 0))
        if given:
            parts = [*given.items(), ("no reason given", without)]
            yield from (f"{n:>14,}  {reason}" for reason, n in parts if n)
    if pairs := flow.corrections.possible:
        yield f"Check {counted(pairs, 'pair')} of possible duplicates, under Searches in the app."
