"""The config's models and files, for a fit in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewlabel.core import bundle
from fewlabel.core.fitting import Fittable
from fewlabel.fetch.locate import locate
from fewlabel.fetch.sources import BUNDLED, RESOURCE
from fewlabel.models.classifier import Classifier
from fewlabel.pipeline.catalogue import Catalogue
from fewlabel.pipeline.loading import load_config, look_up

CUSTOM = "custom"


def build_model(model: str | Mapping[str, Any]) -> Classifier:
    """An unfitted model, by its name in the default config or from a family and its parameters."""
    defined = {CUSTOM: dict(model)} if isinstance(model, Mapping) else {}
    config = load_config({"datasets": {"data": {}}, "models": defined})
    name = CUSTOM if defined else str(model)
    look_up(config.models, name, "model")
    return Catalogue(config, "data").model(name)


def locate_files(model: Fittable) -> dict[str, Path]:
    """The files that a model's stages read, downloaded if they are named resources."""

    def path(reference: str) -> Path:
        if reference.startswith(RESOURCE):
            name = reference.removeprefix(RESOURCE)
            return locate(look_up(load_config({}).sources, name, reference))
        if reference.startswith(BUNDLED):
            return bundle.ROOT / "resources" / reference.removeprefix(BUNDLED)
        return Path(reference).expanduser()

    return {file: path(file) for stage in model.all_needs() for file in stage.files()}
