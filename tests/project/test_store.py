"""No acknowledged decision is ever lost."""

import multiprocessing
import random
import shutil
import sqlite3
import time

import pytest

from fewlabel import InputError, Project


def notes_in(folder):
    database = sqlite3.connect(folder / "labels.sqlite")
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    notes = [note for (note,) in database.execute("SELECT note FROM decisions")]
    database.close()
    return notes


def keep_labelling(folder, ids, name, acknowledged):
    project = Project(folder)
    with acknowledged.open("a", buffering=1) as file:
        for number in range(10**6):
            project.label(ids[number % len(ids)], "include", note=f"{name}.{number}")
            print(f"{name}.{number}", file=file)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_200_kills_of_two_writers(screening, tmp_path):
    (project, truth), draw = screening, random.Random(0)
    project.close()
    start = multiprocessing.get_context("fork").Process
    for turn in range(100):
        files = [tmp_path / f"acknowledged-{turn}-{side}" for side in "ab"]
        writers = [
            start(target=keep_labelling, args=(project.folder, list(truth), f.name, f))
            for f in files
        ]
        for writer in writers:
            writer.start()
        while not any(file.exists() and file.stat().st_size for file in files):
            assert all(writer.is_alive() for writer in writers)
            time.sleep(0.002)
        for writer in writers:
            time.sleep(draw.random() / 100)
            writer.kill()
            writer.join()
    acknowledged = [
        line for file in tmp_path.glob("acknowledged-*") for line in file.read_text().split()
    ]
    stored = notes_in(project.folder)
    assert len(acknowledged) >= 100
    assert set(acknowledged) <= set(stored)
    assert len(stored) == len(set(stored))


def test_a_full_disk_refuses_a_decision_and_keeps_the_earlier_ones(screening, small_disk):
    (first, truth), acknowledged = screening, []
    project = Project(shutil.copytree(first.folder, small_disk / "project"))
    (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - 60_000))

    def fill():
        for id_ in truth:
            project.label(id_, "exclude", note=id_ * 200)
            acknowledged.append(id_ * 200)

    with pytest.raises(OSError, match="No space left"):
        fill()
    assert project.status()["labelled"] == len(acknowledged) > 0
    assert len(project.next(3)) == 3
    (small_disk / "filler").unlink()
    project.label(list(truth)[-1], "exclude", note="later")
    project.close()
    assert notes_in(project.folder) == [*acknowledged, "later"]


def test_the_log_cannot_be_rewritten_and_a_newer_or_damaged_store_is_refused(screening):
    project, truth = screening
    project.label(next(iter(truth)), "include")
    database = sqlite3.connect(path := project.folder / "labels.sqlite", isolation_level=None)
    with pytest.raises(sqlite3.IntegrityError, match="only ever appended"):
        database.execute("DELETE FROM decisions")
    assert database.execute("PRAGMA user_version").fetchone() == (2,)
    database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="Upgrade fewlabel"):
        Project(project.folder)
    path.write_bytes(b"damaged" * 200)
    with pytest.raises(InputError, match="backup"):
        Project(project.folder)
