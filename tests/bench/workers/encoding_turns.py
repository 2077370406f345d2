"""Encode with sentence-transformers, a line of input at a time. Runs in the peers' environment."""

import json
import sys
import time

from sentence_transformers import SentenceTransformer

name, prompt = sys.argv[1:]
model = SentenceTransformer(name, device="cpu")
model.encode(["Warm up."])
for line in sys.stdin:
    start = time.process_time()
    vectors = [model.encode(texts, prompt=prompt) for texts in json.loads(line)]
    seconds = time.process_time() - start
    rows = [row for some in vectors for row in some.tolist()]
    print(json.dumps({"seconds": seconds, "vectors": rows}), flush=True)
