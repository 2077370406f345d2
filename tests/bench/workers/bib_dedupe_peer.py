"""bib-dedupe's sets of duplicates in a table of references, as its own benchmark finds them."""

import json
import sys
import time

import pandas as pd
from bib_dedupe.bib_dedupe import block, cluster, match, prep

job = json.load(sys.stdin)
records = pd.read_csv(job["path"])
start = time.process_time()
pairs = block(prep(records, verbosity_level=0, cpu=1), verbosity_level=0, cpu=1)
sets = cluster(match(pairs, verbosity_level=0, cpu=1), verbosity_level=0)
seconds = time.process_time() - start
print(json.dumps({"sets": [list(ids) for ids in sets], "seconds": seconds}))
