"""The base of everything that a config describes and a job then fits or runs."""

import hashlib
import json
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

from pydantic import ConfigDict, Field

from fewlabel.core.stored import Stored

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Counts = Annotated[tuple[Count, ...], Field(min_length=1)]
Positives = Annotated[tuple[Positive, ...], Field(min_length=1)]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Estimator(Stored):
    """An object in scikit-learn's manner.

    Its annotated attributes are its parameters, which `__init__` only stores and against which
    a config is checked. `fit` returns the object, and what it learns ends in an underscore.
    """

    __pydantic_config__: ClassVar = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    def __init_subclass__(cls, tag: str | None = None) -> None:
        super().__init_subclass__(tag)
        dataclass(kw_only=True, eq=False)(cls)

    def parameters(self) -> dict[str, Any]:
        """The parameters, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def clone(self, **changes: Any) -> Self:
        """An unfitted copy, with some parameters changed."""
        return replace(self, **changes)  # type: ignore[type-var]

    @property
    def key(self) -> str:
        """A file name that is the same for estimators with the same parameters."""
        described = json.dumps(self.parameters(), default=lambda nested: nested.key)
        return f"{type(self).__name__}-{hashlib.sha256(described.encode()).hexdigest()[:10]}"
