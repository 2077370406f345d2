"""The packages that a model needs to predict, which are far fewer than training takes."""

import json
from importlib import metadata

from fewlabel.core.storage.objects import stored_parts
from fewlabel.models.saved.model import Model
from fewlabel.text.encoders.architectures import known_architecture

_ALWAYS = ["numpy", "platformdirs", "pydantic", "pyyaml", "regex", "safetensors", "scipy"]
_FOR_SERVING = ["starlette", "uvicorn"]
_NETWORK = ["numba", "torch"]
# By the tag of a part that the model holds.
_FOR_PART = {
    "family/convnet": _NETWORK,
    "family/dcnn": _NETWORK,
    "family/fasttext": ["fasttext"],
    "family/nbow": _NETWORK,
    "multilevel/embedding": ["numba"],
    "multilevel/features": ["numba", "pot"],
    "syntax": ["spacy"],
}
# The parts that hold a transformer, each with the attribute that has its config.
_TRANSFORMERS = {"encoder/pretrained": "config", "encoder/sentence-mean": "config_"}


def needed_packages(model: Model) -> list[str]:
    """What `fewlabel.load` and `fewlabel serve` import for this model, beside fewlabel."""
    names = {*_ALWAYS, *_FOR_SERVING}
    for part in stored_parts(model):
        names.update(_FOR_PART.get(part.tag or "", ()))
        # An unfitted copy, which is only a parameter of the model, has no config.
        if config := vars(part).get(_TRANSFORMERS.get(part.tag or "", "")):
            is_known = known_architecture(json.loads(config))
            names.update(["onnxruntime"] if is_known else ["torch", "transformers"])
            names.add("tokenizers")
    return sorted(names)


def requirements_text(model: Model) -> str:
    """A file for `pip install -r`, with the versions that the model was saved with."""
    header = [
        "# What this model needs for `fewlabel.load` and `fewlabel serve`.",
        "# Install these, and then fewlabel itself with `pip install --no-deps`.",
    ]
    return "\n".join([*header, *map(_pinned, needed_packages(model))]) + "\n"


def _pinned(name: str) -> str:
    try:
        # A suffix such as `+cpu` names a build that other machines may not find.
        return f"{name}=={metadata.version(name).partition('+')[0]}"
    except metadata.PackageNotFoundError:
        return name
