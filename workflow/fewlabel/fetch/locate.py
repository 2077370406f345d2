"""Look for a resource in the mirror, then in the user's cache, then at its publisher."""

import hashlib
import http.client
import logging
import os
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import platformdirs

from fewlabel.errors import InputError
from fewlabel.fetch.sources import Source

log = logging.getLogger("fewlabel")

MIRROR_VARIABLE, CACHE_VARIABLE = "FEWLABEL_MIRROR", "FEWLABEL_CACHE"
# Seconds to wait before each attempt.
PAUSES = (0, 2, 10)
_TIMEOUT = 60
_BLOCK = 2**20


def sha256(path: Path) -> str:
    """A file's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def locate(source: Source) -> Path:
    """The checked file."""
    mirror = os.environ.get(MIRROR_VARIABLE)
    if mirror and (path := Path(mirror, source.file)).is_file():
        # A mirror may hold repacked copies, and then vouches for them in its own SHA256SUMS.
        expected = _listed(path) or source.sha256
        if expected and sha256(path) != expected:
            raise InputError(f"{path}: its checksum is not {expected}. Replace or remove the file.")
        return path
    path = Path(
        os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("fewlabel"), source.file
    )
    if path.is_file() and (source.sha256 is None or sha256(path) == source.sha256):
        return path
    advice = f"Get the file some other way, and set {MIRROR_VARIABLE} to the folder that holds it."
    if source.url is None:
        raise InputError(f"{source.file}: is in no mirror, and has no address. {advice}")
    for pause in PAUSES:
        time.sleep(pause)
        problem = _download(source.url, source.sha256, path)
        if problem is None:
            return path
        log.info("%s: %s", source.url, problem)
    raise InputError(
        f"{source.file}: {len(PAUSES)} downloads from {source.url} failed: {problem}. {advice}"
    )


def link(source: Source, target: Path) -> None:
    """Make the resource appear at `target`."""
    target.unlink(missing_ok=True)
    target.symlink_to(locate(source).resolve())


def _listed(path: Path) -> str | None:
    sums = path.with_name("SHA256SUMS")
    lines = map(str.split, sums.read_text().splitlines()) if sums.exists() else ()
    return next((cells[0] for cells in lines if cells and cells[-1].lstrip("*") == path.name), None)


def _download(url: str, checksum: str | None, path: Path) -> str | None:
    """Write `path` whole or not at all. Returns what went wrong."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        try:
            with (
                urllib.request.urlopen(url, timeout=_TIMEOUT) as response,
                partial.open("wb") as file,
            ):
                expected = int(response.headers.get("Content-Length", 0))
                while block := response.read(_BLOCK):
                    file.write(block)
                    if file.tell() % (100 * _BLOCK) == 0:
                        log.info("%s: %d of %d MB", path.name, file.tell() >> 20, expected >> 20)
        except (
            urllib.error.URLError,
            http.client.HTTPException,
            ConnectionError,
            TimeoutError,
        ) as error:
            return str(error) or type(error).__name__
        if partial.stat().st_size < expected:
            return f"it was cut after {partial.stat().st_size} of {expected} bytes"
        if checksum and sha256(partial) != checksum:
            return "its checksum is not the publisher's"
        partial.replace(path)
    return None
