"""Build the config's models and find their files, for a fit without the workflow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import Fittable
from fewlabel.ingest.downloads.locate import locate
from fewlabel.ingest.downloads.sources import BUNDLED, RESOURCE, Resource
from fewlabel.models.classifier import Classifier
from fewlabel.pipeline.catalogue import Catalogue
from fewlabel.pipeline.loading import load_config, look_up
from fewlabel.text.encoders.hub import encoder_settings

CUSTOM = "custom"


def build_model(
    model: str | Mapping[str, Any], descriptions: Mapping[str, str], encoder: Any, effort: str
) -> Classifier:
    """An unfitted model, by its name in the default config or from a family and its parameters."""
    defined = {CUSTOM: dict(model)} if isinstance(model, Mapping) else {}
    config = load_config(
        {"datasets": {"data": {"descriptions": descriptions}}, "models": defined, "effort": effort}
    )
    name = CUSTOM if defined else str(model)
    parameters = look_up(config.models, name, "model")
    built = Catalogue(config, "data").model(name)
    # The live model also reads descriptions as words.
    needs_encoder = encoder is not None or (descriptions and built.tag != "family/live")
    if needs_encoder and getattr(built, "encoder", None) is None:
        raise InputError(
            f"The model {name!r} has no encoder, so `descriptions` and `encoder` do not apply. "
            "Choose stack-encoder."
        )
    if encoder is not None:
        parameters["encoder"] = (
            encoder if isinstance(encoder, Mapping) else encoder_settings(encoder)
        )
        built = Catalogue(config, "data").model(name)
    return built


def locate_files(model: Fittable) -> dict[str, Path]:
    """The files that a model's stages read, downloaded if they are named resources."""
    references = [file for stage in model.all_needs() for file in stage.files()]
    return {file: locate_reference(file, load_config({}).sources) for file in references}


def locate_reference(reference: str, sources: Mapping[str, Resource]) -> Path:
    """The file behind a path, a `resource:NAME` or a `bundled:PATH`."""
    if reference.startswith(RESOURCE):
        return locate(look_up(sources, reference.removeprefix(RESOURCE), reference))
    if reference.startswith(BUNDLED):
        return bundle.ROOT / "resources" / reference.removeprefix(BUNDLED)
    return Path(reference).expanduser()
