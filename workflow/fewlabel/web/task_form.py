"""The form that sets up a question, for a new project or a further question."""

from collections.abc import Iterator

from fewlabel.core.errors import InputError
from fewlabel.project import codebook
from fewlabel.project.criteria import USUAL_REASONS, lines_of, set_criteria
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.web.visit import Visit


def _class_lines(text: str) -> Iterator[tuple[int, str, str]]:
    for line in filter(str.strip, text.expandtabs().splitlines()):
        name, _, description = f"{line.strip().removeprefix('- ')} ".partition(": ")
        yield len(line) - len(line.lstrip()), name.strip(), description.strip()


def add_typed_classes(state: State, question: Question, text: str, parent: str | None) -> int:
    """Add a class for each line "name: description", and count them. Indenting makes a level."""
    above: list[tuple[int, str | None]] = [(-1, parent)]
    lines = list(_class_lines(text))
    for indent, name, description in lines:
        above = [level for level in above if level[0] < indent]
        if len(above) > codebook.MAX_LEVELS:
            raise InputError(f"Classes have at most {codebook.MAX_LEVELS} levels.")
        added = codebook.add_class(state, question, name, above[-1][1])
        codebook.edit_class(state, state.question(question.name), added.name, description)
        above.append((indent, added.name))
    state.refresh()
    return len(lines)


def add_typed_question(visit: Visit, state: State) -> Question:
    """Add the question that the fields of templates/setup/task.html describe."""
    screens, name = visit.text("task") == "screening", visit.text("question_name")
    if not name and state.questions:
        raise InputError("Give the question a short name, such as topic.")
    if screens:
        question = codebook.new_question(state, name or "screening", "screening")
        question = codebook.set_question(state, question.name, "", reasons=USUAL_REASONS)
        wanted, unwanted = (lines_of(visit.text(field)) for field in ("include", "exclude"))
        set_criteria(state, question, wanted, unwanted)
    else:
        several = "multi_label" in visit.fields
        question = codebook.new_question(state, name or "label", "classifying", multi_label=several)
        add_typed_classes(state, question, visit.fields.get("classes", ""), None)
    state.refresh()
    return codebook.set_question(state, question.name, only_if=typed_condition(visit, state))


def typed_condition(visit: Visit, state: State) -> dict[str, list[str]]:
    """`only_if`, from fields that hold the numbers of earlier questions' classes."""
    ticked = set(visit.fields.getlist("only_if"))
    found = {
        question.name: [c.name for c in question.classes.values() if str(c.number) in ticked]
        for question in state.questions
    }
    return {name: classes for name, classes in found.items() if classes}
