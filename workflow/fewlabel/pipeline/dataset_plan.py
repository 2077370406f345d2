"""What is to be done for one dataset."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from fewlabel.core.corpus import Level
from fewlabel.core.errors import InputError
from fewlabel.ingest.downloads.sources import RESOURCE, Resource
from fewlabel.models.classifier import Classifier
from fewlabel.pipeline.catalogue import Catalogue
from fewlabel.pipeline.config import Config
from fewlabel.text.split.sets import Protocol, set_name

# The name of the predictions for a dataset's own blank rows.
BLANK_ROWS = "unlabelled"


def bare_name(path: str) -> str:
    """A file's name without its suffixes."""
    name = PurePath(
        path.split(":")[-1] if path.startswith(("resource:", "bundled:")) else path
    ).name
    while (
        1 < len(suffix := PurePath(name).suffix) <= 8
        and suffix[1:].isalnum()
        and not suffix[1:].isdigit()
    ):
        name = name.removesuffix(suffix)
    return name


def dataset_name(file: Path) -> str:
    """A file's name, with what cannot be in a dataset's name replaced."""
    plain = re.sub(r"[^\w.+-]+", "_", bare_name(str(file.resolve() if file.is_dir() else file)))
    plain = plain.lstrip(".+-")[:80].rstrip(".") or "data"
    # Windows keeps these names for devices.
    return (
        f"_{plain}" if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", plain) else plain
    )


class DatasetPlan:
    """A dataset's reader, levels, training sets, models and jobs, from the config alone."""

    def __init__(self, config: Config, name: str) -> None:
        catalogue = Catalogue(config, name)
        catalogue.check_names()
        self.name, self.key = name, catalogue.key
        self.settings = settings = catalogue.dataset
        self.reader = catalogue.reader()
        self.is_project = settings.reader == "project"
        if not (settings.path or settings.classes or self.is_project):
            raise InputError(
                f"In the config, `{self.key}.path` is missing. Name the labelled file."
            )

        columns = settings.columns()
        labelled: list[Level] = (
            ["sentence", "document"] if self.reader.gives_sentences(columns) else ["document"]
        )
        self.labelled_levels = labelled
        self.levels = [level for level in labelled if level in (settings.levels or labelled)]
        if set(settings.levels or ()) - set(labelled):
            raise InputError(
                f"In the config, `{self.key}.levels` asks for sentences, but rows are documents. "
                "Name the column that ties sentences together in `document:`."
            )

        given_split = settings.use_split and self.reader.gives_split(columns, len(settings.path))
        self.fixed_split = given_split or settings.time is not None
        self.protocol = Protocol(
            folds=1 if self.fixed_split else settings.folds or config.folds,
            inner_folds=config.inner_folds,
            seed=config.seed,
            score_on=config.score_on,
            multi_label=settings.multi_label,
            select_by=settings.select_by or config.select_by,
        )

        self.models = {
            model: catalogue.model(model)
            for model in settings.models
            if model not in config.skip_models
        }
        if not self.models:
            raise InputError(
                f"In the config, `skip_models` leaves `{self.key}` no model. Keep one."
            )
        if settings.save is not None and settings.save not in self.models:
            raise InputError(
                f"In the config, `{self.key}.save` names {settings.save!r}. Add it to `models`."
            )
        self.jobs: dict[str, dict[str, Classifier]] = {}
        self.job_of: dict[str, str] = {}
        for model, classifier in self.models.items():
            self._check_source_of_choices(model)
            batch = f"{type(classifier).__name__}-after-{classifier.choices_from}".removesuffix(
                "-after-None"
            )
            self.job_of[model] = (
                batch if settings.batch and model not in settings.repeats else model
            )
            if classifier.tag == "family/student" and "stack-encoder" in self.job_of:
                self.job_of[model] = self.job_of[
                    "stack-encoder"
                ]  # they share the teacher's members
            self.jobs.setdefault(self.job_of[model], {})[model] = classifier

        for model in settings.repeats.keys() - {*settings.models}:
            raise InputError(
                f"In the config, `{self.key}.repeats` names {model!r}. Add it to `models`."
            )
        # The training sets of each job.
        self.sets_of = {
            job: [
                set_name(fold, repeat)
                for repeat in range(settings.repeats.get(job, config.repeats))
                for fold in range(self.protocol.folds)
            ]
            for job in self.jobs
        }
        self.sets = max(self.sets_of.values(), key=len)

        self.curve = curve = settings.learning_curve or config.learning_curve
        quick = [
            model
            for model, classifier in self.models.items()
            if classifier.tag != "family/student"
            and not any(stage.uses_training_set() for stage in classifier.all_needs())
        ]
        self.curve_models = {
            model: catalogue.model(model)
            for model in curve.models or quick or list(self.models)[:1]
            if curve.seeds and model not in config.skip_models
        }

        self.to_predict = {bare_name(path): path for path in settings.predict}
        if len(self.to_predict) < len(settings.predict) or BLANK_ROWS in self.to_predict:
            raise InputError(
                f"In the config, the predictions for `{self.key}.predict` would collide: "
                f"its files need different names, none of them {BLANK_ROWS!r}. Rename one."
            )

    def described_protocol(self) -> dict[str, Any]:
        """How the models are tested and chosen, for the report and the model card."""
        own = {"fixed_split": self.fixed_split, "save": self.settings.save, "external": False}
        return self.protocol.model_dump() | own

    def files(self) -> list[str]:
        """Every file that the dataset and its models read, as the config names it."""
        settings, models = self.settings, (self.models | self.curve_models).values()
        named = [
            *settings.labelled_files(),
            *settings.unlabelled,
            *settings.reviewed,
            *settings.predict,
        ]
        return named + [file for model in models for file in _files(model)]

    def differences(self, sources: Mapping[str, Resource]) -> dict[str, list[str]]:
        """How the data of each model, and of the "corpus" itself, differs from a paper's."""
        settings = self.settings

        def notes(files: list[str]) -> list[str]:
            names = (file.removeprefix(RESOURCE) for file in files if file.startswith(RESOURCE))
            stand_ins = (sources[name].stands_in for name in dict.fromkeys(names))
            return list(filter(None, [settings.differences, *stand_ins]))

        found = {"corpus": notes(settings.path)}
        for name, model in self.models.items():
            pool = (
                settings.unlabelled
                if any(stage.uses_training_set() for stage in model.all_needs())
                else []
            )
            found[name] = notes([*settings.path, *pool, *_files(model)])
        return found

    def _check_source_of_choices(self, model: str) -> None:
        source = self.models[model].choices_from
        if source is not None and (source not in self.models or self.models[source].choices_from):
            raise InputError(
                f"In the config, `models.{model}.choices_from` names {source!r}. That must be a "
                f"model which makes its own choices, and is in `{self.key}.models`."
            )


def _files(model: Classifier) -> list[str]:
    return [file for stage in model.all_needs() for file in stage.files()]
