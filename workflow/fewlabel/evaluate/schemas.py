"""The columns of the result tables."""

import pyarrow as pa


def _schema(text: str, **others: pa.DataType) -> pa.Schema:
    return pa.schema(dict.fromkeys(text.split(), pa.string()) | others)


_SCORE, _COUNT, _FLAG = pa.float64(), pa.int64(), pa.bool_()
_INTERVAL = {"ci_low": _SCORE, "ci_high": _SCORE}

# Each dataset's evaluation writes these, and `results/tables/` holds them for all datasets.
DATASET_TABLES = {
    "leaderboard": _schema(
        "dataset level model metric",
        value=_SCORE,
        **_INTERVAL,
        n_train=_COUNT,
        seconds=_SCORE,
        selected=_FLAG,
        dev_score=_SCORE,
    ),
    "per_label": _schema(
        "dataset level model label",
        precision=_SCORE,
        recall=_SCORE,
        f1=_SCORE,
        support=_COUNT,
        **_INTERVAL,
    ),
    "k_sweep": _schema(
        "dataset level model",
        fold=_COUNT,
        k=_COUNT,
        dev_score=_SCORE,
        test_score=_SCORE,
        chosen=_FLAG,
        **_INTERVAL,
        repeat=_COUNT,
    ),
    "comparisons": _schema("dataset level model other metric", difference=_SCORE, **_INTERVAL),
    "facts": _schema("dataset level model metric", value=_SCORE, **_INTERVAL),
}
LEARNING_CURVE = pa.schema(
    [
        *_schema("dataset level model", n_labels=_COUNT, seed=_COUNT),
        *_schema("metric", value=_SCORE),
    ]
)
# These are about the selected model alone.
VALIDATION_TABLES = {
    "operating_points": _schema(
        "dataset level model label metric",
        value=_SCORE,
        **_INTERVAL,
        threshold=_SCORE,
        target=pa.string(),
        target_value=_SCORE,
        promised=_FLAG,
    ),
    "subgroups": _schema(
        "dataset level model column subgroup metric",
        value=_SCORE,
        **_INTERVAL,
        n=_COUNT,
        too_small=_FLAG,
    ),
}
PREVALENCE = _schema(
    "dataset label", value=_SCORE, **_INTERVAL, naive=_SCORE, n_labelled=_COUNT, n_unlabelled=_COUNT
)
JOINED_TABLES = [*DATASET_TABLES, "learning_curve", *VALIDATION_TABLES, "prevalence"]
# The score on all documents, then on each resample: what paired comparisons are made from.
RESAMPLES = _schema("dataset level model metric", scores=pa.list_(_SCORE))
REPRODUCTION = pa.schema(
    [
        ("paper", pa.string()),
        ("table", _COUNT),
        *_schema("dataset level model metric", published=_SCORE, measured=_SCORE, **_INTERVAL),
        *_schema("differences departure"),
    ]
)
CLAIMS = _schema(
    "paper claim dataset level comparison metric verdict", difference=_SCORE, **_INTERVAL
)
