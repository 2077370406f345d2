"""Groups of like records, from which a codebook can start. A group is never a label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.ingest.dataset.documents import Document
from fewlabel.project.coding.table import MODEL, Code, shortened
from fewlabel.project.encoding import load_encoder
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.wording import counted
from fewlabel.text.cluster.documents import Grouping
from fewlabel.text.cluster.naming import describe_groups
from fewlabel.text.features.ngrams import word_tfidf
from fewlabel.text.preprocess.language import is_english
from fewlabel.text.preprocess.tokens import tokenise

MIN_TEXTS, MAX_GROUPS, EXAMPLES = 4, 200, 3
# A record fits no class if the model gives its one class less than this probability.
UNSURE = 0.5
_CHUNK = 100
# Is told a step, and how many of how many are done. It may raise to stop the work.
Report = Callable[[str, int, int], object]


@dataclass
class Group:
    """Some records, the most typical first, with the words that tell them from the others."""

    name: str
    words: list[str]
    keywords: list[str]
    records: list[int]
    description: str = ""


@dataclass
class Discovery:
    """The largest group comes first."""

    groups: list[Group]
    # For some records, their number and their place on a map, from 0 to 1.
    points: list[tuple[int, float, float]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def described(state: State, group: Group) -> dict[str, Any]:
    """A group as `Project.discover` gives it, with every copy of its records."""
    records = state.records
    copies = dict.fromkeys(copy for record in group.records for copy in records.copies_of(record))
    texts = dict.fromkeys(records.model_texts[record] for record in group.records)
    return {
        "name": group.name,
        "size": len(copies),
        "words": group.words,
        "keywords": group.keywords,
        "examples": [shortened(text) for text in islice(texts, EXAMPLES)],
        "ids": [records.ids[copy] for copy in copies],
    }


def fitting_no_class(
    state: State, question: Question, codes: Sequence[Code], records: Sequence[int]
) -> list[int]:
    """Those with no class from a person or the model, or put off, or of which it is unsure."""

    def fits(record: int, code: Code) -> bool:
        if code.source != MODEL:
            return bool(code.labels)
        is_sure = question.multi_label or (code.probability or 0) >= UNSURE
        return bool(code.labels) and is_sure and not state.outcome(question, record).skips

    return [record for record in records if not fits(record, codes[record])]


@dataclass
class Discoverer:
    """A copy of what grouping needs of a project, so that it holds up no decision."""

    texts: Sequence[str]
    encoder: Mapping[str, Any] | bool | None
    seed: int

    @classmethod
    def of(cls, state: State) -> "Discoverer":
        """As the project stands."""
        return cls(state.records.model_texts, state.settings.get("encoder"), state.settings["seed"])

    def find(
        self, records: Sequence[int], count: int | None, report: Report, with_map: bool = False
    ) -> Discovery:
        """Put each of these records in one group. Equal texts count once, and stay together."""
        with_text: dict[str, list[int]] = {}
        for record in records:
            with_text.setdefault(self.texts[record], []).append(record)
        texts, english = list(with_text), is_english(self.texts)
        _check_count(count, len(texts))
        vectors, notes = self._embed(texts, english, report)
        report("Finding groups", 0, 0)
        corpus = tokenise([Document(text) for text in texts], english)
        grouping = Grouping(word_tfidf(corpus, drop_stop_words=True), vectors, self.seed)
        found = grouping.find(count and int(count))

        discovery = Discovery([], notes=notes)
        typical_first = np.argsort(-found.typicality, kind="stable")
        for number, wording in enumerate(describe_groups(corpus, found.group)):
            own = typical_first[found.group[typical_first] == number]
            members = [record for place in own for record in with_text[texts[place]]]
            discovery.groups.append(Group(wording.name, wording.words, wording.keywords, members))
        name_apart(discovery.groups)
        if count and len(discovery.groups) < count:
            notes.append(f"The texts are so alike that they make only {len(discovery.groups)}.")
        if with_map:
            report("Drawing the map", 0, 0)
            for place, (x, y) in zip(*grouping.map(), strict=True):
                discovery.points.append((with_text[texts[place]][0], float(x), float(y)))
        return discovery

    def _embed(
        self, texts: list[str], english: bool, report: Report
    ) -> tuple[np.ndarray, list[str]]:
        """By the project's encoder, so that labelling finds the vectors in the cache."""
        nothing = np.zeros((len(texts), 0), np.float32)
        if self.encoder is False:
            return nothing, []
        report("Loading the encoder", 0, 0)
        encoder = load_encoder(self.encoder if isinstance(self.encoder, Mapping) else {}, english)
        if encoder.missing_:
            return nothing, [f"Records are grouped by their words alone. {encoder.missing_}"]
        vectors = np.empty((len(texts), encoder.widths[0]), np.float32)
        for first in range(0, len(texts), _CHUNK):
            report("Reading the records", first, len(texts))
            chunk = encoder.vectors(texts[first : first + _CHUNK])
            vectors[first : first + _CHUNK] = chunk[:, : encoder.widths[0]]
        return vectors, []


def _check_count(count: object, texts: int) -> None:
    if texts < MIN_TEXTS:
        raise InputError(
            f"There {'is' if texts == 1 else 'are'} {counted(texts, 'different text')} to group, "
            f"and it takes at least {MIN_TEXTS}."
        )
    most = min(MAX_GROUPS, texts // 2)
    is_whole = isinstance(count, int | np.integer) and not isinstance(count, bool)
    if count is not None and not (is_whole and count in range(2, most + 1)):
        raise InputError(
            f"Cannot make {count!r} groups of {counted(texts, 'different text')}. Ask for 2 to "
            f"{most}, or let fewlabel choose."
        )


def name_apart(groups: Sequence[Group]) -> None:
    """Give a number to each group that has no name, or the name of an earlier one."""
    taken = set()
    for group in groups:
        stem, number = group.name or "group", 1
        while not group.name or group.name.casefold() in taken:
            number += bool(group.name)
            group.name = f"{stem} {number}"
        taken.add(group.name.casefold())
