"""The jobs that fit stages and models."""

from dataclasses import dataclass
from itertools import chain

from fewlabel.core.fitting import LayerStage, Stage
from fewlabel.core.storage import objects
from fewlabel.pipeline.dataset_plan import DatasetPlan
from fewlabel.pipeline.fingerprint import fingerprint
from fewlabel.pipeline.layout import SHARED
from fewlabel.pipeline.plan import Named, Plan, Wildcards, shared_stages
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.sample import MAX_TAUGHT, MAX_UNLABELLED
from fewlabel.text.split.sets import FINAL, parse_set_name, set_name


@dataclass
class Fitting:
    """The inputs and parameters of the rules that fit."""

    plan: Plan

    def training_set(self, wildcards: Wildcards) -> Named:
        """The files of the training set that a stage is fitted on, if it uses one."""
        if wildcards.scope == SHARED:
            return {}
        _, dataset, name = wildcards.scope.split("/")
        return self._set_files(dataset, name)

    def earlier_stages(self, wildcards: Wildcards) -> list[str]:
        """The fitted stages that a stage is built on."""
        return self._stored(self.plan.stages[wildcards.key].needs(), wildcards.scope)

    def stage_files(self, wildcards: Wildcards) -> list[str]:
        """The files that a stage reads."""
        return [self.plan.path(file) for file in self.plan.stages[wildcards.key].files()]

    def stage_job(self, wildcards: Wildcards) -> Named:
        """The parameters of any rule that fits a stage."""
        stage = self.plan.stages[wildcards.key]
        return {
            "stage": objects.describe(stage),
            "files": stage.files(),
            "code": fingerprint(stage.rule, stage),
        }

    def encoder_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        return self.stage_job(wildcards) | {"texts": self._texts_to_encode(dataset)}

    def fits(self, wildcards: Wildcards) -> int:
        """How many training sets a dataset has, the final one included."""
        return len(self.plan.datasets[wildcards.dataset].sets) + self.plan.config.final_model

    def encode_job(self, wildcards: Wildcards) -> Named:
        return {
            "texts": self._texts_to_encode(self.plan.datasets[wildcards.dataset]),
            "shards": self.plan.config.encode_shards,
            "code": fingerprint("encode"),
        }

    def _texts_to_encode(self, dataset: DatasetPlan) -> Named:
        student = any(model.tag == "family/student" for model in dataset.models.values())
        saved = dataset.models.get(dataset.settings.save or "")
        cleaned = dataset.settings.scrub or dataset.settings.sections
        fast = saved is not None and saved.tag == "family/student"
        return {
            "unlabelled": MAX_TAUGHT if student else MAX_UNLABELLED,
            "sentences": "sentence" in dataset.labelled_levels,
            # Records are kept as they came, and those that are cleaned are encoded after that.
            "records": self.plan.config.final_model and not (fast or cleaned),
        }

    def record_vectors(self, wildcards: Wildcards) -> list[str]:
        """The vectors of the unlabelled records that the final model ranks and predicts."""
        stages = shared_stages(self.plan.datasets[wildcards.dataset].models.values())
        shards = (
            self._vectors(wildcards.dataset, stages, kind) for kind in ("training", "records")
        )
        return list(chain(*shards))

    def record_encoder(self, wildcards: Wildcards) -> list[str]:
        """The encoder that made `record_vectors`, if the records are encoded."""
        dataset = self.plan.datasets[wildcards.dataset]
        if not self._texts_to_encode(dataset)["records"]:
            return []
        stages = shared_stages(dataset.models.values())
        encoders: list[Stage] = [stage for stage in stages if isinstance(stage, Encoder)]
        return self._stored(encoders[:1], f"datasets/{dataset.name}")

    def train(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        models = dataset.jobs[wildcards.job].values()
        needs = [stage for model in models for stage in model.needs()]
        sources = {dataset.job_of[model.choices_from] for model in models if model.choices_from}
        this_set, first = wildcards.set, set_name(parse_set_name(wildcards.set)[0], 0)
        choices = [
            self.plan.layout.fold(
                f"heldout/{job}.parquet",
                dataset.name,
                this_set if this_set in dataset.sets_of[job] else first,
            )
            for job in sorted(sources)
        ]
        return self._fitting(dataset.name, wildcards.set, needs) | {"choices": choices}

    def train_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        models = dataset.jobs[wildcards.job]
        return {
            "models": objects.describe(models),
            "levels": dataset.levels,
            # Evidence serves the report's errors, which a study without a final model leaves out.
            "explain": self.plan.config.final_model,
            "code": fingerprint("train", *models.values()),
        }

    def heldout(self, wildcards: Wildcards) -> list[str]:
        """The output of all of a dataset's training jobs."""
        dataset = self.plan.datasets[wildcards.dataset]
        return [
            self.plan.layout.fold(f"heldout/{job}.parquet", dataset.name, name)
            for name in dataset.sets
            for job, sets in dataset.sets_of.items()
            if name in sets
        ]

    def final_model(self, wildcards: Wildcards) -> Named:
        # Which model is selected is not known yet. The stages that learn nothing are there
        # already, and the job fits the others itself, for that model alone.
        dataset = self.plan.datasets[wildcards.dataset]
        shared = shared_stages(dataset.models.values())
        return self._fitting(dataset.name, FINAL, shared) | {"heldout": self.heldout(wildcards)}

    def final_model_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        return {
            "models": objects.describe(dataset.models),
            "level": dataset.levels[0],
            "save": dataset.settings.save,
            "cleaning": objects.describe(dataset.settings.cleaning()),
            "code": fingerprint("final_model", *dataset.models.values()),
        }

    def curve(self, wildcards: Wildcards) -> Named:
        model = self.plan.datasets[wildcards.dataset].curve_models[wildcards.model]
        return self._fitting(wildcards.dataset, wildcards.set, shared_stages([model]))

    def curve_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        model = dataset.curve_models[wildcards.model]
        return {
            "models": objects.describe({wildcards.model: model}),
            "levels": dataset.levels,
            "budgets": dataset.curve.budgets,
            "code": fingerprint("curve", model),
        }

    def _set_files(self, dataset: str, name: str) -> Named:
        return {
            "tokens": self.plan.layout.data("tokens.parquet", dataset),
            "pool": self.plan.layout.data("pool_tokens.parquet", dataset),
            "set": self.plan.layout.fold("set.parquet", dataset, name),
        }

    def _fitting(self, dataset: str, name: str, needs: list[Stage]) -> Named:
        """The inputs of a job that fits a model on a training set. None holds a test label."""
        scope = f"datasets/{dataset}/{name}"
        layers = [
            self.plan.layout.stage(
                "layers", scope if stage.uses_training_set() else f"datasets/{dataset}", stage.key
            )
            for stage in needs
            if isinstance(stage, LayerStage)
        ]
        return self._set_files(dataset, name) | {
            "answers": self.plan.layout.data("answers.parquet", dataset),
            "stages": self._stored(needs, scope),
            "layers": list(dict.fromkeys(layers)),
            "vectors": self._vectors(dataset, needs, "training"),
        }

    def _stored(self, stages: list[Stage], scope: str) -> list[str]:
        def scope_of(stage: Stage) -> str:
            if stage.per_dataset:
                return "/".join(scope.split("/")[:2])
            return scope if stage.uses_training_set() else SHARED

        paths = (self.plan.layout.stage(stage.rule, scope_of(stage), stage.key) for stage in stages)
        return list(dict.fromkeys(paths))

    def _vectors(self, dataset: str, stages: list[Stage], texts: str) -> list[str]:
        return [
            self.plan.layout.shard(texts, dataset, key, str(shard))
            for key in dict.fromkeys(stage.key for stage in stages if isinstance(stage, Encoder))
            for shard in range(self.plan.config.encode_shards)
        ]
