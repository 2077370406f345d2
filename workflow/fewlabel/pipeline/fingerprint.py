"""A checksum of the library code that a job runs, so that an edit reruns only those jobs."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from fewlabel.core import bundle
from fewlabel.core.estimator import Estimator

_IMPORT = re.compile(r"^\s*from (fewlabel[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_ENTRY = re.compile(r'"(fewlabel[\w.]+):\w+"')
# The registry names every family, but a job runs only those of its own estimators.
_UNFOLLOWED = bundle.LIBRARY / "core" / "registry.py"


def fingerprint(script: str, *estimators: Estimator) -> str:
    """A digest of all that a script and its estimators import from the library."""
    modules = frozenset(type(estimator).__module__ for estimator in _nested(estimators))
    return _digest(script, modules)


@cache
def _digest(script: str, modules: frozenset[str]) -> str:
    pending = [bundle.ROOT / "workflow" / "scripts" / f"{script}.py", *_files(modules)]
    seen: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in seen and path != _UNFOLLOWED:
            seen[path], imported = _scan(path)
            pending += imported
    return hashlib.sha256("".join(sorted(seen.values())).encode()).hexdigest()[:16]


@cache
def _scan(path: Path) -> tuple[str, list[Path]]:
    source = path.read_text("utf-8")
    names = _ENTRY.findall(source)
    for module, imported in _IMPORT.findall(source):
        names += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", imported))]
    source += "".join(
        template.read_text("utf-8") for template in sorted(path.parent.glob("templates/*"))
    )
    return hashlib.sha256(source.encode()).hexdigest(), list(_files(names))


def _files(modules: Iterable[str]) -> Iterator[Path]:
    """The files of those that are modules of the library, apart from its top, the public API."""
    for module in modules:
        if "." in module:
            stem = bundle.LIBRARY.joinpath(*module.split(".")[1:])
            yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))


def _nested(values: Iterable[Any]) -> Iterator[Estimator]:
    for value in values:
        if isinstance(value, Estimator):
            yield value
            yield from _nested(value.parameters().values())
        elif isinstance(value, dict):
            yield from _nested(value.values())
