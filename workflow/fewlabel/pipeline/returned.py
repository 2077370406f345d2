"""The folder `reviewed/<dataset>/`, where files for review go once someone has filled them in."""

import json
import shutil
from pathlib import Path

from fewlabel.storage.files import sha256

FOLDER = "reviewed"
# Beside the files for review: their checksums as they were written.
CHECKSUMS = ".checksums.json"


def returned_files(dataset: str, directory: Path = Path()) -> list[str]:
    """The files in the folder, by name, without those that an editor leaves there."""
    files = sorted((directory / FOLDER / dataset).glob("*"))
    return [str(file) for file in files if file.is_file() and file.name[0] not in ".~"]


def edited_files(review: Path) -> list[Path]:
    """The files for review that have changed since they were written."""
    if not (review / CHECKSUMS).exists():
        return []
    written = json.loads((review / CHECKSUMS).read_text())
    files = [review / name for name in written]
    return [file for file in files if file.exists() and sha256(file) != written[file.name]]


def keep_copy(file: Path, dataset: str, directory: Path = Path()) -> Path | None:
    """Copy a file into the folder, after those that are there, unless it is one of them."""
    earlier = returned_files(dataset, directory)
    if sha256(file) in {sha256(Path(path)) for path in earlier}:
        return None
    copy = directory / FOLDER / dataset / f"{len(earlier) + 1:03}-{file.name}"
    while copy.exists():
        copy = copy.with_name(f"{copy.name[:3]}-{copy.name}")
    copy.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copyfile(file, copy))
