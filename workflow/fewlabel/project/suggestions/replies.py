"""From a model's words to classes. Whatever it says, only the question's classes come out."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from fewlabel.ingest.columns.headings import NO_CLASS
from fewlabel.project.criteria import excluding_class
from fewlabel.project.questions import Labels, Question

VERDICTS = ("passes", "fails", "unclear")
_KEYS = ("label", "labels", "class", "classes", "answer", "decision")
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_LEAD_IN = re.compile(rf"\A\W*(?:{'|'.join(_KEYS)})\W*:", re.IGNORECASE)
_AROUND = " \"'`*.![]“”‘’"
_SEPARATORS = (r"[;|\n]", r"[;|\n,]")
_YES = ("yes", "1", "true", "include", "included", "relevant")
_NO = ("no", "0", "false", "exclude", "excluded", "irrelevant")
_NOTHING = ("", "none", "no class", NO_CLASS)
# A longer text is no name of a class, nor a list of them.
_MAX_NAMES_CHARACTERS = 20_000
_MAX_QUOTATION = 1000


def _plain(name: str) -> str:
    """What the spellings of a name share. A spreadsheet may have written 1 as 1.0."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).strip(_AROUND)
    return re.sub(r" ?> ?", ">", re.sub(r"\A(-?\d+)[.,]0+\Z", r"\1", name))


def decoded(reply: str) -> Any:
    """A reply's JSON, or else its text, without a reasoning model's thoughts."""
    text = _THINKING.sub("", reply).strip()
    text = fenced[1].strip() if (fenced := _FENCE.search(text)) else text
    try:
        # Numbers stay as they are written, since the codes 1.1 and 1.10 differ.
        return json.loads(text, parse_float=str, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        return text


class ClassReader:
    """Reads an answer as one question's classes. A class's name within a sentence is no answer."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self._exact = {**question.aliases, **{name: name for name in question.classes}}
        bearers: dict[str, set[str]] = {}
        for spelling, name in self._exact.items():
            bearers.setdefault(_plain(spelling), set()).add(name)
        self._loose = {key: min(names) for key, names in bearers.items() if len(names) == 1}
        if question.positive is not None and _plain(question.positive) not in _NO:
            other = excluding_class(question) or ""
            sides = dict.fromkeys(_YES, question.positive) | dict.fromkeys(_NO, other)
            self._loose = sides | self._loose

    def __call__(self, answer: Any) -> Labels | None:
        """The classes in a name, a list of names, or an object that holds one; or else None."""
        if isinstance(answer, dict):
            by_key = {str(key).casefold(): value for key, value in answer.items()}
            answer = next((by_key[key] for key in _KEYS if key in by_key), None)
        if isinstance(answer, list | tuple):
            found = [self._class(str(item)) for item in answer]
            return None if None in found else self._suitable(found)
        if answer is None or len(text := str(answer)) > _MAX_NAMES_CHARACTERS:
            return None
        for spelling in (text, _LEAD_IN.sub("", text)):
            if (name := self._class(spelling)) is not None:
                return (name,)
        if text.strip() and _plain(text := _LEAD_IN.sub("", text)) in _NOTHING:
            return self._suitable([])
        for separator in _SEPARATORS:
            names = [part.strip().removeprefix("- ") for part in re.split(separator, text)]
            if len(names := list(filter(None, names))) > 1 and (labels := self(names)):
                return labels
        return None

    def _class(self, name: str) -> str | None:
        return self._exact.get(name.strip()) or self._loose.get(_plain(name))

    def _suitable(self, names: Sequence[Any]) -> Labels | None:
        labels = tuple(sorted(set(names)))
        return labels if self.question.multi_label or len(labels) == 1 else None


def checked_criteria(answer: Any, criteria: Sequence[str], text: str) -> list[dict[str, Any]]:
    """Each criterion's verdict, with its quotation as the text has it.

    `found` is None if nothing was quoted, and False if the text does not hold the quotation, which
    is then dropped. Without exactly one entry for each criterion, there are none.
    """
    entries = answer.get("criteria") if isinstance(answer, dict) else None
    if not isinstance(entries, list) or len(entries) != len(criteria):
        return []
    checked = []
    for entry in entries:
        entry = entry if isinstance(entry, dict) else {}
        verdict, quoted = str(entry.get("verdict")).casefold(), entry.get("quotation")
        quoted = quoted.strip() if isinstance(quoted, str) else ""
        passage = find_quotation(quoted, text)
        checked.append(
            {
                "verdict": verdict if verdict in VERDICTS else "unclear",
                "quotation": passage or "",
                "found": passage is not None if quoted else None,
            }
        )
    return checked


def find_quotation(quotation: str, text: str) -> str | None:
    """The passage with these words in this order, whatever their case and punctuation."""
    words = re.findall(r"\w+", quotation)
    if not words or len(quotation) > _MAX_QUOTATION:
        return None
    # "relevant" is no quotation of "irrelevant", but not every script has spaces between words.
    pattern = r"(?<![a-z0-9])" + r"\W+".join(map(re.escape, words)) + r"(?![a-z0-9])"
    match = re.search(pattern, text, re.IGNORECASE)
    return match and match[0]
