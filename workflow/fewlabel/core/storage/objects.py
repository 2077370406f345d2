"""Save and load fitted objects without pickle.

An object is a JSON tree whose arrays are the tensors of a safetensors file. Loading builds only
subclasses of `Stored`, by setting their attributes, so it never runs code from the file.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from fewlabel.core import registry
from fewlabel.core.storage.migrations import FORMAT_VERSION, migrate
from fewlabel.core.stored import Stored


def save(value: Any, path: Path) -> None:
    """Write `value` to one safetensors file."""
    writer = _TreeWriter()
    tree = json.dumps(writer.write(value))
    # safetensors makes its files private. An empty file shows what the user's umask allows.
    path.touch()
    mode = path.stat().st_mode
    save_file(writer.arrays, path, metadata={"tree": tree})
    path.chmod(mode)


def load(path: Path, version: int = FORMAT_VERSION) -> Any:
    """Read what `save` wrote in this format version."""
    with safe_open(path, framework="numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        tree = json.loads(file.metadata()["tree"], object_hook=lambda node: migrate(node, version))
    return _TreeReader(arrays).read(tree)


def describe(value: Any) -> str:
    """An unfitted object as JSON. Equal objects give equal strings."""
    return json.dumps(_TreeWriter(share=False).write(value))


def restore(description: str) -> Any:
    """The object that `describe` described."""
    return _TreeReader({}).read(json.loads(description))


def stored_parts(value: Any) -> Iterator[Stored]:
    """Every object that `save` would write for `value`, once for each place that holds it."""
    if isinstance(value, Stored):
        yield value
        value = [item for name, item in vars(value).items() if name[0] != "_"]
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from stored_parts(item)


def _class_of(tag: str) -> type[Stored]:
    """The class with this tag. Modules are imported only until it is found, the likeliest first."""
    tables = (registry.FAMILIES, registry.CONCEPTS, registry.VECTORS)
    entries = [entry for table in tables for entry in table.items()]
    if tag not in Stored.classes_by_tag:
        for _, entry in sorted(entries, key=lambda entry: not tag.endswith(f"/{entry[0]}")):
            registry.resolve(entry)
            if tag in Stored.classes_by_tag:
                break
        else:
            registry.import_all()
    return Stored.classes_by_tag[tag]


class _TreeWriter:
    def __init__(self, share: bool = True) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        # Whether an object that occurs twice is written once, and then referred to by its number.
        self.share = share
        self.numbers: dict[int, int] = {}

    def write(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bool | int | float):
            return value
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, list | tuple):
            return [self.write(item) for item in value]
        if isinstance(value, dict):
            return {"dict": [[self.write(key), self.write(item)] for key, item in value.items()]}
        if isinstance(value, np.ndarray):
            name = str(len(self.arrays))
            self.arrays[name] = np.require(value, requirements="C")
            return {"array": name}
        if not (isinstance(value, Stored) and value.tag):
            raise TypeError(f"cannot store a {type(value).__name__}")
        if id(value) in self.numbers:
            return {"same": self.numbers[id(value)]}
        if self.share:
            self.numbers[id(value)] = len(self.numbers)
        fields = {name: self.write(item) for name, item in vars(value).items() if name[0] != "_"}
        return {"tag": value.tag, "fields": fields}


class _TreeReader:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.objects: list[Stored] = []

    def read(self, node: Any) -> Any:
        match node:
            case list():
                return [self.read(item) for item in node]
            case {"dict": pairs}:
                return {key: self.read(item) for key, item in pairs}
            case {"array": name}:
                return self.arrays[name]
            case {"same": number}:
                return self.objects[number]
            case {"tag": tag, "fields": fields}:
                made: Stored = object.__new__(_class_of(tag))
                self.objects.append(made)
                vars(made).update({name: self.read(item) for name, item in fields.items()})
                return made
        return node
