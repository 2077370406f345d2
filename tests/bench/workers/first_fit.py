"""Fit the default model with an empty cache of vectors, and predict."""

import json
import sys
import time

from fewlabel import TextClassifier

job = json.load(sys.stdin)
TextClassifier(descriptions={"a": "load", "b": "the model"}).fit([], [])
start = time.process_time()
model = TextClassifier().fit(job["texts"], job["labels"], job["unlabelled"])
seconds = time.process_time() - start
print(json.dumps({"seconds": seconds, "predicted": model.predict(job["test"]).tolist()}))
