"""A project's questions, criteria and options."""

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import codebook, team
from fewlabel.project.criteria import USUAL_REASONS, excluding_class, lines_of, set_criteria
from fewlabel.project.home import tidy_title, title_of
from fewlabel.project.stopping import TARGET_RECALL
from fewlabel.project.wording import counted
from fewlabel.web.routing import Access, Area
from fewlabel.web.task_form import add_typed_question, typed_condition
from fewlabel.web.visit import Visit
from fewlabel.web.wording import words_of

area = Area()


@area.tab("/start", Access.OWNER, order=90)
def tab(_: Visit) -> str:
    """For the owner."""
    return "Setup"


@area.get("/start", Access.OWNER, examples=[{"new": "1"}])
def overview(visit: Visit) -> Response:
    """One question's editor, or the form for a new one; and the project's options."""
    question, project = visit.question, visit.project
    with project.reading() as state:
        owner = team.owner(state)
        shown = {
            "questions": state.questions,
            "title": title_of(state),
            "owner": owner,
            "owner_has_decided": any(entry.labeller == owner for entry in state.log),
            "settings": {"target_recall": TARGET_RECALL, "keywords": []} | state.settings,
            "counts": project.counts(question.name or None),
        }
    is_new = "new" in visit.fields or not question.classes
    return visit.render(
        "setup/overview.html", question=question, is_new=is_new, usual=USUAL_REASONS, **shown
    )


@area.post("/questions/add", Access.OWNER)
def add_question(visit: Visit) -> Response:
    """Ask a first or a further question."""
    with visit.changing("added a question") as state:
        question, is_first = add_typed_question(visit, state), len(state.questions) == 1
    if is_first:
        return visit.go("/")
    visit.say(f"The question “{question.name}” is added.")
    return visit.go("/start", question=question.name)


@area.post("/questions/criteria", Access.OWNER)
def save_criteria(visit: Visit) -> Response:
    """A screening question's criteria, reasons, keywords and target."""
    with visit.changing("changed the criteria") as state:
        question = state.question(visit.text("question") or None)
        if not question.screens:
            raise InputError("Only a screening question has criteria.")
        set_criteria(state, question, *(lines_of(visit.text(f)) for f in ("include", "exclude")))
        state.refresh()
        reasons = lines_of(visit.text("reasons"))
        reasons += [reason for reason in USUAL_REASONS if "usual" in visit.fields]
        keywords = {
            question.positive or "": words_of(visit.text("for")),
            excluding_class(question) or "": words_of(visit.text("against")),
        }
        codebook.set_question(state, question.name, keywords=keywords, reasons=reasons)
        if not 0 < (target := visit.number("target")) < 100:
            raise InputError("The target recall must lie between 0 and 100, such as 95.")
        visit.project.configure(target_recall=round(target / 100, 6))
    visit.say("Saved.")
    return visit.go("/start", question=question.name)


@area.post("/questions/options", Access.OWNER)
def save_question(visit: Visit) -> Response:
    """When a question is asked, and whether it takes several classes."""
    with visit.changing("changed a question") as state:
        question = state.question(visit.text("question") or None)
        several = "multi_label" in visit.fields and not question.screens
        if several and not question.multi_label:
            labelled = counted(visit.project.counts(question.name).labelled, "labelled record")
            visit.confirm(
                f"Allow several classes a record? This cannot be undone. The {labelled} will be "
                "taken to have no further class."
            )
        condition = typed_condition(visit, state)
        codebook.set_question(state, question.name, multi_label=several, only_if=condition)
    visit.say("Saved.")
    return visit.go("/start", question=question.name)


@area.post("/questions/remove", Access.OWNER)
def remove_question(visit: Visit) -> Response:
    """Stop asking a question."""
    with visit.changing(f"removed the question {visit.text('question')}") as state:
        question = state.question(visit.text("question"))
        decided = counted(len(state.outcomes(question)), "record")
        visit.confirm(
            f"Remove the question “{question.name}”? Its decisions on {decided} will no longer "
            "count or be exported. This cannot be undone."
        )
        codebook.remove_question(state, question)
    visit.say(f"The question “{question.name}” is removed.")
    return visit.go("/start")


@area.post("/options", Access.OWNER)
def save_options(visit: Visit) -> Response:
    """The project's name, its owner's, the words to highlight, and the encoder."""
    with visit.changing() as state:
        state.store.set(title=tidy_title(visit.text("title")))
        visit.project.configure(keywords=words_of(visit.text("keywords")))
        if (wanted := "encoder" in visit.fields) != visit.project.vectors.wanted:
            state.store.set(encoder=None if wanted else False, encoder_of_last_run=False)
        if (name := visit.text("owner")) and name != (before := team.owner(state)):
            if any(entry.labeller == before for entry in state.log):
                raise InputError(f"You have decided as {before}, so that name must stay.")
            team.set_owner(state, name)
            visit.site.labeller = None
    visit.say("Saved.")
    return visit.go("/start")
