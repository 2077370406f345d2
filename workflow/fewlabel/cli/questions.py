"""A project's task, as the command line's flags give it."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from fewlabel.core.errors import InputError
from fewlabel.ingest.class_file import read_classes


def read_questions(path: Path) -> dict[str, Any]:
    """The mapping of `questions=`, from YAML. Classes called yes, no or 1.0 stay as written."""
    try:
        questions = yaml.load(path.expanduser().read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise InputError(f"{path}{place}: this is no YAML: {problem}. Correct it.") from None
    if isinstance(questions, dict) and list(questions) == ["questions"]:
        questions = questions["questions"]
    if not isinstance(questions, dict):
        raise InputError(f"{path}: must map each question's name to its `classes` or `criteria`.")
    for name, question in questions.items():
        if isinstance(question, dict) and "multi_label" in question:
            with suppress(yaml.YAMLError):
                question["multi_label"] = yaml.safe_load(str(question["multi_label"]))
            if not isinstance(question["multi_label"], bool):
                raise InputError(f"{path}: `multi_label` of {name!r} must be true or false.")
    return questions


def task_options(options: Namespace) -> dict[str, Any]:
    """The arguments of `Project.create` that set the task."""
    classes: Any = options.classes
    if classes is not None and "," in classes and not Path(classes[:200]).is_file():
        classes = [name.strip() for name in classes.split(",") if name.strip()]
    elif classes is not None:
        if not Path(classes).is_file():
            raise InputError(f"--classes {classes}: give a file, or names with commas between.")
        classes = read_classes(Path(classes))
    given = {
        "criteria": options.criteria,
        "classes": classes,
        "multi_label": options.multi_label or None,
        "questions": options.questions and read_questions(options.questions),
    }
    task = {name: value for name, value in given.items() if value is not None}
    if "questions" in task and len(task) > 1:
        raise InputError("Give --questions, or the criteria or classes of one, but not both.")
    return task
