"""A corpus as a Parquet file with a row for each document."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.storage import tables
from fewlabel.core.words import WordTable

SCHEMA = pa.schema(
    {
        "text": pa.large_string(),
        "keywords": tables.STRINGS,
        "tokens": pa.list_(pa.dictionary(pa.int32(), pa.string())),
        "starts": pa.list_(pa.int32()),
        "ends": pa.list_(pa.int32()),
        "sentence_lengths": pa.list_(pa.int32()),
    }
)


def write_corpus(corpus: Corpus, path: Path) -> None:
    """Store every token with its character offsets."""
    bounds = corpus.bounds("document").astype(np.int32)
    spellings = pa.array(corpus.words.spellings, pa.string())
    lengths = np.diff(corpus.sentence_bounds).astype(np.int32)
    columns = [
        corpus.texts,
        corpus.keywords,
        pa.ListArray.from_arrays(bounds, pa.DictionaryArray.from_arrays(corpus.tokens, spellings)),
        pa.ListArray.from_arrays(bounds, corpus.spans[:, 0]),
        pa.ListArray.from_arrays(bounds, corpus.spans[:, 1]),
        pa.ListArray.from_arrays(corpus.document_bounds.astype(np.int32), lengths),
    ]
    header = {"fewlabel": json.dumps({"english": corpus.words.english})}
    # One row group with one dictionary, which then comes back as the word table.
    pq.write_table(
        pa.table(columns, schema=SCHEMA.with_metadata(header)),
        path,
        row_group_size=len(corpus) + 1,
        dictionary_pagesize_limit=2**30,
    )


def read_corpus(path: Path) -> Corpus:
    """Read what `write_corpus` wrote."""
    table = tables.read(path)
    tokens, starts, ends, lengths = (table[name].combine_chunks() for name in SCHEMA.names[2:])
    return Corpus(
        table["text"].to_pylist(),
        table["keywords"].to_pylist(),
        WordTable(tokens.values.dictionary.to_pylist(), tables.read_header(path)["english"]),
        np.from_dlpack(tokens.values.indices),
        np.column_stack([np.from_dlpack(starts.values), np.from_dlpack(ends.values)]),
        ragged.bounds_of(np.from_dlpack(lengths.values)),
        np.from_dlpack(lengths.offsets).astype(np.int64),
    )
