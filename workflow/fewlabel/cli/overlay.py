"""From the command line's flags to a config."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fewlabel.cli.options import column_options
from fewlabel.cli.project_run import ProjectSettings
from fewlabel.core.errors import InputError
from fewlabel.ingest.class_file import read_classes
from fewlabel.pipeline.config import DEFAULT_MODELS, DatasetSettings
from fewlabel.pipeline.dataset_plan import dataset_name
from fewlabel.pipeline.loading import load_config, merge, read_overlay
from fewlabel.text.encoders.hub import encoder_settings

_TARGETS = ("target_recall", "target_precision", "target_accuracy")
# The keys of a dataset that apply when a project holds the records.
_OF_A_PROJECT = ("unlabelled", "predict", "descriptions", "time", "date_order", "site", "subgroup")
_WITH_ENCODER = ("stack-encoder", "student", "encoder-svm", "live")
ALL_MODELS = ["bow-svm", "tfidf-svm", "nbow-gm", "multilevel", "stack", "stack-encoder"]


def check_overlay(options: Namespace, project: bool = False) -> dict[str, Any]:
    """The config of the flags that bear on reading, which `check` and `run` share."""
    if len(dict(options.classes)) < len(options.classes):
        raise InputError("--class names a label twice. Give one file for each class.")
    if not (options.files or options.classes or project):
        raise InputError("name the labelled FILE, or a file for each class with --class.")
    first = [
        *options.files,
        *(Path(file) for _, file in options.classes),
        Path(getattr(options, "out", "")),
    ][0]
    name = options.name or dataset_name(first)
    descriptions = read_classes(options.class_file) if options.class_file else {}
    given = {
        "path": [_existing(file) for file in options.files],
        "included": options.included and _existing(options.included),
        "classes": {label: _existing(Path(file)) for label, file in options.classes},
        "unlabelled": [_existing(file) for file in options.unlabelled],
        "predict": [_existing(file) for file in options.predict],
        "descriptions": descriptions | dict(options.describe),
    }
    given = {key: value for key, value in given.items() if value} | column_options(options)
    if project:  # it has read its files already
        if unused := [
            key for key in given if key not in (*_OF_A_PROJECT, "path") and not options.files
        ]:
            raise InputError(
                f"--{unused[0].replace('_', '-')} is for reading a file, and this run trains on "
                f"the project in {options.out}. Leave it out."
            )
        given = {key: value for key, value in given.items() if key in _OF_A_PROJECT}
    # A file called like the bundled example must not inherit its settings.
    bundled = load_config({}).datasets.get(name)
    reset = bundled.model_fields_set if bundled else set()
    dataset = DatasetSettings.model_construct().model_dump(include=reset) | given
    return {"run": [name], "datasets": {name: dataset}}


def with_config(overlay: dict[str, Any], options: Namespace) -> dict[str, Any]:
    """`--config` laid over the flags' config."""
    if options.config is None:
        return overlay
    config = read_overlay(options.config)
    named = config.get("datasets")
    if overlay.get("run") and isinstance(named, dict) and "run" not in config:
        for name in named.keys() - {*overlay["run"]}:
            raise InputError(
                f"{options.config}: `datasets.{name}` would not be used, since the dataset is "
                f"called {overlay['run'][0]!r}. Rename it there, or add --name {name}."
            )
    return _laid_over(overlay, config, options.config)


def _laid_over(flags: dict[str, Any], config: dict[str, Any], file: Path) -> dict[str, Any]:
    for key in _replaced(flags, config):
        print(f"warning: {file}: `{key}` is used in place of what the flags give.", file=sys.stderr)
    return merge(flags, config)


def _replaced(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> Iterator[str]:
    for key, value in overlay.items():
        if isinstance(given := base.get(key), Mapping) and isinstance(value, Mapping):
            yield from (f"{key}.{inner}" for inner in _replaced(given, value))
        elif given not in (None, [], value, [value]):
            yield key


def run_overlay(options: Namespace, project: ProjectSettings | None = None) -> dict[str, Any]:
    """The config that `fewlabel run` gives to Snakemake, for files or for a project's settings."""
    if options.target_recall is not None and options.target_precision is not None:
        print(
            "warning: the thresholds are set for --target-precision, and not for --target-recall.",
            file=sys.stderr,
        )
    if project is None and from_config(options):
        overlay = with_config({}, options)
        names = load_config(overlay).run
        flags = {"run": names, "datasets": {name: {} for name in names}}
        for name in names:
            flags = _flags(options, flags, name)
        return _laid_over(flags, overlay, options.config)
    overlay = check_overlay(options, project is not None)
    overlay = _flags(options, overlay, overlay["run"][0])
    return with_config(_of_project(options, overlay, project) if project else overlay, options)


def _of_project(
    options: Namespace, overlay: dict[str, Any], project: ProjectSettings
) -> dict[str, Any]:
    """Give each question a dataset. The project's settings apply where no flag overrules them."""
    ((name, shared),), settings = overlay["datasets"].items(), project.settings
    chosen = not settings.get("encoder_of_last_run") and not options.encoder
    if chosen and settings.get("encoder"):
        overlay["models"] = {model: {"encoder": settings["encoder"]} for model in _WITH_ENCODER}
    elif chosen and settings.get("encoder") is False:
        _drop_encoder(overlay, shared)
    if "target_recall" in settings:
        overlay["review"].setdefault("target_recall", settings["target_recall"])
    overlay |= {"seed": settings["seed"] % 2**31} if settings["seed"] else {}
    columns = {key: settings["columns"][key] for key in ("document", "group")}
    datasets = {}
    for suffix, question in project.questions.items():
        # Among several questions, a flag's description is for those that have its class.
        given = shared.get("descriptions", {}).items()
        described = {key: text for key, text in given if not suffix or key in question.classes}
        datasets[name + suffix] = (
            shared
            | columns
            | {
                "reader": "project",
                "options": {"question": question.name} if suffix else {},
                "multi_label": question.multi_label,
                "descriptions": question.descriptions | described,
                "keywords": {key: list(words) for key, words in question.keywords.items()},
                "parents": question.parents,
            }
        )
    return overlay | {"run": list(datasets), "datasets": datasets}


def from_config(options: Namespace) -> bool:
    """Whether the config names the data, in place of the flags."""
    if options.config is None or options.files or options.classes:
        return False
    if (config := read_overlay(options.config)).get("datasets") is None and "run" not in config:
        return False
    if given := [
        *column_options(options),
        *(key for key in _OF_A_PROJECT[:2] if getattr(options, key)),
    ]:
        raise InputError(
            f"--{given[0].replace('_', '-')} goes with a FILE. Put `{given[0]}:` into the dataset "
            f"in {options.config}."
        )
    return True


def _flags(options: Namespace, overlay: dict[str, Any], name: str) -> dict[str, Any]:
    """Add the flags that bear on the models."""
    dataset = overlay["datasets"][name]
    if options.models is not None:
        names = _listed(options.models)
        dataset["models"] = [
            model for name in names for model in (ALL_MODELS if name == "all" else [name])
        ]
    _add_encoder(options, overlay, dataset)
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
    targets = {key: getattr(options, key) for key in _TARGETS}
    overlay["review"] = {key: value for key, value in targets.items() if value is not None}
    return overlay | ({"quote_text": False} if options.no_quotes else {})


def _add_encoder(options: Namespace, overlay: dict[str, Any], dataset: dict[str, Any]) -> None:
    """The flags that bear on the models with an encoder."""
    if options.effort:
        overlay["effort"] = options.effort
    if options.fast:
        dataset["models"] = list(dict.fromkeys([*dataset.get("models", DEFAULT_MODELS), "student"]))
        dataset["save"] = "student"
    if options.encoder == "none":
        _drop_encoder(overlay, dataset)
        return
    if options.encoder:
        overlay["models"] = {
            name: {"encoder": encoder_settings(options.encoder)} for name in _WITH_ENCODER
        }
    given = options.encoder or options.effort or dataset.get("descriptions")
    if (
        given
        and options.config is None
        and not set(_WITH_ENCODER) & set(dataset.get("models", DEFAULT_MODELS))
    ):
        raise InputError(
            "--encoder, --effort, --describe and --classes are for models with an encoder. Add "
            "stack-encoder to --models."
        )


def _drop_encoder(overlay: dict[str, Any], dataset: dict[str, Any]) -> None:
    """Leave out the default models that need an encoder. Those that a flag names stay."""
    dataset.setdefault("models", [name for name in DEFAULT_MODELS if name not in _WITH_ENCODER])
    if "live" in dataset["models"]:
        overlay["models"] = {"live": {"encoder": None}}


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _existing(file: Path) -> str:
    if not file.expanduser().exists():
        raise InputError(f"{file}: there is no such file. Check the path.")
    return str(file.expanduser().absolute())
