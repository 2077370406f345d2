"""A model folder: `manifest.json` for people and checks, and `model.safetensors`."""

import json
from pathlib import Path

from fewlabel import storage
from fewlabel.errors import InputError
from fewlabel.evaluate.provenance import versions
from fewlabel.fetch.locate import sha256
from fewlabel.predict.model import Model

FORMAT_VERSION = 1
MANIFEST, CONTENT = "manifest.json", "model.safetensors"


def save_model(model: Model, folder: Path) -> None:
    """Write a folder that needs nothing else to predict."""
    folder.mkdir(parents=True, exist_ok=True)
    storage.save(model, folder / CONTENT)
    manifest = {
        "format_version": FORMAT_VERSION,
        "model": model.name,
        "classes": model.classes_,
        "levels": list(model.classifiers),
        "choices": {level: own.choices_ for level, own in model.classifiers.items()},
        "versions": versions(),
        "sha256": sha256(folder / CONTENT),
    }
    (folder / MANIFEST).write_text(
        json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8"
    )


def load_model(folder: Path) -> Model:
    """Read a folder, after checking that it is whole and not of a later format."""
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder}: has no {MANIFEST}, so it is no model folder. Give results/models/<dataset>."
        )

    def damaged(what: str) -> InputError:
        return InputError(
            f"{folder}: the model is damaged: {what}. Copy the folder again, or train again."
        )

    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise damaged(f"{MANIFEST} is no JSON with a format_version") from None
    if newer:
        raise InputError(
            f"{folder}: has the newer model format {manifest['format_version']}, and this fewlabel "
            f"reads formats up to {FORMAT_VERSION}. Upgrade fewlabel."
        )
    if not (folder / CONTENT).is_file():
        raise damaged(f"{CONTENT} is missing")
    if sha256(folder / CONTENT) != manifest.get("sha256"):
        raise damaged(f"{CONTENT} does not have the checksum that {MANIFEST} gives")
    try:
        model = storage.load(folder / CONTENT)
    except Exception as error:
        raise damaged(f"{CONTENT} cannot be read ({type(error).__name__}: {error})") from error
    if not isinstance(model, Model):
        raise damaged(f"{CONTENT} holds no model")
    return model
