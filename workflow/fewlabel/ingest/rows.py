"""What every reader takes and gives."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fewlabel.core.errors import InputError
from fewlabel.core.settings import OneOrMore, Settings
from fewlabel.ingest.formats.table import Cell

Split = Literal["train", "dev", "test"]
# Drawn at random, or else chosen by a model or by hand: before or after the first random draw.
Sampling = Literal["random", "chosen", "chosen later"]


class Columns(Settings):
    """Where a file keeps its texts and labels."""

    text: OneOrMore[str] = Field(default=[])
    """The text columns, joined in this order. Guessed when that is unambiguous."""
    label: OneOrMore[str] = Field(default=[])
    """One column of labels (several joined by `;` or `|`), or several 0/1 columns."""
    ignore_labels: bool = False
    """Read no column as labels, and no exporter's decisions. `label: false` says the same."""
    known_classes: list[str] = Field(default=[], exclude=True)
    """Set by a project: only a column that holds these classes is guessed to be the label."""
    id: str | None = None
    """The column that names a row. Otherwise guessed, or the row's number from 1."""
    document: str | None = None
    """Rows are the sentences, in order, of the documents that this column names."""
    group: str | None = None
    """Rows with the same value in this column share a fold."""
    split: str | None = None
    """A column of train, dev and test, used in place of cross-validation."""
    time: str | None = None
    """A column of dates. Models train on the earlier rows, and are tested on the latest quarter."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year in that column, where the dates do not show it."""
    site: str | None = None
    """A column of sites. Each is tested by models that never saw it."""
    subgroup: OneOrMore[str] = Field(default=[])
    """Columns whose values each get scores of their own."""
    positive: str | None = None
    """The wanted one of two classes. Guessed from 1, yes, true and include."""
    no_label: str | None = None
    """The value that means "labelled, with no class". A blank means unlabelled."""
    label_map: dict[str, str | None] = Field(default={})
    """Labels to read in place of values of the label column. `null` means unlabelled."""
    encoding: str | None = None
    """The file's character encoding, where it cannot be told from the bytes."""
    delimiter: str | None = None
    """The character between cells, where it cannot be told from the file."""
    quoting: Literal["standard", "none"] | None = None
    """Whether quotation marks enclose cells (standard) or are ordinary characters (none)."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""

    @model_validator(mode="before")
    @classmethod
    def _read_label_false(cls, options: Any) -> Any:
        if isinstance(options, dict) and options.get("label") is False:
            return options | {"label": [], "ignore_labels": True}
        return options

    @model_validator(mode="after")
    def _refuse_ignoring_named_labels(self) -> Self:
        if self.ignore_labels and self.label:
            raise InputError(
                "`label:` or --label names the labels, and `ignore_labels:` or --ignore-labels "
                "says to read none. Leave one of them out."
            )
        return self

    @field_validator("positive", mode="before")
    @classmethod
    def _spell_switch(cls, value: object) -> object:
        """YAML reads `yes` and `no` as true and false, which name the same classes."""
        return str(value).lower() if isinstance(value, bool) else value

    def named(self) -> list[str]:
        """List every column that an option names."""
        keys = (self.id, self.document, self.group, self.split, self.time, self.site)
        return [*self.text, *self.label, *self.subgroup, *filter(None, keys)]


@dataclass(slots=True)
class Row:
    """A document or, when `document` is set, one of its sentences."""

    id: str
    text: str
    # None is unlabelled; the empty tuple is labelled with no class.
    labels: tuple[str, ...] | None = None
    document: str | None = None
    group: str | None = None
    split: Split | None = None
    # The fold that tests its site.
    fold: int | None = field(default=None, kw_only=True)
    # Indexing terms that came with the record, such as MeSH headings and chemicals.
    keywords: tuple[str, ...] = ()
    # The record as its file has it, and its DOI, PMID and title in their normal forms.
    fields: dict[str, Cell] | None = field(default=None, compare=False, repr=False)
    identifiers: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # Its authors, year, journal and place in it, for finding duplicates once `fields` is dropped.
    traits: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # Where the user can find it: "line 3".
    place: str = field(default="", compare=False, repr=False)
    # How it came to be labelled, if not by the input.
    sampling: Sampling | None = field(default=None, compare=False, repr=False)


@dataclass
class ParsedRows:
    """A labelled file as it was understood."""

    rows: list[Row]
    # The options that were given, completed by what was guessed.
    columns: Columns = field(default_factory=Columns)
    # Whatever was assumed, mended or passed over, as sentences for the user.
    notes: list[str] = field(default_factory=list)
    # The programs that were recognised as having written its files.
    exporters: list[str] = field(default_factory=list)
