"""Look for a resource in the mirror, then in the user's cache, then at its publisher."""

import logging
import os
import shutil
from pathlib import Path

import platformdirs

from fewlabel.core.errors import InputError
from fewlabel.core.storage.compressed import sha256
from fewlabel.core.storage.provenance import versions
from fewlabel.ingest.downloads.content import fault
from fewlabel.ingest.downloads.sources import Resource

log = logging.getLogger("fewlabel")

MIRROR_VARIABLE, CACHE_VARIABLE = "FEWLABEL_MIRROR", "FEWLABEL_CACHE"
ATTEMPTS = 3
_TIMEOUT_SECONDS = 60


def cache_folder() -> Path:
    """Where downloads are kept for all of a user's projects."""
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("fewlabel"))


def locate(resource: Resource) -> Path:
    """The path of a resource's file, which has been verified and, if need be, downloaded."""
    mirror = os.environ.get(MIRROR_VARIABLE)
    if mirror and (path := Path(mirror, resource.file)).is_file():
        # A mirror may hold repacked copies, whose checksums are then in its own SHA256SUMS.
        expected = _listed(path) or resource.sha256
        if expected and sha256(path) != expected:
            raise InputError(f"{path}: its checksum is not {expected}. Replace or remove the file.")
        return path
    path = cache_folder() / resource.file
    if path.is_file() and not fault(resource, path, whole=False):
        return path
    advice = f"Get the file some other way, and set {MIRROR_VARIABLE} to the folder that holds it."
    if resource.url is None:
        raise InputError(f"{resource.file}: is in no mirror, and has no address. {advice}")
    log.info("downloading %s", resource.url)
    try:
        _download(resource, resource.url, path)
    except (OSError, ValueError) as error:  # the errors of requests are OSErrors
        raise InputError(
            f"{resource.file}: {ATTEMPTS} downloads from {resource.url} failed: {error}. {advice}"
        ) from error
    return path


def _download(resource: Resource, url: str, path: Path) -> None:
    """Download a resource. It gets its name in the cache only once it has been verified."""
    import pooch

    headers = {"User-Agent": f"fewlabel/{versions().get('fewlabel', '0')}"}

    def checked(url: str, partial: str, files: object) -> None:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, headers=headers)(url, partial, files)
        if problem := fault(resource, Path(partial), whole=True):
            raise ValueError(problem)

    path.unlink(missing_ok=True)
    files = pooch.Pooch(path.parent, "", {path.name: None}, {path.name: url}, ATTEMPTS - 1)
    files.fetch(path.name, downloader=checked)


def link(resource: Resource, target: Path) -> None:
    """Make the resource appear at `target`."""
    target.unlink(missing_ok=True)
    found = locate(resource).resolve()
    try:
        target.symlink_to(found)
    except OSError:  # Windows allows links only to some users
        shutil.copyfile(found, target)


def _listed(path: Path) -> str | None:
    sums = path.with_name("SHA256SUMS")
    lines = map(str.split, sums.read_text().splitlines()) if sums.exists() else ()
    return next((cells[0] for cells in lines if cells and cells[-1].lstrip("*") == path.name), None)
