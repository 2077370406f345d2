"""`fewlabel evaluate`."""

import sys
from argparse import Namespace

from fewlabel.cli.options import column_options
from fewlabel.evaluate.display import closing_text
from fewlabel.pipeline.external import evaluate_model


def main(options: Namespace) -> int:
    """Score a saved model on new labelled data."""
    notes = evaluate_model(
        options.model, options.file, column_options(options), options.out, not options.no_quotes
    )
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    print(closing_text(options.out / "results"))
    return 0
