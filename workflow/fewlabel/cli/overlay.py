"""From the command line's flags to a config."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from fewlabel.cli.options import column_options
from fewlabel.core.errors import InputError
from fewlabel.encoders.hub import encoder_settings
from fewlabel.ingest.classes import read_classes
from fewlabel.pipeline.config import DEFAULT_MODELS, DatasetSettings
from fewlabel.pipeline.dataset_plan import bare_name
from fewlabel.pipeline.loading import load_config

_WITH_ENCODER = ("stack-encoder", "student", "encoder-svm")
ALL_MODELS = ["bow-svm", "tfidf-svm", "nbow-gm", "multilevel", "stack", "stack-encoder"]


def dataset_settings(options: Namespace) -> dict[str, Any]:
    """The keys of a dataset that `check` and `run` share."""
    if not (options.files or options.classes):
        raise InputError("name the labelled FILE, or a file for each class with --class.")
    if len(dict(options.classes)) < len(options.classes):
        raise InputError("--class names a label twice. Give one file for each class.")
    others = {
        "path": [_existing(file) for file in options.files],
        "included": options.included and _existing(options.included),
        "classes": {label: _existing(Path(file)) for label, file in options.classes},
        "label_map": {value: label or None for value, label in options.label_map},
    }
    return {key: value for key, value in others.items() if value} | column_options(options)


def dataset_name(options: Namespace) -> str:
    """`--name`, or the first file's name with what cannot be in a dataset's name replaced."""
    file = [*options.files, *(Path(file) for _, file in options.classes), options.out][0]
    plain = re.sub(r"[^\w.+-]+", "_", bare_name(str(file.resolve() if file.is_dir() else file)))
    name: str = options.name or plain.lstrip(".+-")[:80] or "data"
    return name


def run_overlay(options: Namespace, project: dict[str, Any] | None = None) -> dict[str, Any]:
    """The config that `fewlabel run` gives to Snakemake, for files or for a project's settings."""
    given, name = dataset_settings(options) if project is None else {}, dataset_name(options)
    # A file called like the bundled example must not inherit its settings.
    bundled = load_config({}).datasets.get(name)
    reset = bundled.model_fields_set if bundled else set()
    dataset = DatasetSettings.model_construct().model_dump(include=reset) | given
    overlay: dict[str, Any] = {"run": [name], "datasets": {name: dataset}}
    for key in ("unlabelled", "predict"):
        dataset[key] = [_existing(file) for file in getattr(options, key)]
    if options.models is not None:
        names = _listed(options.models)
        dataset["models"] = [
            model for name in names for model in (ALL_MODELS if name == "all" else [name])
        ]
    _add_encoder(options, overlay, dataset)
    if project is not None:
        dataset["reader"], dataset["document"] = "project", project["columns"]["document"]
        dataset["multi_label"] = bool(project.get("multi_label"))
        dataset["descriptions"] = project["classes"] | dataset.get("descriptions", {})
        if project.get("encoder") and not options.encoder:
            overlay["models"] = {model: {"encoder": project["encoder"]} for model in _WITH_ENCODER}
    lexicons = {
        f"lexicon-{number}": {"source": "lexicon", "path": _existing(file)}
        for number, file in enumerate(options.lexicon, 1)
    }
    if options.concepts or lexicons:
        dataset["concepts"] = [*_listed(options.concepts or "clusters"), *lexicons]
        overlay["concepts"] = lexicons
    if options.vectors == "glove":
        dataset["vectors"] = "glove"
    elif options.vectors:
        dataset["vectors"] = "given"
        overlay["vectors"] = {"given": {"source": "file", "path": _existing(Path(options.vectors))}}
    targets = {key: getattr(options, key) for key in ("target_recall", "target_precision")}
    overlay["review"] = {key: value for key, value in targets.items() if value is not None}
    return overlay | {"quote_text": not options.no_quotes}


def _add_encoder(options: Namespace, overlay: dict[str, Any], dataset: dict[str, Any]) -> None:
    """The flags that bear on the models with an encoder."""
    descriptions = read_classes(options.class_file) if options.class_file else {}
    if descriptions := descriptions | dict(options.describe):
        dataset["descriptions"] = descriptions
    if options.effort:
        overlay["effort"] = options.effort
    if options.fast:
        dataset["models"] = list(dict.fromkeys([*dataset.get("models", DEFAULT_MODELS), "student"]))
        dataset["save"] = "student"
    if options.encoder:
        overlay["models"] = {
            name: {"encoder": encoder_settings(options.encoder)} for name in _WITH_ENCODER
        }
    given = options.encoder or options.effort or descriptions
    if given and not set(_WITH_ENCODER) & set(dataset.get("models", DEFAULT_MODELS)):
        raise InputError(
            "--encoder, --effort, --describe and --classes are for models with an encoder. Add "
            "stack-encoder to --models."
        )


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _existing(file: Path) -> str:
    if not file.expanduser().exists():
        raise InputError(f"{file}: there is no such file. Check the path.")
    return str(file.expanduser().absolute())
