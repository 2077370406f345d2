"""The team: invitations, what each has done, agreement, and how the work is shared."""

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import blinding, team
from fewlabel.project.audit import draw_sample
from fewlabel.project.second_opinions import pilot_records, shares_records
from fewlabel.project.wording import counted
from fewlabel.project.workload import workload
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()


@area.tab("/team", Access.MEMBER, order=70)
def tab(visit: Visit) -> str | None:
    """Not for a reviewer who may see nothing of the others."""
    with visit.seeing() as sight:
        return None if sight.blinding == "full" else "Team"


@area.get("/team", Access.MEMBER)
def overview(visit: Visit) -> Response:
    """Each person's work. Agreement is for those who see everyone's decisions."""
    question = visit.question
    with visit.seeing() as sight:
        state = sight.state
        names = [visit.by] if sight.blinding == "full" else team.people(state)
        shown = {
            "people": [(workload(state, question, n), state.labellers.get(n)) for n in names],
            "owner": team.owner(state),
            "questions": state.questions,
            "pilot": len(pilot_records(state, question)),
            "twice": shares_records(state),
            "blinding": blinding.blinding(state),
            "sees_all": bool(state.settings.get("owner_sees_all")),
        }
    sighted = visit.sighted and question.classes
    return visit.render(
        "team/overview.html",
        question=question,
        counts=visit.project.counts(question.name) if sighted else None,
        # Only the hash of a link is stored, so it is shown this once.
        invitation=visit.desk.kept.pop("invitation", None) if visit.is_owner else None,
        **shown,
    )


@area.post("/team/invite", Access.OWNER)
def invite(visit: Visit) -> Response:
    """Make a person's link."""
    with visit.changing() as state:
        name = state.person(visit.text("name")) if visit.text("name") else ""
        if any(entry.name == name and not entry.revoked for entry in team.reviewers(state)):
            visit.confirm(f"{name} has a link already. Make a new one? The old one stops working.")
        token = team.invite(state, name)
    site = visit.site.public_url or f"http://{visit.request.headers['host']}"
    project = visit.caller.root.removeprefix(visit.caller.place)
    visit.desk.kept["invitation"] = {"name": name, "link": f"{site}{project}/?token={token}"}
    return visit.go("/team")


@area.post("/team/revoke", Access.OWNER)
def revoke(visit: Visit) -> Response:
    """End a person's link."""
    name = visit.text("name")
    visit.confirm(
        f"Revoke the link of {name}? Their decisions stay, and you can invite them again."
    )
    with visit.changing() as state:
        team.revoke(state, name)
    visit.say(f"The link of {name} no longer works.")
    return visit.go("/team")


@area.post("/team/options", Access.OWNER)
def set_options(visit: Visit) -> Response:
    """How many decide each record, and who sees what."""
    with visit.changing() as state:
        # Left as it is, a second reviewer is required only once there is one.
        if (twice := visit.text("twice") == "yes") != shares_records(state):
            visit.project.configure(overlap=twice)
        blinding.set_blinding(state, visit.text("blinding"))
        state.store.set(owner_sees_all="sees_all" in visit.fields)
    visit.say("Saved.")
    return visit.go("/team")


@area.post("/team/unblind", Access.OWNER)
def unblind(visit: Visit) -> Response:
    """Let the owner see everything."""
    visit.confirm(
        "You will see your colleagues' decisions before you have made your own, so yours will not "
        "be independent. Go ahead? You can turn this off again under Team."
    )
    with visit.changing() as state:
        state.store.set(owner_sees_all=True)
    return visit.go("/progress")


@area.post("/team/pilot", Access.OWNER)
def start_pilot(visit: Visit) -> Response:
    """Draw records that everyone decides first."""
    with visit.changing("started a pilot round") as state:
        question = state.question(visit.text("question") or None)
        sample = draw_sample(state, question, int(visit.number("size")), "pilot")
        if not sample.members:
            raise InputError("Every record is decided, so there is none for a pilot round.")
        state.store.append("samples", sample)
    visit.say(f"Everyone now gets the same {counted(len(sample.members), 'record')} first.")
    return visit.go("/team", question=visit.text("question"))
