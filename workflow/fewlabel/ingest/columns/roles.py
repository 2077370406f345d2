"""Which columns hold the text, the labels and the ids: as named, or else guessed."""

from collections.abc import Collection, Sequence
from functools import cache
from statistics import fmean

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.guessing import is_bibliographic, is_categorical, label_candidates
from fewlabel.ingest.columns.known_classes import columns_of_classes
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, option, quoted

_MIN_PROSE_CHARACTERS = 20
_WITHOUT = {"document": ", so rows are whole documents", "group": ", so rows count as independent"}


def _nested_names(name: str) -> tuple[str, ...]:
    """What the exports of Label Studio and Argilla call a user's column or question."""
    return f"data.{name}", f"fields.{name}", f"responses.{name}", f"{name}.responses"


class ColumnFinder:
    """Matches a source's options to its columns, judging by their names and by some records."""

    def __init__(self, source: InputFile, table: Table, sample: Sequence[Record]) -> None:
        self.source, self.headed = source, table.headed
        self.sample = sample
        self.names = list(
            dict.fromkeys([*table.names, *(n for each in sample for n in each.cells)])
        )

    def for_labelled(self, need_labels: bool) -> Columns:
        """Complete the options, with every column spelled as in the file."""
        given = self.source.columns
        keys = {role: self._named(role) for role in ("document", "group", "split", "id")}
        strata = {role: self._named(role) for role in ("time", "site")}
        subgroup = [
            self._require("subgroup", name)
            for name in given.subgroup
            if self.source.strict or self._find("subgroup", name)
        ]
        keyed = [*keys.values(), *strata.values(), *subgroup]
        fit = self.source.strict or all(self._find("label", name) for name in given.label)
        label = list(dict.fromkeys(self._require("label", name) for name in given.label if fit))
        if not (label or given.ignore_labels) and (trained_on := self.source.trained_on):
            known = [self._find("label", name) for name in trained_on.label]
            label = list(filter(None, known)) if all(known) else []
        text = self._text(taken=[*label, *keyed])
        if shared := set(text) & set(label):
            raise self.source.error(
                f"{quoted(shared)} is both text and label. Change {option('text')}."
            )
        keys["id"] = keys["id"] or self._guess_id(taken=[*text, *label, *keys.values()])
        if not (label or given.ignore_labels):
            label = self._guess_label([*text, *keyed, keys["id"]], need_labels)
        if not given.split and (unused := self.called(["split"])):
            self.source.note(f"{quoted(unused)} is not used unless {option('split')} names it")
        return given.model_copy(
            update={"text": text, "label": label, "subgroup": subgroup, **keys, **strata}
        )

    def for_texts(self) -> Columns:
        """Find only the text, id and document columns."""
        document, id_ = self._named("document"), self._named("id")
        text = self._text(taken=[document, id_])
        id_ = id_ or self._guess_id(taken=[*text, document])
        return Columns(text=text, id=id_, document=document)

    def with_markup(self, text: Sequence[str]) -> list[str]:
        """Those text columns that are titles or abstracts of references, which may hold HTML."""
        abstracts = self.called(headings.ABSTRACT)
        if not (abstracts or is_bibliographic(self.source, self.names)):
            return []
        titles = self.called(headings.TITLE + headings.RARE_TITLE)
        return [name for name in text if name in titles or name in abstracts]

    def called(self, usual: Collection[str], taken: Collection[str | None] = ()) -> list[str]:
        """List the columns that have one of the usual names."""
        return [n for n in self.names if headings.meaning(n) in usual and n not in taken]

    def _find(self, role: str, name: str) -> str | None:
        if name in self.names:
            return name
        matches = [each for each in self.names if headings.fold(each) == headings.fold(name)]
        matches = matches or [each for each in self.names if each in _nested_names(name)]
        if len(matches) > 1:
            raise self._question(role, matches)
        return matches[0] if matches else None

    def _require(self, role: str, name: str) -> str:
        found = self._find(role, name)
        if found is None:
            raise self.source.error(
                f"there is no column {name!r}. Set {option(role)} to one of "
                f"{quoted(self.names, 40)}."
            )
        return found

    def _named(self, role: str) -> str | None:
        name = getattr(self.source.columns, role)
        if name is None and self.source.trained_on and role in ("id", "document", "group"):
            name = getattr(self.source.trained_on, role)
        elif name is not None and self.source.strict:
            return self._require(role, name)
        if name is None:
            return None
        found = self._find(role, name)
        if found is None:
            self.source.note(f"there is no {role} column {name!r}{_WITHOUT.get(role, '')}")
        return found

    def _text(self, taken: Collection[str | None]) -> list[str]:
        given = self.source.columns.text
        if given and self.source.strict:
            return [self._require("text", name) for name in given]
        if (trained_on := self.source.trained_on) and trained_on.text:
            return self._text_as_in_training(trained_on.text, taken)
        found = [match for name in given if (match := self._find("text", name))]
        if given and len(found) == len(given):
            return found
        try:
            text = self._guess_text(taken)
        except InputError:
            if not found:
                raise
            text = found
        if given:
            self.source.note(f"the text was read from {quoted(text)} in place of {quoted(given)}")
        return text

    def _text_as_in_training(self, names: list[str], taken: Collection[str | None]) -> list[str]:
        """The text columns that the model was trained on, under their names in this file."""
        found = [self._find("text", name) or self._alias(name, taken) for name in names]
        if all(found):
            return list(filter(None, found))
        if self.headed:
            raise self.source.error(
                f"the model reads its text from {quoted(names)}, and the columns are "
                f"{quoted(self.names, 40)}. Name the text with --text in `fewlabel predict` or "
                "`fewlabel evaluate`, or rename the column."
            )
        return self._guess_text(taken)

    def _alias(self, name: str, taken: Collection[str | None]) -> str | None:
        for usual in (headings.TITLE, headings.ABSTRACT):
            if headings.meaning(name) in usual and len(matches := self.called(usual, taken)) == 1:
                return matches[0]
        return None

    def _guess_text(self, taken: Collection[str | None]) -> list[str]:
        titles = self._fullest("title", taken) or self.called(headings.TITLE, taken)
        bodies = self._fullest("abstract", taken)
        bodies = bodies or self.called(headings.ABSTRACT + headings.BODY, taken)
        if self.called([headings.FEWLABEL_LABEL]):  # its files repeat tags under the usual names
            titles = self.called(["title"], taken) or titles
            bodies = self.called(["abstract"], taken) or bodies
        if not titles and bodies and self.called(headings.ABSTRACT):
            titles = self._rare_title([*taken, *bodies])
        if len(titles) > 1 or len(bodies) > 1:
            raise self._question("text", titles + bodies)
        if bodies or (titles and is_bibliographic(self.source, self.names)):
            return titles + bodies
        prose = [name for name in self._unfamiliar(taken) if self._is_prose(name)]
        candidates = titles + prose or (self._unfamiliar(taken) if len(self.names) == 1 else [])
        if len(candidates) != 1:
            raise self._question("text", candidates)
        self.source.note(
            f"the text was taken from {quoted(candidates)}; {option('text')} changes that"
        )
        return candidates

    def _rare_title(self, taken: Collection[str | None]) -> list[str]:
        """The title of references that have an abstract, but no usual heading for a title."""
        for usual in headings.RARE_TITLE:
            if found := self.called([usual], taken):
                return found[:1]
        unused = [
            name
            for name in self._unfamiliar(taken)
            if not headings.describes_a_reference(name) and self._is_prose(name)
        ]
        if unused:
            self.source.note(
                f"no column is called title, so the text is the abstract alone. If {unused[0]!r} "
                f"is the title, name both with {option('text')}"
            )
        return []

    def _guess_id(self, taken: Collection[str | None]) -> str | None:
        for usual in self._exporters("id") or headings.ID:
            if matches := self.called([usual], taken):
                return matches[0]
        return None

    def _exporters(self, role: str) -> list[str]:
        """The columns that the exporter has for a role. Tagged formats have applied theirs."""
        exporter = self.source.exporter
        return getattr(exporter, role).split() if exporter and self.headed else []

    def _fullest(self, role: str, taken: Collection[str | None]) -> list[str]:
        """The first of those columns that is filled wherever any is, or else all of them."""
        found = self.called(self._exporters(role), taken)
        filled = (
            [record for record in self.sample if any(map(record.text, found))] if found[1:] else []
        )
        return [name for name in found if all(record.text(name) for record in filled)][:1] or found

    def _guess_label(self, taken: Collection[str | None], needed: bool) -> list[str]:
        bibliographic = is_bibliographic(self.source, self.names)
        names = [name for name in self.names if name not in taken and not name.endswith(".choices")]
        # These columns of an export hold a model's labels, which are never people's decisions.
        models = ("fewlabel_coded", "fewlabel_suggestion")
        names = [name for name in names if not headings.fold(name).startswith(models)]
        candidates, by_name = label_candidates(
            self.source, names, cache(self._values), bibliographic
        )
        if self.source.columns.known_classes:
            likely = candidates
            candidates = columns_of_classes(self.source, names, likely, self.sample)
            by_name = by_name and candidates == likely
        if not candidates and (bibliographic or not needed):
            if unused := [name for name in self.called(headings.SUBJECTS) if self._values(name)]:
                self.source.note(f"{quoted(unused)} is no label unless {option('label')} names it")
            return []
        if len(candidates) != 1:
            raise self._question("label", candidates)
        if not by_name or self.source.columns.label:
            self.source.note(
                f"the labels were taken from {quoted(candidates)}; {option('label')} changes that"
            )
        return candidates

    def _unfamiliar(self, taken: Collection[str | None]) -> list[str]:
        familiar = self.called(headings.KNOWN | {*self._exporters("metadata")})
        return [name for name in self.names if name not in taken and name not in familiar]

    def _values(self, name: str) -> list[str]:
        return [value for record in self.sample if (value := record.text(name))]

    def _is_prose(self, name: str) -> bool:
        """Tell long values with spaces, or in a script that has none, from codes and addresses."""
        if {"note", "notes", "comment", "comments"} & set(headings.meaning(name).split("_")):
            return False
        values = self._values(name)
        wordy = sum(" " in value or not value.isascii() for value in values)
        return (
            2 * wordy > len(values)
            and fmean(len(value.encode()) for value in values) >= _MIN_PROSE_CHARACTERS
            and not is_categorical(values)
        )

    def _question(self, role: str, candidates: Sequence[str]) -> InputError:
        if not candidates:
            return self.source.error(
                f"no column looks like the {role}. Name it with {option(role)}; "
                f"the columns are {quoted(self.names, 40)}."
            )
        several = {"text": ", or several to join", "label": ", or several 0/1 columns"}
        return self.source.error(
            f"which column is the {role}: {quoted(candidates)}? "
            f"Name one{several.get(role, '')} with {option(role)}."
        )
