"""Copies of a project: a zip file on request, and rolling copies while it is worked on."""

import re
import shutil
import tempfile
import time
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.writers.tables import replacing
from fewlabel.project.store.database import Store, creating
from fewlabel.project.store.schema import FILE

BACKUPS, ATTACHMENTS = "backups", "attachments"
# A rolling copy is made this often. The latest few are kept, and the last of each recent day.
EVERY_SECONDS, KEPT, KEPT_DAYS = 30 * 60, 3, 5
_ATTACHMENT = re.compile(rf"{ATTACHMENTS}/[0-9a-f]{{64}}(\.\w{{1,8}})?")


def write_backup(store: Store, path: Path) -> None:
    """Write a zip file with the store and the attachments, which is all that cannot be remade."""
    if path.suffix.lower() != ".zip":
        raise InputError(f"{path}: a backup's name must end in .zip.")
    with replacing(path) as partial, tempfile.TemporaryDirectory(dir=path.parent) as folder:
        store.copy_to(copy := Path(folder, FILE))
        with zipfile.ZipFile(
            partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.write(copy, FILE)
            for file in sorted((store.path.parent / ATTACHMENTS).glob("*")):
                if _ATTACHMENT.fullmatch(name := f"{ATTACHMENTS}/{file.name}"):
                    archive.write(file, name)


def restore_backup(path: Path, folder: Path) -> None:
    """Make a project in a folder that has none, from a zip file or from a rolling copy."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if (folder / FILE).exists():
        raise InputError(f"{folder}: has a project already. Restore into another folder.")
    with creating(folder / FILE) as partial:
        try:
            if zipfile.is_zipfile(path):
                _unpack(path, partial)
            else:
                with closing(Store(path)) as store:
                    store.copy_to(partial)
            with closing(Store(partial)) as store:
                whole = store.query("PRAGMA quick_check") == [("ok",)]
        except (KeyError, RuntimeError, zipfile.BadZipFile, zlib.error, InputError):
            whole = False
        if not whole:
            raise InputError(
                f"{path}: this is no whole backup of a project that this version of fewlabel can "
                "open. Choose another backup."
            )


def _unpack(path: Path, store: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        names = list(filter(_ATTACHMENT.fullmatch, archive.namelist()))
        needed = sum(archive.getinfo(name).file_size for name in [FILE, *names])
        if needed > shutil.disk_usage(store.parent).free:
            raise OSError(f"{path}: unpacked, it takes {needed >> 20:,} MB. Free some space.")
        with archive.open(FILE) as packed, store.open("wb") as file:
            shutil.copyfileobj(packed, file)
        archive.extractall(store.parent, names)


def rolling_copies(store: Path) -> list[Path]:
    """The automatic copies of a store, oldest first."""
    return sorted((store.parent / BACKUPS).glob(f"{store.stem}-{'[0-9]' * 8}-*.sqlite"))


def roll(store: Store) -> None:
    """Make a rolling copy if one is due. A failure is passed over, since the store is whole."""
    with suppress(OSError, InputError):
        copies = rolling_copies(store.path)
        if copies and abs(time.time() - copies[-1].stat().st_mtime) < EVERY_SECONDS:
            return
        name = f"{store.path.stem}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}.sqlite"
        copies.append(store.path.parent / BACKUPS / name)
        with replacing(copies[-1]) as partial:
            store.copy_to(partial)
        last_of_day = {copy.stem.split("-")[-2]: copy for copy in copies}
        kept = {*copies[-KEPT:], *list(last_of_day.values())[-KEPT_DAYS:]}
        for copy in set(copies) - kept:
            copy.unlink()
