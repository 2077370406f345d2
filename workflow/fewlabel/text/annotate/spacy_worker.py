"""Parse tokenised documents with spaCy. Runs in spaCy's own environment, without fewlabel.

Usage: python spacy_worker.py MODEL DOCUMENTS.jsonl OUT.npy
"""

import json
import sys
from pathlib import Path

# The columns of the output. All are hashes of strings, except the head, which is an offset.
ATTRIBUTES = ["LEMMA", "POS", "TAG", "DEP", "HEAD"]
# What `main` exits with when spaCy or the model is not installed.
MISSING = 3


def main(model: str, documents: Path, out: Path) -> int:
    """Write a row for each token, and the strings behind the hashes to standard output."""
    try:
        import numpy as np
        import spacy

        pipeline = spacy.load(model, exclude=["ner"])
    except (ImportError, OSError) as error:
        print(error, file=sys.stderr)
        return MISSING
    with documents.open() as lines:
        docs = (spacy.tokens.Doc(pipeline.vocab, **json.loads(line)) for line in lines)
        rows = np.vstack([doc.to_array(ATTRIBUTES) for doc in pipeline.pipe(docs, batch_size=32)])
    np.save(out, rows.view(np.int64))
    strings = pipeline.vocab.strings
    hashes = np.unique(rows[:, :4])
    json.dump({int(code.view(np.int64)): strings[int(code)] for code in hashes}, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
