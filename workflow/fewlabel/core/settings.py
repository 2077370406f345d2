"""The base of every typed piece of configuration."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

T = TypeVar("T")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


# A list that may be written as its only item.
OneOrMore = Annotated[list[T], BeforeValidator(_listed)]


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys. An attribute's docstring is its manual."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )
