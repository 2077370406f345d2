"""A language model as a second opinion: asking it, its report card, and its answer for a record."""

import shutil
from pathlib import Path
from typing import Any

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.project.choosing import is_blind
from fewlabel.project.review.stages import is_full_text
from fewlabel.project.suggestions import given, grading, prompts, showing
from fewlabel.project.suggestions.asking import CONCURRENCY, Asking, Tally
from fewlabel.project.suggestions.endpoint import KEY_VARIABLES, key_variable
from fewlabel.project.suggestions.stored import all_opinions, in_use
from fewlabel.web.jobs import Job
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
PAGE, JOB = "/language-model", "ask"
TRIAL, SAMPLE = 20, 50


@area.tab(PAGE, Access.SIGHTED, order=65)
def tab(visit: Visit) -> str | None:
    """The owner has it once there is a task, and the others once there are answers."""
    with visit.project.reading() as state:
        answered = any(labeller.kind == "model" for labeller in state.labellers.values())
        return "Language model" if answered or (visit.is_owner and state.questions) else None


@area.get(PAGE, Access.SIGHTED)
def page(visit: Visit) -> Response:
    """The report card and the latest answers; and for the owner, the ways to get answers."""
    question = visit.question
    if not question.classes:
        return visit.go("/")
    with visit.project.reading() as state:
        every = all_opinions(state, question)
        latest = max(every, key=lambda opinions: opinions.last_number, default=None)
        endpoint = state.settings.get("endpoint", {"url": "", "model": ""})
        scored = grading.checking_labels(state, question).keys()
        values = {
            "questions": [other for other in state.questions if not is_full_text(other)],
            "used": [(one.model, one.version) for one in in_use(every)],
            "latest": latest,
            "rows": list(showing.latest_rows(state, latest, TRIAL)) if latest else [],
            "statement": grading.methods(state, question),
            "endpoint": endpoint,
            "prompt": prompts.prompt_for(state, question, endpoint["model"], None, None, scored),
        }
    return visit.render(
        "language_model/page.html",
        question=question,
        grades=visit.project.grades(question.name) if every else [],
        key=key_variable(),
        key_name=KEY_VARIABLES[0],
        uploaded=visit.desk.kept.get("answers"),
        trial=TRIAL,
        sample=SAMPLE,
        **values,
    )


@area.post(f"{PAGE}/ask", Access.OWNER)
def ask(visit: Visit) -> Response:
    """Start asking. For an endpoint on another machine, the page first says what would leave."""
    project, question = visit.project, visit.question.name
    if visit.jobs[JOB].state == "running":
        raise InputError("A model is being asked already. Wait for it, or cancel it.")
    plan = project.plan_asking(
        visit.text("url"),
        visit.text("model"),
        TRIAL if "trial" in visit.fields else None,
        question,
        visit.text("prompt"),
        int(visit.number("examples", prompts.EXAMPLES)),
        "again" in visit.fields,
    )
    if plan.needs_consent:
        visit.confirm(f"{plan.what_leaves()} Send them?")
    with visit.changing() as state:
        state.store.set(endpoint={"url": plan.address.url, "model": plan.prompt.labeller})
    visit.desk.kept["draft"] = question, plan.prompt.text

    def work(job: Job) -> Tally:
        def report(tally: Tally) -> None:
            job.report(tally.progress, tally.done, tally.total)

        job.report(plan.summary)
        return Asking(project, plan, CONCURRENCY, report, job.cancelled).run()

    visit.jobs.start(JOB, work)
    return visit.go(PAGE, question=question)


@area.post(f"{PAGE}/sample", Access.OWNER)
def draw_sample(visit: Visit) -> Response:
    """Draw records at random, whose labels will grade the answers."""
    visit.project.start_audit(SAMPLE, visit.question.name)
    return visit.go("/", question=visit.question.name)


@area.upload(f"{PAGE}/upload", Access.OWNER)
def upload(visit: Visit) -> Response:
    """Keep a file of answers until its column has been chosen."""
    names = given.column_names(InputFile(Path(visit.file), Columns()))
    _forget_upload(visit)
    (folder := visit.project.work / "answers").mkdir(parents=True)
    path = Path(shutil.move(visit.file, folder / visit.file.name))
    visit.desk.kept["answers"] = {"path": path, "columns": names}
    return visit.go(f"{PAGE}#answers", question=visit.question.name)


@area.post(f"{PAGE}/answers", Access.OWNER)
def take_answers(visit: Visit) -> Response:
    """Take in a column of the uploaded file or, without one, of the records."""
    uploaded, question = visit.desk.kept.get("answers"), visit.question.name
    if "discard" not in visit.fields:
        done, *notes = visit.project.suggest(
            uploaded and uploaded["path"],
            visit.text("column") or None,
            by=visit.text("model") or None,
            question=question,
        )
        visit.say(done, notes)
    _forget_upload(visit)
    return visit.go(PAGE, question=question)


def _forget_upload(visit: Visit) -> None:
    visit.desk.kept.pop("answers", None)
    shutil.rmtree(visit.project.work / "answers", ignore_errors=True)


@area.panel("label-side", Access.MEMBER)
@area.panel("record-side", Access.MEMBER)
def answer_panel(visit: Visit) -> str | None:
    """A button that shows the answers for the record in view."""
    question = visit.question
    with visit.project.reading() as state:
        if not all_opinions(state, question):
            return None
    return visit.fragment("language_model/answer.html", question=question)


@area.get("/api/suggestions", Access.MEMBER)
def answers(visit: Visit) -> dict[str, Any]:
    """Each model's answer for the record `id`, unless that record measures the models."""
    question, by = visit.question, visit.by
    with visit.project.reading() as state:
        record = state.records.first_copy[state.record(visit.text("id"))]
        used = in_use(all_opinions(state, question))
        if used and is_blind(state, question, record, by):
            return {"blind": True, "answers": []}
        found = [showing.describe(one, record) for one in used if record in one.suggestions]
    return {"blind": False, "answers": found}
