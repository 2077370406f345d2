"""Which store of a working directory serves a dataset, and whether it has changed."""

from contextlib import closing
from pathlib import Path

from fewlabel.project.store.database import Store
from fewlabel.project.store.entries import DIRECT
from fewlabel.project.store.schema import FILE


def store_path(directory: Path, dataset: str | None) -> Path:
    """`labels.sqlite`, unless that holds the labels of other datasets in the same directory."""
    path = directory / FILE
    if dataset is None or not path.exists():
        return path
    with closing(Store(path)) as store:
        served = store.settings().get("datasets", [dataset])
    return path if dataset in served else path.with_stem(f"{path.stem}-{dataset}")


def revision(path: Path) -> list[int]:
    """Changes with all that does not come from a file, which a job's other parameters cover."""
    if not path.exists():
        return [0, 0]
    with closing(Store(path)) as store:
        select = "SELECT coalesce(max(number), 0) FROM decisions WHERE origin = ?"
        return [store.query(select, [DIRECT])[0][0], store.settings().get("edits", 0)]
