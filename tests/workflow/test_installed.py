"""A screening project, run from the built wheel: export in, ranking out, labels back."""

import fcntl
import html.parser
import json
import os
import shutil
import signal
import site
import subprocess
import sys
import time
from types import SimpleNamespace
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import openpyxl
import pytest

from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import stream_texts
from support import synthetic
from support.commands import ENVIRONMENT, rows, run
from support.in_process import run_fewlabel
from support.page import Server
from support.stages import ROOT

pytestmark = pytest.mark.xdist_group("installed")

MARKUP = '=1+1 <img src=x onerror="document.title=1"><script>document.title=1</script> \x07'
POSITIVE = "<b>keep</b> $x^$"
REVIEW = "my run/results/review/my_export"


@pytest.fixture(scope="module", autouse=True)
def without_the_checkout():
    """A developer's PYTHONPATH would hide the wheel."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(ENVIRONMENT, "PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "a folder"
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder / "dist", ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python = folder / "env/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *folder.glob("dist/*"),
    )
    # The dependencies are borrowed. The checkout is not: a path listed here loads no .pth file.
    (next(folder.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(
        site.getsitepackages()[0]
    )

    labelled, pool = synthetic.screening(200, 50), synthetic.screening(60, 5, seed=1)
    for row in labelled:
        row["included"] = POSITIVE if row["included"] == "1" else "drop"
    labelled[1]["abstract"] = f"{MARKUP} {labelled[0]['abstract']}"
    pool = [
        {"rank": f"00{at}", "notes": MARKUP} | row | {"included": ""} for at, row in enumerate(pool)
    ]
    pool[1] |= {"title": "", "abstract": ""}
    pool[2] |= {"doi": labelled[0]["doi"].upper(), "title": labelled[0]["title"]}
    pool[3] |= {"abstract": "voab " * 8000 + "end", "notes": "two\nlines"}
    synthetic.save(labelled, folder / "my export.csv")
    synthetic.save(pool, folder / "pool.csv")
    command = [
        folder / "env/bin/fewlabel",
        "run",
        "my export.csv",
        "--out",
        "my run",
        "--cores",
        "2",
    ]
    command += ["--unlabelled", "pool.csv", "--positive", POSITIVE, "--models", "stack"]
    quick = ["--", "--config", "folds=2", "learning_curve={seeds: 1, budgets: [50]}"]

    killed = subprocess.Popen(
        [*command, *quick], cwd=folder, env=ENVIRONMENT, start_new_session=True
    )
    while killed.poll() is None and not list(folder.glob("my run/work/logs/train/*/*/*")):
        time.sleep(0.05)
    os.killpg(killed.pid, signal.SIGKILL)
    assert killed.wait() == -signal.SIGKILL
    output = run(*command, *quick, cwd=folder)
    return SimpleNamespace(folder=folder, command=command, quick=quick, pool=pool, output=output)


def test_the_same_command_finishes_a_killed_run_from_the_wheels_workflow(project):
    assert "average precision (95% interval)" in project.output
    assert "my run/results/report.html" in project.output
    assert str(ROOT / "workflow") not in (project.folder / "my run/fewlabel.log").read_text()
    where = run(
        project.folder / "env/bin/python",
        "-c",
        "import fewlabel; print(fewlabel.SNAKEFILE)",
        cwd="/",
    )
    assert where.startswith(str(project.folder))


def test_the_wheel_serves_the_page(project, tmp_path):
    static = ROOT / "workflow/fewlabel/web/static"
    with Server(tmp_path, program=project.command[:1], app=True) as server:
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        browser.addheaders = [("Origin", server.address)]
        home = browser.open(server.link).url
        assert b"screen.js" in browser.open(f"{home}practice", b"").read()
        for file in static.rglob("*.*"):
            served = browser.open(f"{home}static/{file.relative_to(static).as_posix()}")
            assert served.read() == file.read_bytes()


def test_four_positives_get_a_ranking_and_a_warning(project):
    assert "With only 4 of the rare class" in project.output
    assert "at least 59 labelled positives, and there are 4" in project.output
    ranked = rows(project.folder / REVIEW / "ranked.parquet")
    assert sum("heart" in row["abstract"] for row in ranked[:12]) >= 8
    assert {row["advice"] for row in ranked} == {None, "no text: check by hand"}


def test_no_record_is_lost_and_no_field_changed(project):
    ranked = sorted(
        rows(project.folder / REVIEW / "ranked.parquet"), key=lambda row: int(row["rank"])
    )
    assert [{name: row[name] for name in project.pool[0]} for row in ranked] == project.pool
    assert ranked[2]["flag"].endswith(f"labelled {POSITIVE}")
    sheet = openpyxl.load_workbook(project.folder / REVIEW / "ranked.xlsx").active
    cells = [cell for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert sum(str(cell.value).endswith("[…cut]") for cell in cells) == 1
    back = list(stream_texts(InputFile(project.folder / REVIEW / "ranked.ris", Columns())))
    assert sorted(row.fields["DO"] for row in back) == sorted(row["doi"] for row in project.pool)


def test_markup_stays_text_in_chromium(project, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    page = (project.folder / "my run/results/report.html").as_uri()
    command = [
        browser,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}",
        page,
    ]
    tags, text = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), text.append
    parser.feed(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    for part in (
        "fewlabel: my_export",
        POSITIVE,
        "<script>",
        "majority class",
        "Methods, for a paper",
    ):
        assert part in "".join(text)
    assert "script" not in {name for name, _ in tags}
    sources = [dict(attributes)["src"] for name, attributes in tags if name == "img"]
    assert len(sources) == 4
    assert all(source.startswith("data:image/svg") for source in sources)


def test_predict_gives_a_row_for_each_row(project):
    command = ["predict", "my run/results/models/my_export", "pool.csv", "--out", "new/out.jsonl"]
    assert "1 rows have no text" in run(project.command[0], *command, cwd=project.folder)
    found = [
        json.loads(line) for line in (project.folder / "new/out.jsonl").read_text().splitlines()
    ]
    assert [row["id"] for row in found] == [row["doi"] for row in project.pool]
    assert (found[1]["labels"], found[1]["flag"]) == ([], "no text")


def test_a_second_run_in_the_same_folder_is_refused(project):
    with (project.folder / "my run/.fewlabel.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is working here" in run(*project.command, cwd=project.folder, status=2)


def fill_in(path, decide):
    book = openpyxl.load_workbook(path)
    header, *records = book.active.iter_rows()
    for number, cells in enumerate(records):
        record = {name.value: cell.value for name, cell in zip(header, cells, strict=True)}
        cells[0].value = decide(number, record)
    book.save(path)


def test_labels_come_back_and_the_next_run_merges_them(project):
    def verdict(record):
        return "Yes" if "heart" in (record["abstract"] or "") else "no"

    review, command = project.folder / REVIEW, project.command[1:]
    fill_in(review / "ranked.xlsx", lambda number, record: "prehaps" if number == 4 else None)
    output = run_fewlabel(*command, cwd=project.folder, status=2)
    assert "ranked.xlsx, row 6: 'prehaps' is no class" in output

    ranked, audit = (rows(review / f"{name}.parquet") for name in ("ranked", "audit"))
    fill_in(review / "ranked.xlsx", lambda number, record: verdict(record) if number < 10 else None)
    fill_in(review / "audit.xlsx", lambda number, record: verdict(record) if number < 20 else None)
    done = {row["fewlabel_record"] for row in ranked[:10] + audit[:20]}
    output = run_fewlabel(*command, "--no-quotes", *project.quick, cwd=project.folder)
    assert f"added {len(done)} labels" in output
    assert len(rows(project.folder / "my run/results/heldout/my_export.parquet")) == 200 + len(done)
    left = {row["fewlabel_record"] for row in rows(review / "ranked.parquet")}
    assert left == {row["fewlabel_record"] for row in ranked} - done
    found = json.loads((review / "screening.json").read_text())["audit"]
    assert (found["pool"], found["sampled"], found["found_before"]) == (59, 20, 4)
    page = (project.folder / "my run/results/report.html").read_text()
    assert "The audit found" in page
    assert not any(
        word in page.lower() for word in [*synthetic.FILLER, *synthetic.TELLING["heart"]]
    )
