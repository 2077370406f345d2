"""`fewlabel predict`."""

import logging
import sys
from argparse import Namespace

from fewlabel.cli.options import column_options
from fewlabel.core.errors import InputError
from fewlabel.core.settings import naming
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.userfile import stream_texts
from fewlabel.ingest.writers.fields import find_fields
from fewlabel.models.saved.folder import load_model
from fewlabel.models.saved.stream import Predictor


def main(options: Namespace) -> int:
    """Predict each row of a file with a saved model, a batch at a time."""
    if options.out.resolve() == options.file.resolve():
        raise InputError(f"{options.out}: this is the input. Give --out another name.")
    logging.getLogger("fewlabel").addHandler(logging.StreamHandler())
    logging.getLogger("fewlabel").setLevel(logging.INFO)
    model = load_model(options.model)
    with naming("", Columns.model_fields):
        given = Columns(**column_options(options))
    predictor = Predictor(model, options.level, options.thresholds)
    if options.keep:  # any record may bring a new field, so the file is read twice
        rows = stream_texts(model.source(options.file, given))
        predictor.kept = find_fields(row.fields or {} for row in rows)
    source = model.source(options.file, given)
    written = predictor.write(stream_texts(source), options.out)
    for note in source.notes + written:
        print(f"warning: {note}", file=sys.stderr)
    print(*filter(None, [f"Wrote {options.out}", predictor.advice()]), sep="\n")
    return 0
