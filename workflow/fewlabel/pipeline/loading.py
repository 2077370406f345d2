"""Merge an overlay over the defaults, and check the result with messages that name the key."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import yaml
from pydantic import ValidationError

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.config import NAME_PATTERN, SECTIONS, Config


def read_yaml(path: Any) -> dict[str, Any]:
    """A YAML file of the workflow's own."""
    content: dict[str, Any] = yaml.load(
        path.read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    )
    return content


def merge(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    """As Snakemake merges: mappings deeply, and everything else by replacement."""
    merged = dict(base)
    for key, value in overlay.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both else value
    return merged


def load_config(overlay: Mapping[str, Any]) -> Config:
    """The defaults with `overlay` on top."""
    defaults = read_yaml(bundle.ROOT / "config.yaml")
    defaults["sources"] = read_yaml(bundle.ROOT / "resources" / "sources.yaml")
    if isinstance(overlay.get("datasets"), Mapping):
        defaults["run"] = list(overlay["datasets"])
    with naming("", [key for section in SECTIONS for key in section.model_fields]):
        return Config.model_validate(merge(defaults, overlay))


@contextmanager
def naming(prefix: str, known: Iterable[str], where: str = "In the config") -> Iterator[None]:
    """Turn pydantic's errors into one that gives each key's place in the config."""
    try:
        yield
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(
                filter(None, [prefix, *(str(step) for step in problem["loc"] if step != "[key]")])
            )
            if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
                problems.append(
                    f"`{key}` is an unknown key. {suggest(str(problem['loc'][-1]), known)}"
                )
            elif problem["type"] == "missing":
                problems.append(f"`{key}` is missing. Add it.")
            elif problem["type"] == "string_type" and isinstance(problem["input"], bool):
                problems.append(
                    f"`{key}` was read as {problem['input']}. Put words such as yes, no, on and "
                    "off in quotation marks."
                )
            elif problem.get("ctx", {}).get("pattern") == NAME_PATTERN:
                problems.append(
                    f"`{key}` is no usable name. Use letters, digits and _ . + - alone."
                )
            else:
                problems.append(f"`{key}` cannot be {problem['input']!r}. {problem['msg']}.")
        raise InputError("\n".join(f"{where}, {problem}" for problem in problems)) from None


def suggest(wrong: str, known: Iterable[str]) -> str:
    """Advice on what was meant."""
    names = sorted(set(known))
    if close := difflib.get_close_matches(wrong, names, 1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(names)}."


def look_up(table: Mapping[str, Any], name: Any, key: str) -> Any:
    """The entry that the config's `key` names."""
    if not isinstance(name, str) or name not in table:
        raise InputError(
            f"In the config, `{key}` names {name!r}, which is not defined. "
            + suggest(str(name), table)
        )
    return table[name]


def reading_settings(files: Any, options: Mapping[str, Any]) -> SourceSettings:
    """The settings for files and for the flags of `fewlabel check`, given as Python values."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    known = [*Columns.model_fields, "included", "classes"]
    for name in sorted(options.keys() - known):
        raise InputError(f"`{name}` is no option for reading. {suggest(name, known)}")
    with naming("", known, "In the options"):
        return SourceSettings(path=plain(files), **plain(options))
