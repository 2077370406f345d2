"""Where the records came from, and updates of the review."""

from starlette.responses import Response

from fewlabel.project.duplicates import possible_pairs
from fewlabel.project.methods.files import add_files
from fewlabel.project.review.searches import describe_source, find_source, latest_update, searches
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
_ORIGINS = {
    "database": "Database",
    "register": "Register",
    "other": "Other method",
    "previous": "Previous version's included reports",
}


def is_review(visit: Visit) -> bool:
    """Whether the project has a screening question."""
    with visit.project.reading() as state:
        return any(question.screens for question in state.questions)


@area.tab("/searches", Access.OWNER, order=60)
def tab(visit: Visit) -> str | None:
    """Only a review has searches."""
    return "Searches" if is_review(visit) else None


@area.get("/searches", Access.OWNER)
def page(visit: Visit) -> Response:
    """Each source's details, to edit."""
    with visit.project.reading() as state:
        return visit.render(
            "review/searches.html",
            searches=searches(state),
            origins=_ORIGINS,
            update=latest_update(state),
            duplicates=len(state.records) - len(state.records.distinct),
            possible=len(possible_pairs(state)),
        )


@area.post("/searches", Access.OWNER)
def describe(visit: Visit) -> Response:
    """Save the details of all sources that the form has."""
    with visit.changing("described the searches") as state:
        for place, name in enumerate(visit.fields.getlist("source")):
            describe_source(
                state,
                find_source(state, name),
                visit.text(f"database-{place}"),
                visit.text(f"searched-{place}"),
                visit.text(f"origin-{place}"),
                int(visit.number(f"update-{place}", 0)),
            )
    visit.say("Saved.")
    return visit.go("/searches")


@area.upload("/searches/add", Access.OWNER)
def add(visit: Visit) -> Response:
    """Add an export to the version of the review that `update` names."""
    with visit.changing(f"added {visit.file.name}") as state:
        before = len(state.records)
        notes = add_files(state, visit.file, {"update": int(visit.number("update", 0))})
        is_repeat = len(state.records) == before
    if not notes and is_repeat:
        notes = [f"{visit.file.name}: the project has this file already, so nothing was added."]
    folder = str(visit.file).removesuffix(visit.file.name)
    visit.say(notes=[note.replace(folder, "") for note in notes])
    return visit.go("/searches")
