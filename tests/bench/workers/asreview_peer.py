"""ASReview's default model: a review screened ten at a time, or one cycle's time."""

import json
import sys
import time

import asreview
import numpy as np
import pandas as pd
from asreview.models.models import get_ai_config

job = json.load(sys.stdin)
cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
features = cycle.transform(pd.DataFrame({name: job[name] for name in ("title", "abstract")}))
included, orders, seconds = np.array(job["included"]), [], []
for order in job["starts"]:
    while len(order) < job.get("until", len(included)) and included[order].sum() < included.sum():
        start, unread = time.process_time(), np.setdiff1d(np.arange(len(included)), order)
        cycle.fit(features[order], included[order])
        order += unread[cycle.rank(features[unread])[:10]].tolist()
        seconds.append(time.process_time() - start)
    orders.append(order + np.setdiff1d(np.arange(len(included)), order).tolist())
print(json.dumps({"orders": orders, "seconds": np.median(seconds)}))
