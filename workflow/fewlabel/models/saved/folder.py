"""A model folder: `model.safetensors`, a manifest for people and checks, and what to install."""

import json
from contextlib import suppress
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.storage import objects
from fewlabel.core.storage.compressed import sha256
from fewlabel.core.storage.migrations import FORMAT_VERSION
from fewlabel.core.storage.provenance import versions
from fewlabel.models.saved.model import Model
from fewlabel.models.saved.requirements import requirements_text

MANIFEST, CONTENT = "manifest.json", "model.safetensors"
REQUIREMENTS = "requirements.txt"


def save_model(model: Model, folder: Path) -> None:
    """Write a folder that needs nothing else to predict."""
    folder.mkdir(parents=True, exist_ok=True)
    objects.save(model, folder / CONTENT)
    (folder / REQUIREMENTS).write_text(requirements_text(model), "utf-8")
    manifest = {
        "format_version": FORMAT_VERSION,
        "model": model.name,
        "classes": model.classes_,
        "levels": list(model.classifiers),
        "choices": {level: classifier.choices_ for level, classifier in model.classifiers.items()},
        "encoder": model.encoder,
        "thresholds": {
            level: {label: threshold.cut for label, threshold in points.by_label.items()}
            for level, points in model.operating_points.items()
        },
        "versions": versions(),
        "sha256": sha256(folder / CONTENT),
    }
    (folder / MANIFEST).write_text(
        json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8"
    )


def load_model(folder: Path) -> Model:
    """Read a folder of this or an earlier format, after checking that it is whole."""
    try:
        return _load(folder)
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f"{folder}: this model needs the package {error.name}. Install what its "
            f"{REQUIREMENTS} lists, or fewlabel with all its dependencies."
        ) from error
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: cannot be read ({error.strerror}). Check its permissions."
        ) from error
    except Exception as error:  # a file that is whole, but not what fewlabel wrote
        problem = f"{CONTENT} cannot be read ({type(error).__name__}: {error})"
        raise _damaged(folder, problem) from error


def _load(folder: Path) -> Model:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder}: has no {MANIFEST}, so it is no model folder. Give results/models/<dataset>."
        )
    version = None
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
    if type(version) is not int or version < 1:
        raise _damaged(folder, f"{MANIFEST} is no JSON with a format_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder}: has the newer model format {version}, and this fewlabel reads formats up "
            f"to {FORMAT_VERSION}. Upgrade fewlabel."
        )
    if not (folder / CONTENT).is_file():
        raise _damaged(folder, f"{CONTENT} is missing")
    if sha256(folder / CONTENT) != manifest.get("sha256"):
        raise _damaged(folder, f"{CONTENT} does not have the checksum that {MANIFEST} gives")
    model = objects.load(folder / CONTENT, version)
    if not isinstance(model, Model) or model.classes_ != manifest.get("classes"):
        raise _damaged(folder, f"{CONTENT} does not hold the model that {MANIFEST} describes")
    # A missing or misshapen weight shows only in use. A missing extra is reported then, too.
    with suppress(InputError):
        model.classify(next(model.corpora(["A trial text."])), "document")
    return model


def _damaged(folder: Path, problem: str) -> InputError:
    return InputError(
        f"{folder}: the model is damaged: {problem}. Copy the folder again, or train again."
    )
