"""The prompts and suggestions of a store. A suggestion is never a decision."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.labels import indicator
from fewlabel.models.answers.joining import Answers
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import MAX_NAME, State
from fewlabel.project.store.entries import Labeller


@dataclass
class Prompt:
    """One way of asking one model. Answers that were made elsewhere have one too."""

    question: int
    labeller: str
    # The instructions, which quote no record. They are empty if they are not known.
    text: str
    # The labelled records that the model was shown.
    examples: tuple[int, ...] = ()
    # If fewlabel asked: the `messages` before each record, the `classes` and `criteria` that could
    # be answered, the `examples wanted`, and whether the text was `edited`.
    details: dict[str, Any] = field(default_factory=dict)
    time: float = field(default_factory=time.time)
    number: int = 0

    @property
    def checksum(self) -> str:
        """The start of the SHA-256 of all that went before each record."""
        sent = json.dumps(self.details.get("messages", self.text))
        return hashlib.sha256(sent.encode()).hexdigest()[:12]


@dataclass(slots=True)
class Suggestion:
    """One answer. The last for a prompt and a record stands."""

    prompt: int
    record: int
    # None if the model gave no usable answer.
    classes: tuple[int, ...] | None
    # Any of: the `problem` and the `reply` that had it, the `criteria` with their quotations, the
    # `tokens` in and out, the digest of the `text` sent, the `host`, and the model that it `named`.
    details: dict[str, Any] = field(default_factory=dict)
    time: float = field(default_factory=time.time)
    number: int = 0


@dataclass
class Opinions:
    """All that one model has said under one prompt, by each record's first copy."""

    prompt: Prompt
    # Counts this model's prompts for the question, from 1, of `versions` in all.
    version: int
    versions: int
    question: Question
    records: int
    examples: set[int]
    suggestions: dict[int, Suggestion] = field(default_factory=dict)

    @property
    def model(self) -> str:
        """The model's name."""
        return self.prompt.labeller

    @cached_property
    def last_number(self) -> int:
        """The latest suggestion's, by which prompts are ordered in time of use."""
        return max((suggestion.number for suggestion in self.suggestions.values()), default=0)

    @cached_property
    def labels(self) -> dict[int, Labels]:
        """The usable answers. An example has none, since the model was shown its label."""
        found = {}
        for record, suggestion in self.suggestions.items():
            if suggestion.classes is not None and record not in self.examples:
                labels = self.question.labels_of(suggestion.classes)
                if labels or not suggestion.classes:  # or else its classes have been removed
                    found[record] = labels
        return found

    @cached_property
    def answers(self) -> Answers:
        """The usable answers as flags, with a row for every record of the project."""
        labels = [self.labels.get(record) for record in range(self.records)]
        given = np.array([answer is not None for answer in labels], bool)
        return Answers(indicator(labels, list(self.question.classes)), given)


@dataclass
class _Memory:
    """What has been read of a store, and the opinions that were last made of it."""

    generation: int
    prompts: list[Prompt] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)
    opinions: dict[int, tuple[object, list[Opinions]]] = field(default_factory=dict)


_MEMORIES: WeakKeyDictionary[State, _Memory] = WeakKeyDictionary()


def all_opinions(state: State, question: Question) -> list[Opinions]:
    """Those of every prompt for a question, oldest first. The list stays the same until they do."""
    memory = _MEMORIES.get(state)
    if memory is None or memory.generation != state.generation:
        memory = _MEMORIES[state] = _Memory(state.generation)
    with state.store.transaction(write=False):
        state.refresh()
        memory.prompts += state.store.read("prompts", Prompt, len(memory.prompts))
        memory.suggestions += state.store.read("suggestions", Suggestion, len(memory.suggestions))
    key = len(memory.suggestions), len(state.records), len(state.records.links), question
    if memory.opinions.get(question.number, (None,))[0] != key:
        memory.opinions[question.number] = key, _gathered(state, question, memory)
    return memory.opinions[question.number][1]


def _gathered(state: State, question: Question, memory: _Memory) -> list[Opinions]:
    first_copy, found = state.records.first_copy, {}
    prompts = [prompt for prompt in memory.prompts if prompt.question == question.number]
    for prompt in prompts:
        numbers = [other.number for other in prompts if other.labeller == prompt.labeller]
        found[prompt.number] = Opinions(
            prompt,
            numbers.index(prompt.number) + 1,
            len(numbers),
            question,
            len(first_copy),
            {first_copy[record] for record in prompt.examples},
        )
    for suggestion in memory.suggestions if found else ():
        if suggestion.prompt in found:
            found[suggestion.prompt].suggestions[first_copy[suggestion.record]] = suggestion
    return list(found.values())


def in_use(opinions: Iterable[Opinions]) -> list[Opinions]:
    """For each model, the prompt that has been put to most records, and the latest of equals."""
    by_size = sorted(opinions, key=lambda one: len(one.suggestions.keys() | one.examples))
    chosen = {one.model: one for one in by_size}
    return sorted(chosen.values(), key=lambda one: one.prompt.number)


def model_name(state: State, name: object) -> str:
    """A model's name as the project spells it. It may not be a person's."""
    if not isinstance(name, str) or not 0 < len(name := " ".join(name.split())) <= MAX_NAME:
        raise InputError(f"Name the model that answers, in at most {MAX_NAME} characters.")
    known = state.labellers.get(state.person(name))
    if known is not None and known.kind != "model":
        raise InputError(
            f"{known.name!r} is a person in this project. Give the model another name, or store "
            "that person's answers with `label`."
        )
    return name if known is None else known.name


def store_suggestions(state: State, prompt: Prompt, said: Sequence[Suggestion]) -> None:
    """Add answers, and their prompt if that is new. Use it within `State.changing`."""
    if not said:
        return
    if prompt.labeller not in state.labellers:
        state.store.append("labellers", Labeller(prompt.labeller, "model"))
    if not prompt.number:
        state.store.append("prompts", prompt)
    for suggestion in said:
        suggestion.prompt = prompt.number
        state.store.append("suggestions", suggestion)
    # This tells a run that it has more to learn from. Unlike a change, it stops nobody's undo.
    state.store.set(edits=state.store.settings().get("edits", 0) + 1)
