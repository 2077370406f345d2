"""The base of every typed piece of configuration, and its errors."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from fewlabel.core.errors import InputError

# Names become file names.
NAME_PATTERN = r"^\w[\w.+-]*$"
T = TypeVar("T")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


# A list that may be written as its only item.
OneOrMore = Annotated[list[T], BeforeValidator(_listed)]


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys. The docs quote the attributes' docstrings."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )


@contextmanager
def naming(prefix: str, known: Iterable[str], where: str = "In the config") -> Iterator[None]:
    """Turn pydantic's errors into one that gives each key's place in the config."""
    try:
        yield
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(
                filter(None, [prefix, *(str(step) for step in problem["loc"] if step != "[key]")])
            )
            if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
                problems.append(
                    f"`{key}` is an unknown key. {suggest(str(problem['loc'][-1]), known)}"
                )
            elif problem["type"] == "missing":
                problems.append(f"`{key}` is missing. Add it.")
            elif problem["type"] == "string_type" and isinstance(problem["input"], bool):
                problems.append(
                    f"`{key}` was read as {problem['input']}. Put words such as yes, no, on and "
                    "off in quotation marks."
                )
            elif problem.get("ctx", {}).get("pattern") == NAME_PATTERN:
                problems.append(
                    f"`{key}` is no usable name. Use letters, digits and _ . + - alone."
                )
            else:
                problems.append(f"`{key}` cannot be {problem['input']!r}. {problem['msg']}.")
        raise InputError("\n".join(f"{where}, {problem}" for problem in problems)) from None


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else lists them all."""
    names = sorted(set(known))
    if close := difflib.get_close_matches(wrong, names, 1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(names)}."
