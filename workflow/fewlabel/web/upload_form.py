"""What a new project and a further file share: dropping files, and correcting their columns."""

import secrets
from typing import Any

from starlette.responses import Response

from fewlabel.project.uploads import Batch, Upload
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

# As the label column: read none.
_NO_LABELS = "-"
_AS_TYPED = ("id", "document", "positive", "no_label", "sheet", "delimiter", "encoding", "quoting")


def new_batch_name() -> str:
    """For a page on which files can be dropped."""
    return secrets.token_hex(8)


def batch_of(visit: Visit) -> Batch:
    """The batch that a request names."""
    return Batch(visit.scratch, visit.text("batch"))


def _read(visit: Visit, upload: Upload, options: dict[str, Any]) -> None:
    if (parsed := upload.read(options)) and visit.open_desk:
        with visit.project.reading() as state:
            upload.compare(state, parsed)


def _typed_options(visit: Visit) -> dict[str, Any]:
    fields = visit.fields
    options: dict[str, Any] = {name: fields.get(name, "") for name in _AS_TYPED}
    options["text"], label = fields.getlist("text"), fields.get("label", "")
    options |= {"ignore_labels": True} if label == _NO_LABELS else {"label": label}
    return {name: value for name, value in options.items() if value}


def add_routes(area: Area, page: str, access: Access) -> None:
    """The routes behind templates/files/uploads.html, on a page that shows a batch."""

    @area.upload(f"{page}/upload", access)
    def upload(visit: Visit) -> Response:
        batch = batch_of(visit)
        _read(visit, batch.add(visit.file), {})
        return visit.go(page, batch=batch.name)

    @area.post(f"{page}/columns", access)
    def correct(visit: Visit) -> Response:
        batch = batch_of(visit)
        _read(visit, batch.find(visit.text("upload")), _typed_options(visit))
        return visit.go(page, batch=batch.name)

    @area.post(f"{page}/remove", access)
    def remove(visit: Visit) -> Response:
        batch = batch_of(visit)
        batch.discard(batch.find(visit.text("upload")))
        return visit.go(page, batch=batch.name)
