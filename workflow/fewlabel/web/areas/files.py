"""Files into a project and out of it: further records, returned sheets, exports and backups."""

import time

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import team
from fewlabel.project.files.returned import ReturnedFile
from fewlabel.project.files.sources import NEW
from fewlabel.project.methods.files import add_files
from fewlabel.project.wording import listed
from fewlabel.web import upload_form
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
upload_form.add_routes(area, "/files/add", Access.OWNER)
EXPORTS = {"xlsx": "Excel", "csv": "CSV", "ris": "RIS", "jsonl": "JSON lines"}


@area.tab("/files", Access.MEMBER, order=80)
def tab(_: Visit) -> str:
    """Always there."""
    return "Files"


@area.get("/files", Access.MEMBER)
def overview(visit: Visit) -> Response:
    """The downloads and, for the owner, what has come in."""
    with visit.project.reading() as state:
        imports = [(entry, state.sources.get(entry.source or 0)) for entry in state.imports[::-1]]
        in_team = len(team.people(state)) > 1
    return visit.render(
        "files/overview.html",
        exports=EXPORTS,
        imports=imports if visit.is_owner else [],
        in_team=in_team,
        batch=upload_form.new_batch_name(),
    )


@area.get("/export", Access.MEMBER, examples=[{"format": "csv"}, {"format": "ris"}])
def export(visit: Visit) -> Response:
    """All records, with everyone's decisions or else with this person's alone."""
    if (kind := visit.text("format")) not in EXPORTS:
        raise InputError(f"Export as one of {', '.join(EXPORTS)}.")
    by = visit.by if "own" in visit.fields or not visit.sighted else None
    name = f"{visit.project.folder.name}{'-own' * bool(by)}.{kind}"
    return visit.download(name, lambda path: visit.say("", visit.project.write_export(path, by=by)))


@area.get("/backup", Access.OWNER)
def backup(visit: Visit) -> Response:
    """The store and the attachments."""
    name = f"{visit.project.folder.name}-{time.strftime('%Y-%m-%d')}.zip"
    return visit.download(name, visit.project.backup)


@area.get("/files/add", Access.OWNER, examples=[{"batch": "0" * 16}])
def check_files(visit: Visit) -> Response:
    """How dropped files were read, and which source each is taken for."""
    with visit.project.reading() as state:
        sources = [source.name for source in state.sources.values()]
    return visit.render("files/add.html", batch=upload_form.batch_of(visit), sources=sources)


@area.post("/files/add", Access.OWNER)
def add(visit: Visit) -> Response:
    """Add the files, all or none."""
    batch, notes = upload_form.batch_of(visit), list[str]()
    uploads = batch.ready()
    names = listed([upload.path.name for upload in uploads])
    with visit.changing(f"added {names}") as state:
        for upload in uploads:
            reading = upload.reading
            source = visit.fields.get(f"source-{upload.folder.name}", reading.source or NEW)
            # What was guessed is left to the import, which also knows the batch's earlier files.
            is_guess = source == (reading.source or NEW)
            notes += add_files(state, upload.path, reading.options, None if is_guess else source)
    batch.discard()
    visit.say(f"Read {names}." if notes else f"The project has {names} already.", notes)
    return visit.go("/files")


@area.upload("/files/sheet/upload", Access.OWNER)
def upload_sheet(visit: Visit) -> Response:
    """Keep a filled-in sheet until the owner has said whose it is."""
    batch = upload_form.batch_of(visit)
    return visit.go("/files/sheet", batch=batch.name, upload=batch.add(visit.file).folder.name)


@area.get("/files/sheet", Access.OWNER)
def ask_whose(visit: Visit) -> Response:
    """Ask whose decisions a sheet holds."""
    batch = upload_form.batch_of(visit)
    with visit.project.reading() as state:
        shown = {"people": team.people(state), "questions": state.questions}
    upload = batch.find(visit.text("upload"))
    return visit.render("files/sheet.html", batch=batch, upload=upload, **shown)


@area.post("/files/sheet", Access.OWNER)
def take_in_sheet(visit: Visit) -> Response:
    """Merge a sheet. Its author's name tells it from a colleague's copy of the same export."""
    batch = upload_form.batch_of(visit)
    upload = batch.find(visit.text("upload"))
    if not visit.text("author"):
        raise InputError("Say who filled in the sheet.")
    with visit.changing(f"imported {upload.path.name}") as state:
        author, question = state.person(visit.text("author")), visit.question
        by = author if visit.text("counts_as") == "votes" else None
        copy = f"uploaded from {author.casefold()}"
        notes = ReturnedFile(state, upload.path, by, copy, question).take_in()
    batch.discard(upload)
    visit.say(f"Read the sheet of {author}." if notes else "The sheet has nothing new.", notes)
    return visit.go("/files")
