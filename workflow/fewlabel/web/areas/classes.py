"""The class editor. A form names its class by number, so that a rename cannot misdirect it."""

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import codebook
from fewlabel.project.questions import Class, Question
from fewlabel.project.state import State
from fewlabel.project.wording import counted
from fewlabel.web.routing import Access, Area
from fewlabel.web.task_form import add_typed_classes
from fewlabel.web.visit import Visit
from fewlabel.web.wording import words_of

area = Area()


def _class(visit: Visit, state: State, field: str = "class") -> tuple[Question, Class]:
    for question in state.questions:
        for entry in question.classes.values():
            if str(entry.number) == visit.text(field):
                return question, entry
    raise InputError("That class has been merged or deleted meanwhile. Open Setup again.")


def _parent(visit: Visit, state: State) -> str | None:
    return _class(visit, state, "parent")[1].name if visit.text("parent") else None


def _touched(state: State, question: Question, entry: Class) -> str:
    """How many records have a class in anyone's present answer."""
    outcomes = state.outcomes(question).values()
    answers = ([*outcome.votes.values(), *outcome.sides] for outcome in outcomes)
    return counted(sum(any(entry.name in a.labels for a in own) for own in answers), "record")


def _back(visit: Visit, question: Question, message: str) -> Response:
    visit.say(message)
    return visit.go("/start", question=question.name)


@area.get("/class", Access.OWNER, examples=[{"class": "1"}])
def editor(visit: Visit) -> Response:
    """All that can be done with one class."""
    with visit.project.reading() as state:
        question, entry = _class(visit, state)
    family = question.with_descendants(entry.name)
    others = [other for other in question.classes.values() if other.name not in family]
    suggested = []
    if visit.sighted and not question.screens:
        with visit.project.model(question.name) as (_, learner, examples):
            suggested = learner.suggest_keywords(examples).get(entry.name, [])
    shown = {"entry": entry, "others": others, "family": family, "suggested": suggested}
    return visit.render("setup/class.html", question=question, **shown)


@area.post("/classes/add", Access.OWNER)
def add(visit: Visit) -> Response:
    """Add classes, at the top or under another."""
    with visit.changing("added classes") as state:
        question = state.question(visit.text("question") or None)
        if question.screens:
            raise InputError("A screening question has no further classes. Add a question.")
        text = visit.fields.get("classes", "")
        if not (count := add_typed_classes(state, question, text, _parent(visit, state))):
            raise InputError("Type the name of a class first.")
    return _back(visit, question, f"Added {counted(count, 'class', 'classes')}.")


@area.post("/class", Access.OWNER)
def save(visit: Visit) -> Response:
    """Rename, describe or move a class. Earlier decisions follow."""
    with visit.changing(f"changed the class {visit.text('name')}") as state:
        question, entry = _class(visit, state)
        keywords = words_of(visit.text("keywords")) + visit.fields.getlist("suggested")
        codebook.edit_class(state, question, entry.name, visit.text("description"), keywords)
        if visit.text("name") != entry.own_name:
            codebook.rename_class(state, question, entry.name, visit.text("name"))
        state.refresh()
        question, entry = _class(visit, state)
        if (parent := _parent(visit, state)) != entry.parent:
            codebook.move_class(state, question, entry.name, parent)
    return _back(visit, question, f"Saved “{visit.text('name')}”.")


@area.post("/class/move", Access.OWNER)
def move(visit: Visit) -> Response:
    """Swap a class with the one before or after it, which changes its key."""
    with visit.changing() as state:
        question, entry = _class(visit, state)
        names = [name for name, c in question.classes.items() if c.parent == entry.parent]
        place = names.index(entry.name)
        names.insert(max(place + (-1 if "up" in visit.fields else 1), 0), names.pop(place))
        codebook.order_classes(state, question, names)
    return visit.go(f"/start#class-{entry.number}", question=question.name)


@area.post("/class/split", Access.OWNER)
def split(visit: Visit) -> Response:
    """Put new classes under one, and offer its records again."""
    with visit.changing("split a class") as state:
        question, entry = _class(visit, state)
        text, touched = visit.fields.get("classes", ""), _touched(state, question, entry)
        if not text.strip():
            raise InputError("Type the names of the new classes first.")
        visit.confirm(f"Split “{entry.name}”? You will be asked again about {touched}.")
        add_typed_classes(state, question, text, entry.name)
        codebook.split_class(state, state.question(question.name), entry.name, [])
    return _back(visit, question, f"“{entry.name}” is split. Its records come first now.")


@area.post("/class/merge", Access.OWNER)
def merge(visit: Visit) -> Response:
    """Count one class's decisions for another."""
    with visit.project.reading() as state:
        (question, entry), (_, into) = _class(visit, state), _class(visit, state, "into")
        touched = _touched(state, question, entry)
    visit.confirm(
        f"Merge “{entry.name}” into “{into.name}”? That changes {touched}, and cannot be undone."
    )
    with visit.changing(f"merged {entry.name} into {into.name}") as state:
        codebook.merge_classes(state, state.question(question.name), entry.name, into.name)
    return _back(visit, question, f"“{entry.name}” is merged into “{into.name}”.")


@area.post("/class/delete", Access.OWNER)
def delete(visit: Visit) -> Response:
    """Take a class away."""
    with visit.project.reading() as state:
        question, entry = _class(visit, state)
        touched = _touched(state, question, entry)
    if len(question.classes) <= (1 if question.multi_label else 2):
        raise InputError("The question would have too few classes. Add another first.")
    visit.confirm(
        f"Delete “{entry.name}”? It is taken off {touched}, and those with no other class are "
        "offered again. This cannot be undone."
    )
    with visit.changing(f"deleted the class {entry.name}") as state:
        codebook.remove_class(state, state.question(question.name), entry.name)
    return _back(visit, question, f"“{entry.name}” is deleted.")
