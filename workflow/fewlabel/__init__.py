"""Text classification where labels are scarce."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fewlabel.core import bundle
from fewlabel.core.caches import ensure_writable_caches
from fewlabel.core.errors import InputError

if TYPE_CHECKING:
    from fewlabel.api.classifier import TextClassifier
    from fewlabel.api.functions import load, read
    from fewlabel.api.project import Project

__all__ = ["SNAKEFILE", "InputError", "Project", "TextClassifier", "load", "read"]

# Before any library reads the environment.
ensure_writable_caches()

# For the `snakefile:` of a Snakemake `module`.
SNAKEFILE = str(bundle.ROOT / "Snakefile")

# Imported on first use, so that `import fewlabel` and `fewlabel --help` stay instant.
_MODULES = {
    "Project": "api.project",
    "TextClassifier": "api.classifier",
    "load": "api.functions",
    "read": "api.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fewlabel' has no attribute {name!r}")
    return getattr(import_module(f"fewlabel.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
