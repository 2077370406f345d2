"""What a second core gains for one fit of NBOW, and what holds it back."""

import mmap
import os
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from bench.data import SCRATCH, gated, timed
from fewlabel.models.neural import nbow_kernel, optimise
from fewlabel.models.neural.batches import Examples
from fewlabel.pipeline.loading import merge
from support.commands import snakemake
from support.stages import study

# Cores that share a cache pass a byte in less than this many nanoseconds, and others in more.
_NEAR = 150


def cores():
    """A run whose time is one fit, NBOW-GM-Attention on IMDB, by the clock on one core and on two.
    It starts from tokens and clusters. A run of one epoch tells the epochs from the rest."""
    folder, seconds = Path(SCRATCH.name, "cores"), defaultdict(lambda: np.inf)
    name = "nbow-gm-attention-glove"
    config = {"run": ["imdb"], "concepts": {"glove": {"k": [120]}}}
    config["datasets"] = {"imdb": {"models": [name]}}
    config = merge(study("liu2017"), config)
    config["datasets"]["imdb"]["repeats"] = {}
    fit = [f"work/liu2017/datasets/imdb/fold0/heldout/{name}.parquet", "--forcerun", "train"]
    # The quickest of three rounds counts, since two virtual cores vary: see `cores_epoch`.
    # The first run also makes the tokens and the clusters, and compiles the kernels.
    for _, epochs, count in product(range(3), (1, 10), "21"):
        start, brief = time.perf_counter(), {"models": {name: {"epochs": epochs}}}
        snakemake(folder, *fit, "--cores", count, config=merge(config, brief))
        seconds[epochs, count] = min(time.perf_counter() - start, seconds[epochs, count])
    whole = np.array([seconds[10, count] for count in "12"])
    in_epochs = (whole - [seconds[1, count] for count in "12"]) * 10 / 9
    for part, (one, two) in {
        "the whole run": whole,
        "its ten epochs": in_epochs,
        "the rest": whole - in_epochs,
    }.items():
        yield f"times as fast on two cores: {part}", f"{one / two:.2f} ({two:.0f} s)"


def cores_epoch():
    """That fit's steps on 4,000 reviews, 60 times on one core and then on two. A host moves virtual
    cores about, so the rounds are sorted by how long the two took to pass each other a byte, both
    before and after the steps."""
    model, context = gated("imdb", epochs=1)
    fitted, labelled = model.fit(context, "document"), context.training.train_and_dev()[0]
    examples = Examples(fitted._pack(labelled.corpus)[0], labelled.targets["document"])
    epochs, random = optimise._epochs(fitted._network, fitted), np.random.default_rng(0)
    rows = random.permutation(len(labelled))[:4000]

    def seconds(threads):
        torch.set_num_threads(threads)
        start = time.perf_counter()
        epochs.run(examples, rows, model.batch_size, random)
        return time.perf_counter() - start

    rounds = defaultdict(list)
    for _ in range(60):
        one, before, two, after = seconds(1), _passing_time(), seconds(2), _passing_time()
        if (before < _NEAR) == (after < _NEAR):
            rounds["near" if before < _NEAR else "far"].append((one / two, before))
    for distance, found in sorted(rounds.items(), reverse=True):
        ratio, passing = np.median(found, axis=0)
        shown = f"{ratio:.2f} ({passing:.0f} ns, {len(found)} rounds)"
        yield f"times as fast on two {distance} cores", shown

    spent = []

    def counted(kernel):
        def call(*arguments):
            result, used = timed(kernel, *arguments)
            spent.append(used)
            return result

        return call

    kernels = {name: counted(getattr(nbow_kernel, name)) for name in ("forward", "backward")}
    with patch.multiple(nbow_kernel, **kernels):
        whole = timed(seconds, 1)[1]
    yield "one core's time outside the parallel kernels", f"{1 - sum(spent) / whole:.0%}"


def _passing_time(count=50_000):
    """The nanoseconds in which a process sees what another has written."""
    turn = mmap.mmap(-1, 1)
    side = int(bool(child := os.fork()))
    os.sched_setaffinity(0, sorted(allowed := os.sched_getaffinity(0))[side : side + 1])
    for _ in range(2):  # the first time, the other side may not have started
        start = time.perf_counter()
        for _ in range(count):
            while turn[0] != side:
                pass
            turn[0] = 1 - side
    if not child:
        os._exit(0)
    nanoseconds = (time.perf_counter() - start) / (2 * count) * 1e9
    os.waitpid(child, 0)
    os.sched_setaffinity(0, allowed)
    return nanoseconds


BENCHMARKS = [cores, cores_epoch]
