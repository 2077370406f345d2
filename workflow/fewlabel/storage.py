"""Save and load fitted objects without pickle.

An object is a JSON tree whose arrays are the tensors of a safetensors file. Loading builds only
subclasses of `Stored`, by setting their attributes, so it never runs code from the file. The
names of those classes and of their attributes are part of the model format.
"""

import json
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from fewlabel import registry


class Stored:
    """An object that is saved as its attributes. Those that start with `_` are caches."""

    _classes: ClassVar[dict[str, type]] = {}

    def __init_subclass__(cls) -> None:
        Stored._classes[cls.__name__] = cls


def save(value: Any, path: Path) -> None:
    """Write `value` to one safetensors file."""
    encoder = _Encoder()
    tree = json.dumps(encoder.encode(value))
    save_file(encoder.arrays, path, metadata={"tree": tree})


def load(path: Path) -> Any:
    """Read what `save` wrote."""
    with safe_open(path, framework="numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return _Decoder(arrays).decode(json.loads(file.metadata()["tree"]))


def describe(value: Any) -> str:
    """An unfitted object as JSON. Equal objects give equal strings."""
    return json.dumps(_Encoder(share=False).encode(value))


def restore(description: str) -> Any:
    """The object that `describe` described."""
    return _Decoder({}).decode(json.loads(description))


class _Encoder:
    def __init__(self, share: bool = True) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.share = share
        self.seen: dict[int, int] = {}

    def encode(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bool | int | float):
            return value
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, list | tuple):
            return [self.encode(item) for item in value]
        if isinstance(value, dict):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, np.ndarray):
            name = str(len(self.arrays))
            self.arrays[name] = np.require(value, requirements="C")
            return {"array": name}
        if isinstance(value, Stored):
            return self._object(value)
        raise TypeError(f"cannot store a {type(value).__name__}")

    def _object(self, value: Stored) -> dict[str, Any]:
        if id(value) in self.seen:
            return {"same": self.seen[id(value)]}
        if self.share:
            self.seen[id(value)] = len(self.seen)
        state = {name: self.encode(item) for name, item in vars(value).items() if name[0] != "_"}
        return {"class": type(value).__name__, "state": state}


class _Decoder:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.objects: list[Stored] = []

    def decode(self, node: Any) -> Any:
        match node:
            case list():
                return [self.decode(item) for item in node]
            case {"dict": pairs}:
                return {key: self.decode(item) for key, item in pairs}
            case {"array": name}:
                return self.arrays[name]
            case {"same": index}:
                return self.objects[index]
            case {"class": name, "state": state}:
                if name not in Stored._classes:
                    registry.import_all()
                made: Stored = object.__new__(Stored._classes[name])
                self.objects.append(made)
                vars(made).update({key: self.decode(item) for key, item in state.items()})
                return made
        return node
