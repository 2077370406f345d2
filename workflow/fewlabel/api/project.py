"""`fewlabel.Project`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from fewlabel.core.errors import InputError
from fewlabel.project import codebook
from fewlabel.project.codebook import Classes
from fewlabel.project.methods.coding import Coding
from fewlabel.project.methods.files import File, Files, add_files
from fewlabel.project.methods.labelling import Labelling
from fewlabel.project.methods.review import Review
from fewlabel.project.methods.setup import Setup
from fewlabel.project.methods.suggestions import Suggestions
from fewlabel.project.state import new_state
from fewlabel.project.store.backups import restore_backup
from fewlabel.project.store.schema import FILE
from fewlabel.text.encoders.hub import encoder_settings


class Project(Suggestions, Coding, Review, Labelling, Setup, Files):
    """Records, the questions asked of them, all decisions, and models that learn as those come.

    Several threads and processes may work on one project at once. docs/labelling.md is the manual.

    Args:
        folder: A project's folder, or one that `fewlabel run` has worked in.
    """

    def __init__(self, folder: File) -> None:
        store = Path(folder).expanduser().absolute() / FILE
        if not store.is_file():
            from fewlabel.pipeline.directory import ensure_store

            ensure_store(store.parent)
        if not store.is_file():
            raise InputError(
                f"{folder}: has no {FILE}, so it is no project. Check the path, or start one with "
                "`fewlabel label FILE --out DIR`."
            )
        super().__init__(store)

    @classmethod
    def create(
        cls,
        folder: File,
        files: File | Sequence[File],
        criteria: str | None = None,
        classes: Classes | None = None,
        multi_label: bool = False,
        encoder: File | Literal[False] | None = None,
        seed: int = 0,
        questions: Mapping[str, Mapping[str, Any]] | None = None,
        **options: Any,
    ) -> Self:
        """Start a project. Labels that the files hold become its decisions.

        Args:
            folder: Where to keep it.
            files: A file of records, a DataFrame, another project's export, or a list of those.
            criteria: What is to be included. This makes it a screening project.
            classes: A list of names, or a mapping from each name to its description or to the
                classes under it. This makes it a classifying project.
            multi_label: Lets a record have any number of classes.
            encoder: A sentence-transformers model's name or folder. False uses words alone.
            seed: Seeds the random draws.
            questions: In place of one task, a mapping from each question's name to what
                `add_question` takes.
            **options: Those of `fewlabel.read`. `label=False` reads no column as labels.
        """
        if (path := Path(folder).expanduser() / FILE).exists():
            raise InputError(f"{folder}: has a project already. Open it, or choose another folder.")
        if questions is not None and (criteria is not None or classes is not None or multi_label):
            raise InputError("Give `questions`, or the criteria or classes of one, but not both.")
        if isinstance(seed, bool) or not hasattr(seed, "__index__") or seed < 0:
            raise InputError(f"The seed cannot be {seed!r}. Give a whole number from 0.")
        with new_state(path, int(seed)) as state:
            state.store.set(encoder=encoder and encoder_settings(encoder), multi_label=multi_label)
            if questions is not None:
                codebook.add_questions(state, questions)
            elif criteria is not None or classes is not None:
                codebook.set_question(state, None, criteria, classes, multi_label)
            add_files(state, files, options)
            if multi_label and state.questions and not state.questions[0].screens:
                codebook.set_question(state, None, multi_label=True)
        return cls(folder)

    @classmethod
    def restore(cls, backup: File, folder: File) -> Self:
        """Make a project from a backup, and open it.

        Args:
            backup: What `backup` wrote, or one of the copies in a project's `backups` folder.
            folder: Where to put the project. It must not have one.
        """
        restore_backup(Path(backup).expanduser(), Path(folder).expanduser())
        return cls(folder)
