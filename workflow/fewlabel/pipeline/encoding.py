"""Encoding as jobs: which texts a dataset needs, their shards, and how long the run will take."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.storage import objects, tables
from fewlabel.text.encoders import cache
from fewlabel.text.encoders.effort import Effort, schedule
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.sample import encoded_sample
from fewlabel.text.preprocess.corpus_file import read_corpus

# For the estimate: the texts that are timed; what a token of fine-tuning costs, in tokens of
# encoding; and the seconds of all else that goes with one training set. Measured on the suite.
_TIMED_TEXTS, _TUNING_COST, _SECONDS_A_FIT = 12, 3.5, 25


@dataclass
class TextsToEncode:
    """A dataset's distinct texts. Those of `training` are not repeated in `records`."""

    training: list[str]
    records: list[str]
    # The labelled rows, on the level of the input.
    labelled: list[str]
    english: bool


def texts_to_encode(inputs: Any, wanted: Mapping[str, Any]) -> TextsToEncode:
    """From a job's inputs `tokens`, `pool` and `candidates`, and the plan's choice of texts."""
    corpus = read_corpus(Path(inputs.tokens))
    labelled = corpus.row_texts("sentence" if wanted["sentences"] else "document")
    pool = encoded_sample(read_corpus(Path(inputs.pool)), wanted["unlabelled"])
    training = dict.fromkeys([*corpus.texts, *labelled, *pool.texts])
    ranked = tables.read(Path(inputs.candidates), ["text"])["text"] if wanted["records"] else None
    records = dict.fromkeys(ranked.to_pylist() if ranked else ())
    others = [text for text in records if text not in training]
    return TextsToEncode(list(training), others, labelled, corpus.words.english)


def write_shard(encoder: Encoder, texts: list[str], path: str) -> None:
    """Encode texts, and store their vectors with their keys. A missing encoder stores none."""
    keys = [] if encoder.missing_ else encoder.keys(texts)
    vectors = encoder.vectors(texts) if keys else np.empty((0, 0), np.float32)
    objects.save([[key.hex() for key in keys], vectors], Path(path))


def estimate(encoder: Encoder, texts: TextsToEncode, fits: int, effort: Effort) -> str:
    """How long the run will take, from the time that a few of its texts take here."""
    everything = texts.training + texts.records
    keys = encoder.keys(everything)
    cached = cache.look_up(keys).keys()
    new = [text for text, key in zip(everything, keys, strict=True) if key not in cached]
    sample = [text[:5000] for text in everything[:: max(len(everything) // _TIMED_TEXTS, 1)]]
    pieces = encoder.splitter.split(sample)
    encoder.network.encode(encoder.splitter.split(["Start it first."]))
    start = time.perf_counter()
    encoder.network.encode(pieces)
    a_token = (time.perf_counter() - start) / pieces.lengths.sum()
    tokens_a_character = pieces.lengths.sum() / max(sum(map(len, sample)), 1)
    tokens = tokens_a_character * sum(map(len, new))
    lengths = np.array([tokens_a_character * len(text) for text in texts.labelled])
    if plan := schedule(effort, lengths):
        tokens += fits * (_TUNING_COST * plan.folds * plan.tokens + lengths.sum())
        tokens += 2 * tokens_a_character * sum(map(len, everything))
    minutes = (a_token * tokens + fits * _SECONDS_A_FIT) / 60
    advice = " --fast, or --models tfidf-svm,stack, takes less." if minutes > 60 else ""
    return (
        f"{encoder.card_['name']} has {len(new):,} new texts to read. Expect the run to take about "
        f"{np.ceil(minutes):.0f} minutes on one core, or {np.ceil(minutes / 2):.0f} on two.{advice}"
    )
