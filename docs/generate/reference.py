"""The config's reference and the diagram, from the code."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import MISSING, fields, is_dataclass

from markup import table
from pydantic import TypeAdapter

import fewlabel
from fewlabel.core import bundle, registry
from fewlabel.pipeline.loading import read_yaml

HEADER = ["Key", "Default", "Meaning"]


def _describe(schema, name):
    own = schema["properties"][name]
    choices = own.get("enum") or own.get("items", {}).get("enum") or []
    meaning = " ".join(own.get("description", "").split())
    return meaning and meaning + (
        f" From: {', '.join(f'`{each}`' for each in choices)}." if choices else ""
    )


def _shown(value):
    return "`" + json.dumps(value).replace('"', "") + "`"


def settings(entry):
    """The keys of a section."""
    model = registry.resolve(f"fewlabel.{entry}")
    schema, top = model.model_json_schema(), read_yaml(bundle.ROOT / "config.yaml")
    rows = []
    for name, field in model.model_fields.items():
        if field.exclude and name != "provenance":  # the library passes it on, and no config does
            continue
        default = (
            top.get(name, {})
            if field.is_required()
            else field.get_default(call_default_factory=True)
        )
        shown = "" if isinstance(default, dict) else _shown(default)
        rows.append([f"`{name}`", shown, _describe(schema, name)])
    return table(HEADER, rows)


def _parameters(cls):
    """A table of what a class adds to its bases' parameters, or gives another default."""
    schemas = [TypeAdapter(own).json_schema() for own in cls.__mro__ if is_dataclass(own)]
    rows = []
    for field in fields(cls):
        if field.name in vars(cls).get("__annotations__", ()):
            meanings = (
                _describe(own, field.name) for own in schemas if field.name in own["properties"]
            )
            default = "" if field.default is MISSING else _shown(field.default)
            if meaning := next(filter(None, meanings), None):
                rows.append([f"`{field.name}`", default, meaning])
    return table(HEADER, rows) if rows else ""


def parameters(entry):
    """The parameters of one class."""
    return _parameters(registry.resolve(f"fewlabel.{entry}"))


def registered(kind):
    """Each name in a registry with its parameters, and then those that several share."""
    sections, shared = [], {}
    for name, entry in getattr(registry, kind).items():
        cls = registry.resolve(entry)
        sections += [f"### `{name}`", cls.__doc__.splitlines()[0], _parameters(cls)]
        for base in filter(is_dataclass, cls.__mro__[1:]):
            shared.setdefault(base, []).append(f"`{name}`")
    for base, names in shared.items():
        if own := _parameters(base):
            every = len(names) == len(getattr(registry, kind))
            sections += [f"### Shared by {'all' if every else ', '.join(names)}", own]
    return "\n\n".join(filter(None, sections))


def diagram():
    """The example's rules, without the arrows that a longer path implies."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", "-s", fewlabel.SNAKEFILE, "-d", folder]
        graph = subprocess.check_output(
            [*command, "--rulegraph", "mermaid-js"], text=True, stderr=subprocess.DEVNULL
        )
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", graph)}
    edges = {edge for edge in edges if edge[1] != "all"}

    def after(rule):
        return {far for near, own in edges if near == rule for far in {own} | after(own)}

    direct = [(a, b) for a, b in sorted(edges) if not any(b in after(own) for own in after(a))]
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {a} --> {b}" for a, b in direct), "```"])
