"""Fit SetFit, and predict. Runs in the peers' environment."""

import json
import sys
import time

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

job = json.load(sys.stdin)
model = SetFitModel.from_pretrained(job["encoder"])
texts, test = ([job["prompt"] + text for text in job[name]] for name in ("texts", "test"))
settings = TrainingArguments(
    num_iterations=job["rounds"],
    num_epochs=1,
    batch_size=16,
    save_strategy="no",
    report_to="none",
    seed=0,
)
start = time.process_time()
rows = Dataset.from_dict({"text": texts, "label": job["labels"]})
Trainer(model=model, args=settings, train_dataset=rows).train()
seconds = time.process_time() - start
print(json.dumps({"seconds": seconds, "predicted": list(map(str, model.predict(test)))}))
