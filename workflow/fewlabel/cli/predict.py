"""`fewlabel predict`."""

import logging
import sys
from argparse import Namespace

from fewlabel.cli.options import column_options
from fewlabel.core.errors import InputError
from fewlabel.core.settings import naming
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.userfile import stream_texts
from fewlabel.predict.folder import load_model
from fewlabel.predict.stream import write_predictions


def main(options: Namespace) -> int:
    """Stream a file through a model."""
    if options.out.resolve() == options.file.resolve():
        raise InputError(f"{options.out}: this is the input. Give --out another name.")
    logging.getLogger("fewlabel").addHandler(logging.StreamHandler())
    logging.getLogger("fewlabel").setLevel(logging.INFO)
    model, given, notes = load_model(options.model), column_options(options), list[str]()
    # The training file's options are hints. Once the user gives any, only theirs count.
    strict = bool(given)
    with naming("", Columns.model_fields):
        columns = Columns(**(given if strict else model.columns))
    rows = stream_texts(options.file, columns, notes, strict)
    written = write_predictions(model, rows, options.level, options.out)
    for note in notes + written:
        print(f"warning: {note}", file=sys.stderr)
    print(f"Wrote {options.out}")
    return 0
