"""`fewlabel export`."""

import sys
from argparse import Namespace

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError

# Each flag that says what to write, with the further flags that go with it.
_KINDS = {
    None: ("only", "question"),
    "table": ("only", "question"),
    "prisma": ("question",),
    "coded": (),
    "codebook": (),
    "shares": ("question", "by", "weight"),
}


def main(options: Namespace) -> int:
    """Write the project's records with their decisions, or the table or figure that is named."""
    kind = _kind(options)
    with Project(options.folder) as project:
        notes = _write(project, kind, options)
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    print(f"Wrote {options.out}")
    return 0


def _kind(options: Namespace) -> str | None:
    given = [name for name in _KINDS if name and getattr(options, name)]
    if len(given) > 1:
        raise InputError(f"--{given[0]} and --{given[1]} write different files. Give one of them.")
    kind = given[0] if given else None
    for flag in ("only", "question", "by", "weight"):
        if getattr(options, flag) is not None and flag not in _KINDS[kind]:
            problem = f"does not go with --{kind}" if kind else "needs --shares"
            raise InputError(f"--{flag} {problem}.")
    return kind


def _write(project: Project, kind: str | None, options: Namespace) -> list[str]:
    out, question = options.out, options.question
    match kind:
        case "table":
            return project.export_citations(out, options.only or "included", question)
        case "prisma":
            return project.export_prisma(out, question)
        case "coded":
            return project.export_coded(out)
        case "codebook":
            return project.export_codebook(out)
        case "shares":
            return project.export_shares(out, question, by=options.by, weight=options.weight)
        case _:
            return project.export(out, options.only, question)
