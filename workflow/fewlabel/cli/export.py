"""`fewlabel export`."""

import sys
from argparse import Namespace

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError


def main(options: Namespace) -> int:
    """Write the project's records with their decisions, a table of citations, or the diagram."""
    if options.prisma and (options.table or options.only):
        raise InputError("--prisma draws the whole review. Leave out --table and --only.")
    with Project(options.folder) as project:
        if options.prisma:
            notes = project.export_prisma(options.out, options.question)
        elif options.table:
            only = options.only or "included"
            notes = project.export_citations(options.out, only, options.question)
        else:
            notes = project.export(options.out, options.only, options.question)
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    print(f"Wrote {options.out}")
    return 0
