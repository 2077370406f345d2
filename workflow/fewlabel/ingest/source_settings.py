"""How a dataset is read: the part of its config that the ingest stage depends on."""

import os
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from fewlabel.core.errors import InputError
from fewlabel.core.settings import OneOrMore, naming, suggest
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.formats.frames import is_frame, write_frame
from fewlabel.ingest.rows import Columns

INCLUDE, EXCLUDE = "include", "exclude"


class SourceSettings(Columns):
    """A dataset's files, and what is done to their rows."""

    path: OneOrMore[str] = Field(default=[])
    """The labelled file or files, or the files that `reader` takes."""
    included: str | None = None
    """A file of the included records. All others in `path` are then excluded."""
    classes: dict[str, str] = Field(default={})
    """A file for each class, in place of a label column. The rest of `path` is unlabelled."""
    descriptions: dict[str, str] = Field(default={})
    """What each class is about, for models with an encoder. A class may have no example yet."""
    keywords: dict[str, list[str]] = Field(default={})
    """Words and phrases that speak for each class, unless their sentence denies them."""
    parents: dict[str, str] = Field(default={})
    """The parent of each class that has one."""
    reader: str = "file"
    """`file` for your own data, or the name of a public corpus's reader."""
    options: dict[str, Any] = Field(default_factory=dict)
    """The reader's parameters."""
    use_split: bool = True
    """Set to false to cross-validate although the data has a split of its own."""
    unlabelled: OneOrMore[str] = Field(default=[])
    """Files of unlabelled text. Rows without a label are unlabelled text too."""
    max_unlabelled_words: int = Field(5_000_000, ge=0)
    """More unlabelled text than this is sampled down, and the report says so."""
    max_ranked: int = Field(200_000, ge=1)
    """Of more unlabelled records than this, a random sample is ranked for review."""
    reviewed: OneOrMore[str] = Field(default=[])
    """Files for review with labels filled in. Those in `reviewed/<dataset>/` need no listing."""
    label_sample: int | None = Field(None, ge=2)
    """Keep the labels of this many documents, drawn at random; the rest count as unlabelled."""
    sections: OneOrMore[str] = Field(default=[])
    """Keep only the text under these headings, such as `[findings, impression]`."""
    scrub: bool = False
    """Mask names, addresses, ages, dates and gender. This is no certified de-identification."""

    @model_validator(mode="after")
    def _one_way_to_test(self) -> Self:
        if len(given := [key for key in ("split", "time", "site") if getattr(self, key)]) > 1:
            raise InputError(
                f"`{given[0]}` and `{given[1]}` each decide what is tested. Give one of them, and "
                "name a column of sites with `subgroup:` or --subgroup if you want scores for each."
            )
        return self

    def class_files(self) -> dict[str, str]:
        """The files that hold one class each, by label."""
        return self.classes | ({INCLUDE: self.included} if self.included else {})

    def labelled_files(self) -> list[str]:
        """What the reader is given."""
        return [*self.path, *self.class_files().values()]

    def columns(self) -> Columns:
        """The column options alone."""
        return Columns(**{name: getattr(self, name) for name in Columns.model_fields})

    def cleaning(self) -> Cleaning:
        """What is done to each text."""
        return Cleaning(sections=tuple(self.sections), scrub=self.scrub)


def reading_settings(files: Any, options: Mapping[str, Any]) -> SourceSettings:
    """The settings for files and for the flags of `fewlabel check`, given as Python values.

    A DataFrame may stand in for any file. It is written to one, which lasts as the settings do.
    """

    def plain(value: Any) -> Any:
        if is_frame(value):
            folder = folders.enter_context(tempfile.TemporaryDirectory(prefix="fewlabel-"))
            return str(write_frame(value, Path(folder)))
        if isinstance(value, Mapping):
            return {str(key): plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    known = [*Columns.model_fields, "included", "classes"]
    for name in sorted(options.keys() - known):
        raise InputError(f"`{name}` is no option for reading. {suggest(name, known)}")
    with ExitStack() as folders, naming("", known, "In the options"):
        settings = SourceSettings(path=plain(files), **plain(options))
        weakref.finalize(settings, folders.pop_all().close)
    return settings
