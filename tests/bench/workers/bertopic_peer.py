"""BERTopic's groups of some texts, given their number, with its outliers assigned by embedding."""

import json
import sys

import numpy as np
from bertopic import BERTopic
from umap import UMAP

found = []
for job in json.load(sys.stdin):
    texts, embeddings = job["texts"], np.load(job["embeddings"])
    found.append([])
    for seed in job["seeds"]:
        # Its own defaults, with a seed. The outliers count as one of `nr_topics`.
        layout = UMAP(15, 5, "cosine", min_dist=0.0, random_state=seed)
        model = BERTopic(language=None, umap_model=layout, nr_topics=job["count"] + 1)
        topics, _ = model.fit_transform(texts, embeddings)
        if -1 in topics:
            topics = model.reduce_outliers(
                texts, topics, strategy="embeddings", embeddings=embeddings
            )
        found[-1].append([int(topic) for topic in topics])
print(json.dumps(found))
