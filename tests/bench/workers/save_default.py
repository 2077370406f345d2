"""Fit the default model and save it. Runs on this version of fewlabel, or on a release."""

import json
import sys

from fewlabel import TextClassifier

job = json.load(sys.stdin)
model = TextClassifier().fit(job["texts"], job["labels"])
model.save(job["folder"])
print(json.dumps(None))
