"""Merge an overlay over the defaults, and check the result with messages that name the key."""

from collections.abc import Mapping
from typing import Any

import yaml

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.core.settings import naming, suggest
from fewlabel.pipeline.config import SECTIONS, Config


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
