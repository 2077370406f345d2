"""Encode texts with sentence-transformers. Runs in the peers' environment."""

import json
import sys
import time

from sentence_transformers import SentenceTransformer

job = json.load(sys.stdin)
model = SentenceTransformer(job["model"], device="cpu")
model.encode(["Warm up."])
start = time.process_time()
vectors = model.encode(job["texts"], prompt=job["prompt"])
print(json.dumps({"seconds": time.process_time() - start, "vectors": vectors.tolist()}))
