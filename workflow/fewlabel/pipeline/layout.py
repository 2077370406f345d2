"""Where every file of a run is. A name left out gives the pattern for a rule's output."""

from dataclasses import dataclass

SHARED = "shared"
# The files under `review/<dataset>/`, by the names that the rule gives them.
_LISTS = ("label_next", "doubtful_labels", "ranked", "audit")
FIXED_FILES = {f"{name}_parquet": f"{name}.parquet" for name in _LISTS} | {
    "screening": "screening.json"
}
# People fill these in, so no job may simply remove them.
EDITABLE_FILES = {f"{name}_xlsx": f"{name}.xlsx" for name in _LISTS} | {"ranked_ris": "ranked.ris"}
REVIEW_FILES = FIXED_FILES | EDITABLE_FILES


@dataclass
class Layout:
    """Paths under the working directory."""

    work: str
    results: str

    def resource(self, resource: str = "{resource}", file: str = "{file}") -> str:
        """A link to a named resource."""
        return f"{self.work}/resources/{resource}/{file}"

    def data(self, file: str, dataset: str = "{dataset}") -> str:
        """A file that all of a dataset's folds share."""
        return f"{self.work}/datasets/{dataset}/{file}"

    def fold(self, file: str, dataset: str = "{dataset}", set: str = "{set}") -> str:
        """A file of one training set."""
        return self.data(f"{set}/{file}", dataset)

    def stage(self, folder: str, scope: str = "{scope}", key: str = "{key}") -> str:
        """A fitted stage, or its layer. `scope` is SHARED, or `datasets/DATASET[/SET]`."""
        return f"{self.work}/{scope}/{folder}/{key}.safetensors"

    def encoder_status(self, dataset: str = "{dataset}", key: str = "{key}") -> str:
        """Which encoder a dataset got, or why it got none."""
        return self.data(f"encoder/{key}.json", dataset)

    def shard(
        self, texts: str, dataset: str = "{dataset}", key: str = "{key}", shard: str = "{shard}"
    ) -> str:
        """A shard of the vectors of a dataset's `training` text, or of its unlabelled `records`."""
        return self.data(f"encode/{key}/{texts}-{shard}.safetensors", dataset)

    def result(self, file: str) -> str:
        """A file for the user."""
        return f"{self.results}/{file}"

    def table(self, name: str) -> str:
        """A result table."""
        return self.result(f"tables/{name}.parquet")

    def review(self, file: str, dataset: str = "{dataset}") -> str:
        """A file for a person to work through."""
        return self.result(f"review/{dataset}/{file}")

    def last_results(self) -> str:
        """Where the results of the last finished run are kept."""
        return f"{self.work}/last-results"

    def log(self, job: str) -> str:
        """A job's output and traceback."""
        return f"{self.work}/logs/{job}.log"

    def benchmark(self, job: str) -> str:
        """A job's time and memory."""
        return f"{self.work}/benchmarks/{job}.tsv"
