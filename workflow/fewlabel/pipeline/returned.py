"""Files for review on their way back: kept in `reviewed/<dataset>/`, and never overwritten."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from fewlabel.core.storage.compressed import sha256

FOLDER = "reviewed"
# Beside the files for review: their checksums as they were written.
CHECKSUMS = ".checksums.json"
# What a run writes beside them, which nobody fills in.
_RESULTS = re.compile(r"(ranked|label_next|audit|doubtful_labels)\.parquet|screening\.json")
# What editors and file managers leave behind.
_LITTER = re.compile(r"[.~].*|.*(~|\.(tmp|bak|lnk|ini|db))|[0-9A-F]{8}", re.IGNORECASE)


def _files_in(folder: Path) -> list[Path]:
    return [f for f in sorted(folder.glob("*")) if f.is_file() and not _LITTER.fullmatch(f.name)]


def returned_files(dataset: str, directory: Path = Path()) -> list[Path]:
    """The files that are kept for a dataset, in the order in which they came."""
    return _files_in(directory / FOLDER / dataset)


def was_kept(file: Path) -> bool:
    """Whether a run put this file into the folder, and not a person."""
    return bool(re.match(r"\d{3}-", file.name))


def edited_files(review: Path) -> list[Path]:
    """The files in a folder for review that are not known to be as a run wrote them."""
    written: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        written = dict(json.loads((review / CHECKSUMS).read_text()))
    files = (file for file in _files_in(review) if not _RESULTS.fullmatch(file.name))
    return [file for file in files if sha256(file) not in written.values()]


def keep_copy(file: Path, dataset: str, directory: Path = Path()) -> Path | None:
    """Copy a file with its time into the folder, after those there, unless it is one of them."""
    earlier = returned_files(dataset, directory)
    if sha256(file) in map(sha256, earlier):
        return None
    copy = directory / FOLDER / dataset / f"{len(earlier) + 1:03}-{file.name}"
    while copy.exists():
        copy = copy.with_name(f"{copy.name[:3]}-{copy.name}")
    copy.parent.mkdir(parents=True, exist_ok=True)
    partial = copy.with_name(f".{copy.name}")
    shutil.copy2(file, partial)
    return partial.replace(copy)


def publish(fresh: Mapping[Path, Path], dataset: str) -> list[str]:
    """Put new files for review in place, by target. Those that were edited are kept first."""
    review, notes = next(iter(fresh)).parent, []
    for target, file in fresh.items():
        shutil.copyfile(file, review / f".{target.name}")
    for file in edited_files(review):
        if copy := keep_copy(file, dataset):
            notes.append(f"{file} was edited, and is kept as {copy}. The next run takes it in.")
    for target in fresh:
        (review / f".{target.name}").replace(target)
    (review / CHECKSUMS).write_text(
        json.dumps({to.name: sha256(file) for to, file in fresh.items()})
    )
    return notes
