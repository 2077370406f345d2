"""Set up a project's questions, classes and options."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.project import codebook
from fewlabel.project.codebook import Classes
from fewlabel.project.opened import OpenProject
from fewlabel.project.questions import LEVEL
from fewlabel.text.encoders.hub import encoder_settings


class Setup(OpenProject):
    """Earlier decisions follow every change. `question=` means the first by default."""

    @property
    def settings(self) -> dict[str, Any]:
        """The options, the first question's task, and how the input was read. Internal."""
        with self.reading() as state:
            first = state.question(required=False)
            task = {"classes": first.descriptions, "positive": first.positive}
            return state.settings | task | {"multi_label": first.multi_label}

    def set_task(
        self,
        criteria: str | None = None,
        classes: Classes | None = None,
        multi_label: bool = False,
        question: str | None = None,
    ) -> None:
        """Set or change a question's criteria; or add classes, and change their descriptions.

        Args:
            criteria: What is to be included, when screening.
            classes: A list of names, or a mapping from each name to its description or to the
                classes under it.
            multi_label: Lets a record have any number of classes.
            question: The question to change.
        """
        with self.changing("changed the task") as state:
            name = None if question is None else state.question(question).name
            codebook.set_question(state, name, criteria, classes, multi_label)

    def add_question(self, name: str, **task: Any) -> None:
        """Ask a further question of the records.

        Args:
            name: What the question is called in `question=`, and in the columns of an export.
            **task: `criteria`, `classes` and `multi_label`, as for `set_task`. `only_if` maps an
                earlier question to the class, or classes, that a record must have there.
                `descriptions` and `keywords` are by class, and `reasons` lists those for
                excluding.
        """
        with self.changing(f"added the question {name}") as state:
            if str(name).strip().casefold() in (q.name.casefold() for q in state.questions):
                raise InputError(f"There is a question {name!r} already. Choose another name.")
            codebook.add_questions(state, {name: task})

    def set_questions(self, questions: Mapping[str, Mapping[str, Any]]) -> None:
        """Add the questions that are new, and bring the others up to date. Internal."""
        with self.changing("changed the questions") as state:
            codebook.add_questions(state, questions)

    def add_class(
        self,
        name: str,
        description: str = "",
        question: str | None = None,
        parent: str | None = None,
        keywords: Iterable[str] | None = None,
    ) -> None:
        """Add a class, or describe one anew.

        Args:
            name: Its name, without its parent's.
            description: What it is about, which the model starts from.
            question: The question that it answers.
            parent: The class to put it under.
            keywords: Words and phrases that speak for it.
        """
        with self.changing(f"added the class {name}") as state:
            classes: dict[str, Any] = {name: description}
            asked = state.question(question, required=False)
            above = None if parent is None else asked.find(parent)
            while above is not None:
                classes, above = {above.own_name: classes}, asked.classes.get(above.parent or "")
            asked = codebook.set_question(state, asked.name or None, classes=classes)
            full = " ".join(str(name).split())
            full = full if parent is None else f"{asked.find(parent).name}{LEVEL}{full}"
            codebook.edit_class(state, asked, full, keywords=keywords)

    def rename_class(self, name: str, new: str, question: str | None = None) -> None:
        """Rename a class, in earlier decisions too."""
        with self.changing(f"renamed {name} to {new}") as state:
            codebook.rename_class(state, state.question(question), name, new)

    def merge_classes(self, name: str, into: str, question: str | None = None) -> None:
        """Count one class's decisions for another. This cannot be undone."""
        with self.changing(f"merged {name} into {into}") as state:
            codebook.merge_classes(state, state.question(question), name, into)

    def split_class(self, name: str, into: Classes, question: str | None = None) -> None:
        """Put new classes under one. Its records keep their label, and are offered again."""
        with self.changing(f"split {name}") as state:
            codebook.split_class(state, state.question(question), name, into)

    def configure(
        self,
        target_recall: float | None = None,
        overlap: bool | None = None,
        keywords: Sequence[str] | None = None,
    ) -> None:
        """Set the project's options. Those that are not given stay as they are.

        Args:
            target_recall: The share of the relevant records that the stopping test is to show.
            overlap: True has two people decide each record, and False shares the records out.
                Until it is set, two decide each record once a second person takes part.
            keywords: The words that the app highlights.
        """
        if target_recall is not None and not (
            isinstance(target_recall, float) and 0 < target_recall < 1
        ):
            raise InputError(f"The target recall cannot be {target_recall}. Give one such as 0.95.")
        given = {
            "target_recall": target_recall,
            "overlap": None if overlap is None else bool(overlap),
            "keywords": [keywords] if isinstance(keywords, str) else keywords and list(keywords),
        }
        with self.changing() as state:
            state.store.set(**{name: value for name, value in given.items() if value is not None})

    def use_encoder(self, encoder: str | os.PathLike[str] | None) -> None:
        """Change to another encoder, or to none. Internal."""
        with self.changing() as state:
            chosen = encoder_settings(encoder) if encoder else False
            state.store.set(encoder=chosen, encoder_of_last_run=False)
