"""What is to be done for one dataset."""

from pathlib import PurePath

from fewlabel.errors import InputError
from fewlabel.plan.catalogue import Catalogue
from fewlabel.plan.config import Config
from fewlabel.preprocess.corpus import Level
from fewlabel.split.sets import Protocol, set_name
from fewlabel.train.classifier import Classifier

# The name of the predictions for a dataset's own blank rows.
OWN_ROWS = "unlabelled"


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


class DatasetPlan:
    """A dataset's reader, levels, training sets, models and jobs, from the config alone."""

    def __init__(self, config: Config, name: str) -> None:
        catalogue = Catalogue(config, name)
        catalogue.check_names()
        self.name, self.key = name, catalogue.key
        self.settings = settings = catalogue.dataset
        self.reader = catalogue.reader()
        if settings.reader == "file" and len(settings.path) > 1:
            raise InputError(f"In the config, `{self.key}.path` lists several files. Give one.")

        columns = settings.columns()
        labelled: list[Level] = (
            ["sentence", "document"] if self.reader.gives_sentences(columns) else ["document"]
        )
        self.levels = [level for level in labelled if level in (settings.levels or labelled)]
        if set(settings.levels or ()) - set(labelled):
            raise InputError(
                f"In the config, `{self.key}.levels` asks for sentences, but rows are documents. "
                "Name the column that ties sentences together in `document:`."
            )

        self.fixed_split = settings.use_split and self.reader.gives_split(
            columns, len(settings.path)
        )
        self.protocol = Protocol(
            folds=1 if self.fixed_split else settings.folds or config.folds,
            inner_folds=config.inner_folds,
            seed=config.seed,
            score_on=config.score_on,
            multi_label=settings.multi_label,
            select_by=settings.select_by or config.select_by,
        )
        self.sets = [
            set_name(fold, repeat)
            for repeat in range(config.repeats)
            for fold in range(self.protocol.folds)
        ]

        self.models = {
            model: catalogue.model(model)
            for model in settings.models
            if model not in config.skip_models
        }
        if not self.models:
            raise InputError(
                f"In the config, `skip_models` leaves `{self.key}` no model. Keep one."
            )
        self.jobs: dict[str, dict[str, Classifier]] = {}
        self.job_of: dict[str, str] = {}
        for model, classifier in self.models.items():
            self._check_source_of_choices(model)
            batch = f"{type(classifier).__name__}-after-{classifier.choices_from}".removesuffix(
                "-after-None"
            )
            self.job_of[model] = batch if settings.batch else model
            self.jobs.setdefault(self.job_of[model], {})[model] = classifier

        self.to_predict = {bare_name(path): path for path in settings.predict}
        if len(self.to_predict) < len(settings.predict) or OWN_ROWS in self.to_predict:
            raise InputError(
                f"In the config, the predictions for `{self.key}.predict` would collide: "
                f"its files need different names, none of them {OWN_ROWS!r}. Rename one."
            )

    def _check_source_of_choices(self, model: str) -> None:
        source = self.models[model].choices_from
        if source is not None and (source not in self.models or self.models[source].choices_from):
            raise InputError(
                f"In the config, `models.{model}.choices_from` names {source!r}. That must be a "
                f"model which makes its own choices, and is in `{self.key}.models`."
            )
