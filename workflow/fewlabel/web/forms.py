"""What the pages' forms do. Each ends by sending the browser to a page."""

import re
from urllib.parse import quote, urlencode

from starlette.responses import RedirectResponse, Response

from fewlabel.core.errors import InputError
from fewlabel.web.guards import port_cookie as remember
from fewlabel.web.visit import Visit


def _go(path: str, **query: str) -> Response:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def set_task(visit: Visit) -> Response:
    """Set the criteria or the classes, and the options beside them."""
    form, project = visit.fields, visit.project
    if form.get("task") == "screening":
        project.set_task(criteria=form.get("criteria", "").replace("\r\n", "\n").strip())
    else:
        known = project.settings["classes"]
        classes = dict(
            _named(line.strip(), known)
            for line in form.get("classes", "").splitlines()
            if line.strip()
        )
        project.set_task(classes=classes, multi_label="multi_label" in form)
    keywords = [word.strip() for word in re.split(r"[,;\n]", form.get("keywords", ""))]
    target = _number(visit, "target") / 100 if "target" in form else None
    project.configure(
        target, None if "overlap" in form else False, [word for word in keywords if word]
    )
    return _go("/records" if "search" in form else "/")


def _named(line: str, known: dict[str, str]) -> tuple[str, str]:
    """A class and its description. A name that came from a file may hold a colon."""
    names = [name for name in known if f"{line}:".startswith(f"{name}:")]
    name = max(names, key=len, default=line.partition(":")[0])
    return " ".join(name.split()), line[len(name) + 1 :].strip()


def _number(visit: Visit, field: str) -> float:
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", given := visit.fields.get(field, "")):
        raise InputError(f"The {field} must be a number, not {given!r}.")
    return float(given)


def rename_class(visit: Visit) -> Response:
    """Rename a class, or merge it into another."""
    name, new = visit.fields.get("name", ""), visit.fields.get("new", "").strip()
    if "merge" in visit.fields:
        visit.project.merge_classes(name, new)
    else:
        visit.project.rename_class(name, new)
    return _go("/start")


def change_labeller(visit: Visit) -> Response:
    """Say who is at this browser."""
    name = " ".join(visit.fields.get("labeller", "").split())[:100]
    return remember(visit.request, _go("/"), "labeller", quote(name))


def decide(visit: Visit) -> Response:
    """Decide on a record that was looked up, change a decision, or settle a conflict."""
    form = visit.fields
    id_, note, reason = (form.get(key, "") for key in ("id", "note", "reason"))
    visit.project.label(id_, form.getlist("labels"), visit.by, note, reason, "settle" in form)
    return _go("/record", id=id_)


def start_audit(visit: Visit) -> Response:
    """Draw a sample of the unread records."""
    visit.project.start_audit(int(_number(visit, "size")))
    return _go("/")


def train(visit: Visit) -> Response:
    """Run the workflow."""
    visit.training.start()
    return _go("/progress#train")
