"""The base of the objects that a model folder can hold."""

from typing import ClassVar


class Stored:
    """An object that is saved as its attributes, except the caches that start with `_`.

    A file names the class by the `tag=` in its definition, never by its Python name. A class
    without a tag cannot be saved.
    """

    classes_by_tag: ClassVar[dict[str, type]] = {}
    tag: ClassVar[str | None]

    def __init_subclass__(cls, tag: str | None = None) -> None:
        cls.tag = tag
        if tag is not None and Stored.classes_by_tag.setdefault(tag, cls) is not cls:
            raise TypeError(f"two classes have the tag {tag!r}")
