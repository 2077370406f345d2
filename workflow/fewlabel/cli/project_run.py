"""`fewlabel run` on a project: a dataset for each of its questions, with the project's settings."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from fewlabel.api.project import Project
from fewlabel.cli.options import column_options
from fewlabel.cli.questions import read_questions
from fewlabel.core.errors import InputError
from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.dataset.groups import MIN_GROUPS
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.pipeline.directory import intake_of, last_config
from fewlabel.project.counts import count
from fewlabel.project.files.from_export import is_export
from fewlabel.project.questions import Question
from fewlabel.project.review.stages import is_full_text
from fewlabel.project.store.schema import FILE


@dataclass
class ProjectSettings:
    """What a run takes from its project."""

    settings: dict[str, Any]
    # The questions to train on, by what each adds to the dataset's name. A sole one adds nothing.
    questions: dict[str, Question]


def project_settings(options: Namespace) -> ProjectSettings | None:
    """Those of the project in `--out`, if the run trains on one. Given files are added to it."""
    out, files = options.out, bool(options.files or options.classes)
    questions = options.questions and read_questions(options.questions)
    last, notes = last_config(out), list[str]()
    if not (out / FILE).exists() and options.files and (questions or _is_an_export(options)):
        encoder, reading = options.encoder != "none" and options.encoder, column_options(options)
        with (
            Project.create(
                out, options.files, encoder=encoder, questions=questions, **reading
            ) as made,
            made.changing() as state,
        ):
            state.store.set(encoder_of_last_run=not options.encoder)
            notes += state.import_notes
    elif not (out / FILE).exists() and (files or last is None):
        return None
    with Project(out) as project:
        if files and "datasets" in project.settings and not questions:
            return None
        if questions:
            project.set_questions(questions)
        notes += project.add(options.files, **column_options(options)) if options.files else []
        # The last run's sheets may have been filled in, even if its datasets are called otherwise.
        for name in last["run"] if last else ():
            intake = intake_of(out, last or {}, name)
            if intake.store == out / FILE:
                notes += intake.take_in_returned()
        with project.reading() as state:
            # The full texts' decisions are not about the texts that a model would read.
            everything = [question for question in state.questions if not is_full_text(question)]
            learnable = [
                question
                for question in everything
                if _can_be_learned(count(state, question).classes, question)
            ]
            settings = state.settings
    if len(everything) > 1:
        notes += [
            f"the question {question.name!r} has too few labels to train on, and is left out."
            for question in everything
            if question not in learnable
        ]
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    if len(everything) > 1 and not learnable:
        raise InputError(f"{out}: no question has enough labels to train on. Label more records.")
    options.name = options.name or _last_name(last)
    if len(everything) > 1:
        return ProjectSettings(settings, {f"-{fold(q.name)}": q for q in learnable})
    return ProjectSettings(settings, {"": next(iter(everything), Question())})


def _is_an_export(options: Namespace) -> bool:
    """Whether the input is a project's export, which says how its labels were chosen."""
    reading = reading_settings(options.files, column_options(options)).columns()
    if reading.label or reading.positive or reading.split or options.included or options.classes:
        return False
    return all(file.is_file() and is_export(file, reading) for file in options.files)


def _can_be_learned(by_class: dict[str, int], question: Question) -> bool:
    used = [number for number in by_class.values() if number]
    return sum(used) >= 2 * MIN_GROUPS and (len(used) > 1 or question.multi_label)


def _last_name(last: dict[str, Any] | None) -> str | None:
    """What the last run called the project's dataset, less the name of its question."""
    if last is None:
        return None
    name: str = last["run"][0]
    asked = last.get("datasets", {}).get(name, {}).get("options", {}).get("question")
    return name.removesuffix(f"-{fold(asked)}") if asked else name
