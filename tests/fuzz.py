"""Fuzz the readers with atheris: `python tests/fuzz.py CORPUS_FOLDER -max_total_time=600`.

Any file must give rows or an `InputError`. An input's first byte chooses the file's name.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["fewlabel.ingest"]):
    from fewlabel.ingest.records import first_copies, read_records
    from fewlabel.ingest.source_settings import SourceSettings

from fewlabel.core.errors import InputError
from support.exports import EXPORTS

NAMES, FOLDER = list(EXPORTS), tempfile.TemporaryDirectory()


def read(data):
    if data:
        (path := Path(FOLDER.name, NAMES[data[0] % len(NAMES)])).write_bytes(data[1:])
        with suppress(InputError):
            first_copies(rows := read_records(SourceSettings(path=str(path))).rows)
            repr([(row.id + row.text + "".join(row.labels or ())).encode() for row in rows])


(corpus := Path(sys.argv[1])).mkdir(exist_ok=True)
for number, name in enumerate(NAMES):
    (corpus / name).write_bytes(bytes([number]) + EXPORTS[name].encode())
atheris.Setup(sys.argv, read)
atheris.Fuzz()
