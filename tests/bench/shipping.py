"""A model in service, and a first run: against an earlier release, and against peers."""

import json
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np

import fewlabel
from bench import suite_data
from bench.data import SCRATCH, timed, worker
from fewlabel.text.encoders import hub
from fewlabel.text.encoders.cache import only_in_memory
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.vectors.words import unit_rows
from support import environments

RELEASE = "1ce77e8"
ROOT, WORKERS = Path(__file__).parents[2], Path(__file__).with_name("workers")
_COMMAND = "import sys, fewlabel.cli; sys.exit(fewlabel.cli.main())"


@cache
def _library(version):
    """The folder that holds a version's package. The release is taken from git."""
    if version != RELEASE:
        return ROOT / "workflow"
    folder, archive = Path(SCRATCH.name, version), Path(SCRATCH.name, "release.tar")
    subprocess.run(["git", "archive", "--output", archive, version], cwd=ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "workflow"], check=True)
    return folder / "workflow"


def _python(library, *arguments, job=None):
    """What a new process prints, and its CPU seconds. It has an empty cache of vectors."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, *arguments],
            input=json.dumps(job),
            capture_output=True,
            text=True,
            cwd=folder,
            env=os.environ | {"FEWLABEL_CACHE": folder, "PYTHONPATH": str(library)},
        )
    assert not done.returncode, done.stderr[-3000:]
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


@cache
def _default_model(version, labels):
    """A version's default model for trec. Fitting it also compiles that version's kernels."""
    train, folder = suite_data.task("trec")[0], Path(SCRATCH.name, f"model-{version}-{labels}")
    known = train[train.draw0 < labels]
    job = {"texts": list(known.text), "labels": list(known.label), "folder": str(folder)}
    _python(_library(version), WORKERS / "save_default.py", job=job)
    return folder


def _predicted(library, folder, texts, *flags):
    job = {"folder": str(folder), "texts": texts}
    return json.loads(_python(library, *flags, WORKERS / "first_prediction.py", job=job)[0])


def first_prediction():
    """From a new process to its first prediction with the default model, against the release's.
    This version has only the packages that the model's folder lists."""
    texts, site = list(suite_data.task("trec")[1].text[:200]), Path(SCRATCH.name, "site")
    environments.only_with(_default_model("now", 60) / "requirements.txt", site)
    files = (
        Path(place, name) for place, _, names in os.walk(site, followlinks=True) for name in names
    )
    yield "packages for prediction", f"{sum(file.stat().st_size for file in files) >> 20} MB"
    for kind, labels in (("frozen", 60), ("fine-tuned", 150)):
        older = _default_model(RELEASE, labels)
        theirs = _predicted(_library(RELEASE), older, texts)
        ours = _predicted(site, _default_model("now", labels), texts[:1], "-S")
        share = ours["seconds"] / theirs["seconds"]
        yield f"{kind}: of the release's time", f"{share:.2f} ({ours['seconds']:.1f} s)"
        yield f"{kind}: peak memory", f"{ours['megabytes']} MB (release: {theirs['megabytes']})"
        with only_in_memory(), warnings.catch_warnings(action="ignore"):
            moved = np.abs(fewlabel.load(older).predict_proba(texts) - theirs["probabilities"])
        yield (
            f"{kind}: change in the probabilities of the release's model",
            f"at most {moved.max():.3f}; over 0.02 for {(moved.max(1) > 0.02).mean():.0%} of texts",
        )


def small_run():
    """`fewlabel run` on 60 labelled and 340 other short reports, against the release's."""
    reports, path = suite_data.task("radiology")[0].head(400), Path(SCRATCH.name, "reports.csv")
    labels = np.where(reports.label == "normal", "normal", "abnormal")
    reports[["text"]].assign(label=np.where(np.arange(400) < 60, labels, "")).to_csv(
        path, index=False
    )
    seconds = {}
    for version in (RELEASE, "now"):
        _default_model(version, 60)
        arguments = ["-c", _COMMAND, "run", path, "--out", "out", "--cores", "1"]
        seconds[version] = _python(_library(version), *arguments)[1]
    yield (
        "of the release's CPU time",
        f"{seconds['now'] / seconds[RELEASE]:.2f} ({seconds['now']:.0f} s)",
    )


def encoder_speed():
    """The default encoder against sentence-transformers with the same model, on texts that it
    reads whole too. They take four turns each, so that both meet the same load."""
    encoder, model = Encoder().load(True, {}), fewlabel.load(_default_model("now", 60))

    def encode(calls):
        return np.vstack([encoder.network.encode(encoder.splitter.split(some)) for some in calls])

    def predict(calls):
        with only_in_memory(), warnings.catch_warnings(action="ignore"):
            return [model.predict(some) for some in calls]

    sentences = list(suite_data.task("sst2")[0].text[:640])
    abstracts = list(suite_data.task("conditions")[0].text[:100])
    abstracts = np.array(abstracts)[encoder.splitter.split(abstracts).text_lengths < 512].tolist()
    questions = [[text] for text in suite_data.task("trec")[1].text[:60]]
    encode([["Warm up."]]), predict([["Who is it?"]])
    with _peer(hub.ENGLISH, encoder.model_.prompt) as peer:
        for kind, method, turns in (
            ("sentences in bulk", encode, [[sentences[turn::4]] for turn in range(4)]),
            ("abstracts in bulk", encode, [[abstracts[turn:48:4]] for turn in range(4)]),
            ("one short text", encode, [questions[turn::4] for turn in range(4)]),
            (
                "one short text, all of `predict`",
                predict,
                [questions[turn::4] for turn in range(4)],
            ),
        ):
            ours = theirs = 0
            for calls in turns:
                print(json.dumps(calls), file=peer.stdin, flush=True)
                answer = json.loads(peer.stdout.readline())
                found, seconds = timed(method, calls)
                ours, theirs = ours + seconds, theirs + answer["seconds"]
            each = 1000 * ours / sum(len(some) for calls in turns for some in calls)
            yield f"times faster, {kind}", f"{theirs / ours:.1f} ({each:.0f} ms a text)"
            if kind == "sentences in bulk":
                pair = unit_rows(found[:, : encoder.widths[0]]), np.array(answer["vectors"])
                mine, peers = (unit_rows(side - pair[1].mean(0)) for side in pair)
                yield "cosine with the peer's, centred", f"{(mine * peers).sum(1).mean():.3f}"


def _peer(*arguments):
    if not (python := os.environ.get("FEWLABEL_PEERS_PYTHON")):
        sys.exit("This benchmark needs the peers. Run it with `make bench`.")
    command = [python, WORKERS / "encoding_turns.py", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def against_setfit():
    """The default model against SetFit with the same encoder, on the first draw of labels. Neither
    gets unlabelled text. SetFit has one epoch of 2,000 pairs."""
    for labels in (50, 200):
        for name in ("trec", "sst2", "adverse"):
            yield from _beside_setfit(name, labels, 2000)


def _beside_setfit(name, labels, pairs):
    train, test = suite_data.task(name)
    known = train[train.draw0 < labels]
    job = {"texts": list(known.text), "labels": list(known.label), "test": list(test.text)}
    job |= {"unlabelled": [], "encoder": hub.ENGLISH, "prompt": hub.PINNED[hub.ENGLISH].prompt}
    # In a round, each example gets one pair within its class and one across classes.
    job["rounds"] = pairs // (2 * labels)
    ours, theirs = worker("first_fit", job, peer=False), worker("setfit_same_encoder", job)
    right = [np.array(test.label == found["predicted"]) for found in (ours, theirs)]
    lead = 100.0 * right[0] - 100.0 * right[1]
    margin = 1.96 * lead.std(ddof=1) / len(lead) ** 0.5
    yield (
        f"{name}, {labels} labels, {pairs:,} pairs",
        f"{100 * right[0].mean():.1f} / {100 * right[1].mean():.1f}, "
        f"lead {lead.mean():+.1f} ± {margin:.1f}; "
        f"{ours['seconds']:.0f} s / {theirs['seconds']:.0f} s",
    )


BENCHMARKS = [first_prediction, small_run, encoder_speed, against_setfit]
