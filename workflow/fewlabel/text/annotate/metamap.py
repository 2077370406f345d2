"""Semantic types from the output of MetaMap or MetaMapLite."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Self

import numpy as np

from fewlabel.core.corpus import Corpus, Layer
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.core.storage.compressed import read_lines
from fewlabel.text.annotate.concepts import NONE
from fewlabel.text.annotate.phrases import PhraseSource
from fewlabel.text.annotate.semantic_types import read_type_names
from fewlabel.text.preprocess.vocabulary import WordIndex

# The semantic types, then the positions, which are the last field but for the tree codes.
_MMI = re.compile(r"([^|]*)\|MMI\|.*?\|C\d+\|\[(\w+)[^\]]*\]\|.*\|([\[\d][\d/,;\[\] ]*)\|")


@dataclass
class Mention:
    """A typed stretch of characters in the text called `document`."""

    document: str
    start: int
    end: int
    semantic_type: str


def exported(text: str) -> str:
    """The text as one line of ASCII, which MetaMap needs, with every offset unchanged."""
    return re.sub(r"[^ -~]", " ", text)


def export_name(text: str) -> str:
    """A text's name, which depends on its content alone."""
    return hashlib.sha256(exported(text).rstrip().encode()).hexdigest()[:16]


def read_mentions(path: Path) -> Iterator[Mention]:
    """The mentions in a fielded MMI file or in MetaMapLite's JSON, the best ranked first."""
    if ".json" in path.suffixes:
        try:
            for entity in json.loads("".join(read_lines(path))):
                kind = entity["evlist"][0]["conceptinfo"]["semantictypes"][0]
                start = int(entity["start"])
                yield Mention(_name(entity["docid"]), start, start + int(entity["length"]), kind)
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{path}: not MetaMapLite's JSON ({error!r}). Write it again."
            ) from error
        return
    for number, line in enumerate(read_lines(path), 1):
        if match := _MMI.match(line):
            for start, length in re.findall(r"(\d+)/(\d+)", match[3]):
                yield Mention(_name(match[1]), int(start), int(start) + int(length), match[2])
        elif line.strip() and not re.match(r"[^|]*\|(AA|UA)\|", line):
            raise InputError(
                f"{path}, line {number}: not a fielded MMI line. Run MetaMap with -N, or "
                "MetaMapLite with --outputformat=mmi."
            )


def _name(document: str) -> str:
    return PureWindowsPath(document.strip("'\"")).name.removesuffix(".txt")


class MetaMapTypes(PhraseSource, tag="concepts/metamap"):
    """Types by offset for the texts that MetaMap saw, and by their phrases for other texts."""

    path: str
    """A folder of texts (`NAME.txt`) and their output (`NAME.mmi` or `NAME.json`)."""
    type_names: str | None = None
    """MetaMap's list of semantic types, to show names in place of abbreviations."""

    def files(self) -> list[str]:
        return [self.path, *([self.type_names] if self.type_names else [])]

    def fit(self, context: FitContext) -> Self:
        folder = context.paths[self.path]
        texts = {
            path.stem: path.read_bytes().decode("utf-8", "replace")
            for path in sorted(folder.glob("*.txt"))
        }
        names = read_type_names(context.paths[self.type_names]) if self.type_names else {}
        mentions = []
        for path in sorted([*folder.glob("*.mmi"), *folder.glob("*.json")]):
            for mention in read_mentions(path):
                # MetaMap calls a text without an id of its own "00000000" or "USER".
                if mention.document not in texts:
                    mention.document = path.name.split(".")[0]
                if mention.end > len(texts.get(mention.document, "")):
                    raise InputError(
                        f"{path}: offset {mention.end} is not in {mention.document}.txt. "
                        "Keep the output beside the exported texts, unchanged."
                    )
                mention.semantic_type = names.get(mention.semantic_type, mention.semantic_type)
                mentions.append(mention)
        if not mentions:
            raise InputError(f"{folder}: holds no .mmi or .json output. Run MetaMap on its texts.")
        self.keep((texts[m.document][m.start : m.end], m.semantic_type, 1) for m in mentions)
        self.names_ += sorted({mention.semantic_type for mention in mentions} - set(self.names_))
        concepts = WordIndex(self.names_).find([mention.semantic_type for mention in mentions])
        self.texts_ = WordIndex([export_name(text) for text in texts.values()])
        owners = WordIndex(list(texts)).find([mention.document for mention in mentions])
        spans = np.array([(mention.start, mention.end) for mention in mentions])
        # Later mentions overwrite earlier ones, so the longest wins, and then the best ranked.
        order = np.lexsort((-np.arange(len(spans)), spans[:, 1] - spans[:, 0], owners))
        self.mentions_ = np.column_stack([owners, spans, concepts])[order].astype(np.int32)
        return self

    def compute(self, corpus: Corpus) -> Layer:
        concepts = super().compute(corpus)["token"]
        bounds = corpus.bounds("document")
        for document, owner in enumerate(
            self.texts_.find([export_name(text) for text in corpus.texts])
        ):
            mentions = slice(*self.mentions_[:, 0].searchsorted([owner, owner + 1]))
            if mentions.start == mentions.stop:
                continue
            tokens = slice(bounds[document], bounds[document + 1])
            concepts[tokens] = NONE
            starts, ends = corpus.spans[tokens].T
            for _, start, end, concept in self.mentions_[mentions]:
                concepts[tokens][ends.searchsorted(start, "right") : starts.searchsorted(end)] = (
                    concept
                )
        return {"token": concepts}
