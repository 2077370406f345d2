"""Lemmas, parts of speech and dependencies, from spaCy in an environment of its own."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from fewlabel.core.corpus import Corpus, Layer
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext, LayerStage
from fewlabel.text.annotate import spacy_worker

PYTHON_VARIABLE = "FEWLABEL_SPACY_PYTHON"
MODEL = "en_core_web_sm"
LEMMA, POS, TAG, DEP, HEAD = range(5)


def code(string: str) -> int:
    """The number that stands for a string in the token layer."""
    return int.from_bytes(hashlib.blake2b(string.encode(), digest_size=8).digest(), signed=True)


class Syntax(LayerStage, tag="syntax"):
    """For each token: the `code` of its lemma, two tags and relation, and its head's offset."""

    rule: ClassVar[str] = "knowledge"

    def fit(self, context: FitContext) -> Self:
        return self

    def compute(self, corpus: Corpus) -> Layer:
        if not len(corpus.tokens):
            return {"token": np.zeros((0, HEAD + 1), np.int64)}
        words = np.array(corpus.words.spellings, object)[corpus.tokens]
        opens = np.isin(np.arange(len(words)), corpus.sentence_bounds)
        with tempfile.TemporaryDirectory() as folder:
            documents, out = Path(folder, "documents.jsonl"), Path(folder, "parsed.npy")
            with documents.open("w", encoding="utf-8") as file:
                for first, end in pairwise(corpus.bounds("document")):
                    document = {
                        "words": list(words[first:end]),
                        "sent_starts": opens[first:end].tolist(),
                    }
                    print(json.dumps(document), file=file)
            strings = _run_worker(documents, out)
            rows = np.load(out)
        hashes, inverse = np.unique(rows[:, :HEAD], return_inverse=True)
        codes = np.array([code(strings[str(value)].lower()) for value in hashes])
        rows[:, :HEAD] = codes[inverse]
        return {"token": rows}


def _run_worker(documents: Path, out: Path) -> dict[str, str]:
    python = os.environ.get(PYTHON_VARIABLE, sys.executable)
    advice = (
        f"The handcrafted model needs spaCy with {MODEL}, and {python} lacks them. Create the "
        f"environment in envs/spacy.yaml and set {PYTHON_VARIABLE} to its python, or leave those "
        "rows out with `--config 'skip_models=[handcrafted, handcrafted-roles]'`."
    )
    command = [python, "-I", spacy_worker.__file__, MODEL, str(documents), str(out)]
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    except OSError as error:
        raise InputError(advice) from error
    if done.returncode == spacy_worker.MISSING:
        raise InputError(advice)
    done.check_returncode()
    strings: dict[str, str] = json.loads(done.stdout)
    return strings
