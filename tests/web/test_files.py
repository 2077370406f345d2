"""The home page, uploads, returned sheets and backups."""

import csv
import re
from urllib.parse import parse_qsl, urlsplit

import fewlabel
from fewlabel.web.routing import MAX_FORM_BYTES

BATCH = "0123456789abcdef"


def test_columns_are_corrected_before_a_project_is_made(app, tmp_path):
    (file := tmp_path / "survey.csv").write_text(
        "first,second,label\nThe card was late,I like the blue app,old\n"
        "No cash came out,Staff were very kind,young\n"
    )
    home, form = app.owner(), {"batch": BATCH, "title": "Bank ✓", "task": "classifying"}
    page = home.follow(home.upload("/new/upload", file, batch=BATCH)).text
    assert "--text" not in page
    assert str(tmp_path) not in page
    upload = re.search(r'name="upload" value="([^"]+)"', page)[1]
    corrected = home.post("/new/columns", batch=BATCH, upload=upload, text="second", label="-")
    assert "I like the blue app" in home.follow(corrected).text
    assert "at least two classes" in home.post("/new", 400, classes="one", **form).text
    assert app.site.home.projects() == []
    assert home.post("/new", classes="app\nstaff", **form).headers["location"].endswith("/p/bank/")
    project = fewlabel.Project(app.site.home.folder / "bank")
    assert sorted(project.next(5).text) == ["I like the blue app", "Staff were very kind"]
    assert "0 of 2 records decided" in home.get("/").text
    assert list(app.site.home.scratch.iterdir()) == []


def test_an_upload_stays_in_its_folder_and_within_its_limit(app, papers):
    home = app.owner()
    home.upload("/new/upload", papers, batch=BATCH, name="../../out.csv")
    assert [path.parent.name for path in app.site.home.folder.parent.rglob("out.csv")] == ["file"]
    home.upload("/new/upload", papers, 400, batch="../elsewhere")
    home.upload("/new/upload", papers, 400, batch=BATCH, name="..")
    too_long = {"content-length": str(2 << 30)}
    address = f"{home.root}/new/upload?batch={BATCH}&name=a.csv"
    assert home.http.post(address, headers=too_long).status_code == 413
    unannounced = iter([b"x" * MAX_FORM_BYTES, b"x"])
    assert home.http.post(f"{home.root}/new", content=unannounced).status_code == 413


def test_a_later_file_says_which_source_it_is_and_can_be_told_otherwise(app, papers):
    project = app.create(papers, criteria="heart")
    ann = app.owner(project)
    for extra, choice, sources in (("x", None, [61]), ("y", "new", [61, 62])):
        papers.write_text(f"{papers.read_text()}{extra},A later {extra * 9} paper,On tides,\n")
        page = ann.follow(ann.upload("/files/add/upload", papers, batch=BATCH)).text
        assert "It is taken for papers.csv again" in page
        field = re.search(r'select name="(source-[^"]+)"', page)[1]
        done = ann.post("/files/add", batch=BATCH, **{field: choice or "papers.csv"})
        assert "as its source" not in ann.follow(done).text
        assert list(project.counts().prisma.identified.values()) == sources


def test_two_colleagues_sheets_of_one_name_are_not_taken_for_one(app, papers, tmp_path):
    project = app.create(papers, criteria="heart")
    ann = app.owner(project)
    project.export(sheet := tmp_path / "sheet.csv")
    with sheet.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row, counts_as in enumerate(("votes", "corrections")):
        for author, label in (("Ben", "include"), ("Cy", "exclude")):
            filled = [
                cells | {"fewlabel_label": label} if place <= row else cells
                for place, cells in enumerate(rows)
            ]
            with sheet.open("w", newline="") as file:
                writer = csv.DictWriter(file, rows[0])
                writer.writeheader()
                writer.writerows(filled)
            sent = ann.upload("/files/sheet/upload", sheet, batch=BATCH).headers["location"]
            form = dict(parse_qsl(urlsplit(sent).query))
            ann.post("/files/sheet", author=author, counts_as=counts_as, **form)
    counts = project.counts()
    assert (counts.conflicts, counts.labellers) == (["heart0", "soil1"], {"Ben": 1, "Cy": 1})


def test_a_project_is_backed_up_restored_and_archived(app, papers, tmp_path):
    project = app.create(papers, criteria="heart")
    home, ben = app.owner(), app.invite(project, "Ben")
    project.label("heart0", "include", "Ben")
    (backup := tmp_path / "copy.zip").write_bytes(app.owner(project).get("/backup").content)
    assert "no whole backup" in home.upload("/restore", papers, 400).text
    home.upload("/restore", backup)
    (folder,) = set(app.site.home.projects()) - {project.folder}
    with fewlabel.Project(folder) as restored, restored.reading() as state:
        assert (len(state.log), state.labellers["Ben"].revoked) == (1, True)
    assert "Archived (1)" in home.follow(home.post("/archive", name="study")).text
    ben.get("/", 403)
    home.post("/archive", name="study", back="1")
    ben.get("/")


def test_a_damaged_project_leaves_the_others_on_the_list(app):
    home = app.owner()
    assert "spending are reported" in home.follow(home.post("/practice")).text
    (broken := app.site.home.folder / "broken").mkdir()
    (broken / "labels.sqlite").write_text("no database" * 100)
    page = home.get("/").text
    assert "0 of 100 records decided" in page
    assert "It is damaged" in page


def test_an_idle_project_is_closed_unless_a_job_runs(app, papers):
    project, workspace = app.create(papers, criteria="heart"), app.site.workspace
    ann = app.owner(project)
    ann.get("/records")
    workspace.close_idle()
    jobs = workspace.desks[project.folder].jobs
    jobs.start("wait", lambda job: job.cancelled.wait())
    workspace.close_idle(0)
    assert ann.get("/api/job", name="wait").json()["state"] == "running"
    ann.post("/api/job/cancel", 200, name="wait")
    assert jobs.wait("wait").state == "cancelled"
    workspace.close_idle(0)
    assert not workspace.desks
    ann.get("/records")
