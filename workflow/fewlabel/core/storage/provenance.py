"""What is needed to repeat a run: the merged config, versions, and the checksums of the inputs."""

import hashlib
import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from fewlabel.core.storage.compressed import sha256

_PACKAGES = (
    "fewlabel",
    "snakemake",
    "numpy",
    "scipy",
    "scikit-learn",
    "onnxruntime",
    "torch",
    "transformers",
    "gensim",
    "numba",
    "pot",
    "nltk",
    "pyarrow",
)


def versions() -> dict[str, str]:
    """The versions of Python and of the installed libraries that results depend on."""
    installed = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            installed[name] = metadata.version(name)
    return installed


def write_run_config(config: Mapping[str, Any], inputs: Mapping[str, Path], out: Path) -> None:
    """Write a file that can be given to `--configfile` again."""
    checksums = {name: checksum(path) for name, path in inputs.items()}
    record = {**config, "provenance": {"versions": versions(), "sha256": checksums}}
    out.write_text(yaml.safe_dump(record, sort_keys=False, allow_unicode=True), "utf-8")


def checksum(path: Path) -> str:
    """The SHA-256 of a file, or of a folder's names and files."""
    if path.is_file():
        return sha256(path)
    listing = [
        (str(file.relative_to(path)), sha256(file))
        for file in sorted(path.rglob("*"))
        if file.is_file()
    ]
    return hashlib.sha256(repr(listing).encode()).hexdigest()
