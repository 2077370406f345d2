"""Load a model and predict, in a new process. Runs on this version of fewlabel, or on a release."""

import json
import sys
import time

import fewlabel

job = json.load(sys.stdin)
model = fewlabel.load(job["folder"])
model.predict(job["texts"][:1])
seconds = time.process_time()

from fewlabel.pipeline.job import peak_megabytes  # noqa: E402

found = {"seconds": seconds, "megabytes": peak_megabytes()}
print(json.dumps(found | {"probabilities": model.predict_proba(job["texts"]).tolist()}))
