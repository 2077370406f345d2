"""`fewlabel export`."""

import sys
from argparse import Namespace

from fewlabel.api.project import Project


def main(options: Namespace) -> int:
    """Write the project's records with their decisions."""
    with Project(options.folder) as project:
        for note in project.export(options.out):
            print(f"warning: {note}", file=sys.stderr)
    print(f"Wrote {options.out}")
    return 0
