"""The config's keys, types and limits."""

from typing import Annotated, Any, Literal

from pydantic import Field

from fewlabel.core.corpus import Level
from fewlabel.core.metrics import Metric
from fewlabel.core.settings import NAME_PATTERN, OneOrMore, Settings
from fewlabel.evaluate.study import Study
from fewlabel.evaluate.validation.settings import ReviewSettings
from fewlabel.ingest.downloads.sources import Resource
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.text.encoders.effort import Effort

Name = Annotated[str, Field(pattern=NAME_PATTERN)]


DEFAULT_MODELS = ["tfidf-svm", "stack", "stack-encoder"]


class CurveSettings(Settings):
    """Learning curves: scores with fewer labels, and the other documents as unlabelled text."""

    models: OneOrMore[str] | None = None
    """By default, those of the dataset's models that train no vectors, or else its first."""
    budgets: OneOrMore[Annotated[int, Field(ge=10)]] | None = None
    """Numbers of labelled documents. By default, the last three of 25, 50, 100, … that fit."""
    seeds: int = Field(3, ge=0)
    """Draws of each budget, which take turns among the folds. 0 turns the curves off."""


class DatasetSettings(SourceSettings):
    """A dataset, and what to do with it."""

    models: OneOrMore[str] = Field(default=DEFAULT_MODELS, min_length=1)
    """The models to compare."""
    save: str | None = None
    """Make this one of them the final model, whichever scores best."""
    predict: OneOrMore[str] = Field(default=[])
    """Files for the selected model to predict."""
    levels: OneOrMore[Level] | None = Field(None, min_length=1)
    """The levels to score. By default, all that have labels."""
    multi_label: bool = False
    """Treat the task as multi-label even though every row has one label."""
    folds: int | None = Field(None, ge=2)
    """Overrides the config's `folds`."""
    repeats: dict[str, Annotated[int, Field(ge=1)]] = Field(default={})
    """Overrides the config's `repeats` for the models that it names."""
    select_by: Metric | None = None
    """Overrides the config's `select_by`."""
    vectors: str = "trained"
    """The word vectors of the models and clusters that name none."""
    concepts: OneOrMore[str] = Field(default=["clusters"])
    """The concept sources of the models that name none."""
    learning_curve: CurveSettings | None = None
    """Replaces the config's `learning_curve`."""
    batch: bool = False
    """Fit a family's models in one job for each fold. For many models on little data."""
    differences: str | None = None
    """How this dataset differs from the paper's, in a study."""


class Config(Settings):
    """The merged config. `config.yaml` holds the defaults."""

    run: OneOrMore[str] = Field(min_length=1)
    """The datasets to run. An overlay that has `datasets` and no `run` runs all of its own."""
    results_dir: str
    """Where the results go."""
    work_dir: str
    """Where intermediate files, logs and benchmarks go."""
    seed: int = Field(ge=0, lt=2**31)
    """Seeds the folds, the samples and the fits."""
    repeats: int = Field(ge=1)
    """Fit each fold this many times, with further seeds, and report the mean."""
    folds: int = Field(ge=2)
    """Folds of cross-validation, for data without a split of its own."""
    inner_folds: int = Field(ge=2)
    """Folds within a training set, on which a model makes its choices."""
    score_on: Literal["test", "dev"]
    """With `dev`, a fixed split is scored on dev, or a fifth of train, and test goes unused."""
    select_by: Metric | None
    """Tunes and selects models. By default average precision, or micro-F1 if none is positive."""
    bootstrap: int = Field(ge=20)
    """Resamples of the documents behind each interval."""
    device: Literal["cpu", "cuda"]
    """Where neural models train, and where texts are encoded."""
    effort: Effort
    """How much encoders are fine-tuned: `quick` does none."""
    encode_shards: int = Field(ge=1)
    """The parallel jobs among which a dataset's texts are shared out for encoding."""
    skip_models: OneOrMore[str]
    """Models to leave out of every dataset."""
    final_model: bool
    """Fit the selected model on all labelled data, and predict with it."""
    quote_text: bool
    """Set to false to keep all words of your texts out of the report."""
    learning_curve: CurveSettings
    """Which learning curves to measure."""
    review: ReviewSettings
    """What to suggest for labelling, and what a screening threshold is to promise."""
    study: Study | None
    """A paper whose figures to set beside the measured ones."""
    datasets: dict[Name, DatasetSettings]
    """Datasets by name."""
    models: dict[Name, dict[str, Any]]
    """Models by name: a `family` and its parameters."""
    vectors: dict[Name, dict[str, Any]]
    """Word vectors by name: a `source` and its parameters."""
    concepts: dict[Name, dict[str, Any]]
    """Concept sources by name: a `source` and its parameters."""
    sources: dict[Name, Resource]
    """The files behind `resource:NAME`. `resources/sources.yaml` holds the defaults."""
    provenance: dict[str, Any] | None = Field(None, exclude=True)
    """Ignored. `run_config.yaml` keeps versions and checksums here, and is a valid config."""


SECTIONS: list[type[Settings]] = [Config, DatasetSettings, CurveSettings, ReviewSettings]
