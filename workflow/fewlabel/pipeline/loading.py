"""Merge an overlay over the defaults, and check the result with messages that name the key."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.core.settings import naming, suggest
from fewlabel.pipeline.config import SECTIONS, Config

_PATH_KEYS = ("path", "included", "classes", "unlabelled", "predict", "reviewed", "folder")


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


def look_up(table: Mapping[str, Any], name: Any, key: str) -> Any:
    """The entry that the config's `key` names."""
    if not isinstance(name, str) or name not in table:
        raise InputError(
            f"In the config, `{key}` names {name!r}, which is not defined. "
            + suggest(str(name), table)
        )
    return table[name]


def read_overlay(path: Path) -> dict[str, Any]:
    """A user's config. Relative paths start from its folder, or else from the current one."""
    try:
        config = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            f"{path}{place}: this is not valid YAML ({problem}). Correct it."
        ) from error
    if not isinstance(config, dict):
        raise InputError(f"{path}: a config is a list of `key: value` lines. Correct it.")
    anchored: dict[str, Any] = _anchored(config, path.parent, False)
    return anchored


def _anchored(value: Any, folder: Path, is_path: bool) -> Any:
    if isinstance(value, dict):
        of_files = (
            is_path
            and not any(isinstance(item, dict) for item in value.values())
            and "path" not in value
        )
        return {
            key: _anchored(item, folder, of_files or key in _PATH_KEYS)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_anchored(item, folder, is_path) for item in value]
    if is_path and isinstance(value, str):
        found = (own for own in (folder / value, Path(value)) if os.path.exists(own))  # noqa: PTH110
        return next((str(own.absolute()) for own in found), value)
    return value
