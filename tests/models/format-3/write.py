"""How these folders were written. Run it with the library and `tests/` of 1ce77e8 on the path."""

import contextlib
import json
import tempfile
from pathlib import Path

from fewlabel import TextClassifier
from support import synthetic
from support.encoders import tiny_encoder

HERE = Path(__file__).parent
rows = synthetic.documents(60)
texts = [row["text"] for row in rows]
one = [row["label"] if at < 24 else None for at, row in enumerate(rows)]
several = [label and [label, *["skin"] * (at % 4 == 0)] for at, label in enumerate(one)]
expected = {"texts": ["Voab heartad.", "Lungab voad skinaf.", "Voab voak.", "Unknown words."]}
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    encoder = {"folder": str(tiny_encoder(Path("tiny"))), "precision": "float32"}
    for name, family, labels in (("stack-encoder", "stack", several), ("student", "student", one)):
        model = TextClassifier({"family": family, "encoder": encoder}).fit(texts, labels)
        model.save(HERE / name)
        (HERE / name / "README.md").unlink()
        expected[name] = {
            "probabilities": model.predict_proba(expected["texts"]).tolist(),
            "labels": model.model_.predict(expected["texts"]),
        }
(HERE / "expected.json").write_text(json.dumps(expected) + "\n")
