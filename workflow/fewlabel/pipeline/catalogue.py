"""Build the readers and models that a config names, unfitted."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from fewlabel.core import registry
from fewlabel.core.settings import naming
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.source_settings import EXCLUDE
from fewlabel.models.classifier import Classifier
from fewlabel.pipeline.config import Config
from fewlabel.pipeline.loading import look_up

_adapter = cache(TypeAdapter)


class Catalogue:
    """The config's names, as seen from one dataset, whose vectors and concepts are the defaults."""

    def __init__(self, config: Config, dataset: str) -> None:
        self.config, self.key = config, f"datasets.{dataset}"
        self.dataset = look_up(config.datasets, dataset, "run")

    def reader(self) -> Reader:
        """The dataset's reader."""
        entry = look_up(registry.READERS, self.dataset.reader, f"{self.key}.reader")
        options = self.dataset.options
        if files := self.dataset.class_files():
            options = options | {"classes": list(files), "rest": self.dataset.included and EXCLUDE}
        reader: Reader = self._build(entry, options, f"{self.key}.options")
        return reader

    def model(self, name: str) -> Classifier:
        """A model, with the stages that it names built into it."""
        model: Classifier = self._named(
            "models", name, f"{self.key}.models", "family", registry.FAMILIES
        )
        return model

    def check_names(self) -> None:
        """Build the dataset's own vectors and concepts, which no model of this run may need."""
        self._vectors(self.dataset.vectors, f"{self.key}.vectors")
        self._concepts(self.dataset.concepts, f"{self.key}.concepts")

    def _vectors(self, name: Any, asker: str) -> Any:
        return self._named("vectors", name, asker, "source", registry.VECTORS)

    def _concepts(self, names: Any, asker: str) -> dict[str, Any]:
        listed = names if isinstance(names, list) else [names]
        return {
            str(name): self._named("concepts", name, asker, "source", registry.CONCEPTS)
            for name in listed
        }

    def _named(
        self, section: str, name: Any, asker: str, kind: str, table: Mapping[str, str]
    ) -> Any:
        parameters = dict(look_up(getattr(self.config, section), name, asker))
        entry = look_up(table, parameters.pop(kind, None), f"{section}.{name}.{kind}")
        return self._build(entry, parameters, f"{section}.{name}")

    def _complete_model(self, given: dict[str, Any], known: Mapping[str, Any]) -> None:
        """Hand the config's and the dataset's settings to a model that can have an encoder."""
        encoder = given.get("encoder", None if known["encoder"].default is None else {})
        shared: dict[str, Any] = {
            "keywords": self.dataset.keywords,
            "parents": self.dataset.parents,
        }
        if isinstance(encoder, Mapping):
            given["encoder"] = {"device": self.config.device, **encoder}
            shared["effort"] = self.config.effort
        # The live model also reads descriptions as words.
        if isinstance(encoder, Mapping) or "screening" in known:
            shared["descriptions"] = self.dataset.descriptions
        given |= {name: given.get(name, value) for name, value in shared.items() if name in known}

    def _build(self, entry: str, parameters: Mapping[str, Any], key: str) -> Any:
        cls, given = registry.resolve(entry), dict(parameters)
        known = {field.name: field for field in fields(cls)}
        if "vectors" in known:
            given["vectors"] = self._vectors(
                given.get("vectors", self.dataset.vectors), f"{key}.vectors"
            )
        # A family whose concepts have no default of their own takes the dataset's.
        if "concepts" in known and (
            "concepts" in given or known["concepts"].default_factory is MISSING
        ):
            given["concepts"] = self._concepts(
                given.get("concepts", self.dataset.concepts), f"{key}.concepts"
            )
        if "device" in known:
            given.setdefault("device", self.config.device)
        if "encoder" in known:
            self._complete_model(given, known)
        with naming(key, known):
            return _adapter(cls).validate_python(given)
