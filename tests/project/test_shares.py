"""The coded table, and shares from labels that came in every way."""

import csv
import random

import numpy as np
import pytest

from fewlabel import Project
from fewlabel.core.errors import InputError
from fewlabel.project.coding.draws import design_of
from fewlabel.project.coding.respondents import read_weights
from fewlabel.project.deciding import Entry
from support import synthetic

LEVELS = {"chest": ["heart", "lung"], "skin": ""}
FULL = {"heart": "chest > heart", "lung": "chest > lung", "skin": "skin"}


def answers(count, seed=0, classes=synthetic.CLASSES):
    """Some texts say nothing of their class, so that a model cannot be sure."""
    draw, rows = random.Random(seed), []
    for at in range(count):
        ward = draw.choice(["north", "south"])
        label = draw.choice([*classes, *classes[:1] * 2 * (ward == "north")])
        text = synthetic.sentence(draw, [label] * (draw.random() < 0.8))
        rows.append(
            {"id": f"{seed}.{at}", "text": text, "ward": ward, "w": 1 + at % 3, "is": label}
        )
    return rows


def start(folder, rows, **task):
    shown = [{key: cell for key, cell in row.items() if key != "is"} for row in rows]
    path = synthetic.save(shown, folder / "answers.csv")
    task = task or {"classes": synthetic.CLASSES}
    return Project.create(folder / "study", path, encoder=False, text="text", id="id", **task)


def label(project, rows, ids, names=None, question=None):
    truth = {row["id"]: row["is"] for row in rows}
    named = ((id_, (names or {}).get(truth[id_], truth[id_])) for id_ in ids)
    project.decide([Entry(id_, "label", [name], question=question) for id_, name in named], "ann")


def audit(project, rows, size, **options):
    project.start_audit(size)
    label(project, rows, ids := list(project.next(size).id), **options)
    return ids


def design(project, question=None):
    with project.reading() as state:
        return design_of(state, state.question(question))


def true_share(rows, name, weighted=False):
    weights = [row["w"] if weighted else 1 for row in rows]
    return np.average([row["is"] == name for row in rows], weights=weights)


def holds(shares, rows, **options):
    """Intervals are stretched to 99.9%, so that no change of the model fails a test by chance."""
    for row in shares.itertuples():
        among = [own for own in rows if row.group in (None, own["ward"])]
        error = (true_share(among, row.label, **options) - row.value) / 1.7
        if not row.ci_low <= row.value + error <= row.ci_high:
            return False
    return True


def widest(shares):
    return (shares.ci_high - shares.ci_low).max()


@pytest.fixture
def rows():
    return answers(400)


@pytest.fixture
def project(rows, tmp_path):
    with start(tmp_path, rows) as project:
        yield project


def test_shares_by_group_hold_the_truth_and_add_up(project, rows):
    label(project, rows, project.next(40).id)
    audit(project, rows, 80)
    shares = project.shares(by="Ward", weight="w")
    assert list(shares) == ["label", "group", "value", "ci_low", "ci_high"]
    assert holds(shares, rows, weighted=True)
    assert widest(shares) < 0.3
    assert shares.groupby("group").value.sum().tolist() == pytest.approx([1, 1])
    assert "120 records were counted; 90 of these had been drawn" in shares.attrs["statement"]
    heart = project.share_differences("ward").iloc[0]
    north, south = ([row for row in rows if row["ward"] == ward] for ward in ("north", "south"))
    assert (heart.label, heart.group, heart.other) == ("heart", "north", "south")
    assert (
        0 < heart.ci_low < true_share(north, "heart") - true_share(south, "heart") < heart.ci_high
    )


def test_the_labels_that_a_width_is_said_to_take_give_about_that_width(project, rows):
    audit(project, rows, 60)
    assert project.labels_needed(0.5) == 0
    audit(project, rows, project.labels_needed(0.07))
    assert 0.04 < widest(project.shares()) < 0.08
    with pytest.raises(InputError, match="Give a share such as"):
        project.labels_needed(10)


def test_labels_picked_by_hand_are_counted_but_stand_for_nothing(project, rows):
    label(project, rows, [row["id"] for row in rows if row["is"] == "skin"][:40])
    with pytest.warns(UserWarning, match="Draw a random sample"):
        skin = project.shares().iloc[2]
    assert (skin.ci_low, skin.ci_high) == pytest.approx((0.1, 1))
    audit(project, rows, 80)
    assert holds(project.shares(), rows)


def test_input_labels_are_a_sample_only_if_the_user_says_so(rows, tmp_path):
    rows = [row | {"label": row["is"] * (at < 100)} for at, row in enumerate(rows)]
    with start(tmp_path, rows) as project:
        with pytest.warns(UserWarning, match="random sample"):
            assert widest(project.shares()) == pytest.approx(0.75)
        audit(project, rows, 20)
        shares = project.shares(random_input=True)
    assert holds(shares, rows)
    assert widest(shares) < 0.2
    assert (
        "120 of these had been drawn at random, or came with the input" in shares.attrs["statement"]
    )


def test_a_sample_does_not_stand_for_records_that_came_later(project, rows, tmp_path):
    audit(project, rows, 60)
    late = answers(200, 1, ["skin"])
    shown = [{"id": row["id"], "text": row["text"]} for row in late]
    project.add(synthetic.save(shown, tmp_path / "late.csv"))
    shares = project.shares()
    assert holds(shares, rows + late)
    assert widest(shares) > 1 / 3
    assert "does not stand for 200 unlabelled records" in shares.attrs["notes"][0]
    audit(project, rows + late, 60)
    found = design(project)
    old, new = (found.stands_for[part][found.drawn[part]] for part in (np.s_[:400], np.s_[400:]))
    assert new == pytest.approx(480 / 60)
    assert old == pytest.approx(1 / (400 / 340 * 540 / 480 - 1))
    assert holds(project.shares(), rows + late)


def test_records_chosen_during_the_draws_are_taken_out_of_what_those_stand_for(project, rows):
    for _ in range(3):
        label(project, rows, project.next(50).id)
    found = design(project)
    assert found.drawn.sum() == project.status()["chosen"]["random"] == 18
    chosen = found.stands_for[~found.drawn & ~found.represented]
    assert chosen.min() == pytest.approx(-1)
    assert chosen.max() < 0


@pytest.mark.parametrize("way", ["skip", "pass over"])
def test_a_drawn_record_without_a_label_may_have_any_class(project, rows, way):
    project.start_audit(80)
    ids = list(project.next(80).id)
    hard = [id_ for id_ in ids[:40] if rows[int(id_[2:])]["is"] == "skin"][:6]
    for id_ in hard * (way == "skip"):
        project.skip(id_)
    label(project, rows, [id_ for id_ in ids if id_ not in hard])
    before = project.shares()
    assert holds(before, rows)
    assert all(id_ in before.attrs["notes"][0] for id_ in sorted(hard, key=float)[:2])
    label(project, rows, hard)
    assert widest(project.shares()) == pytest.approx(widest(before) - 6 / 80, abs=0.025)


def test_the_start_of_an_unfinished_sample_is_a_sample(project, rows):
    project.start_audit(200)
    ids = list(project.next(200).id)
    label(project, rows, [*ids[:30], ids[150]])
    assert design(project).drawn.sum() == 30
    assert not project.shares().attrs["notes"]


def test_draws_in_another_projects_order_still_count(project, rows, tmp_path):
    label(project, rows, project.next(120).id)
    project.export(tmp_path / "all.csv")
    with Project.create(tmp_path / "copy", tmp_path / "all.csv", encoder=False, seed=5) as copy:
        assert design(copy).drawn.sum() == 15
        assert holds(copy.shares(), rows)


def test_equal_answers_each_count_and_a_common_one_is_asked_for(rows, tmp_path):
    same = {"text": "Nothing at all to add to that, thank you.", "ward": "south", "w": 1}
    rows += [same | {"id": f"same{at}", "is": "skin"} for at in range(100)]
    with start(tmp_path, rows) as project:
        audit(project, rows, 60)
        assert "'same0'" in project.shares().attrs["notes"][0]
        label(project, rows, ["same7"])
        shares, coded = project.shares(by="ward"), project.coded()
    assert holds(shares, rows)
    assert "99 records take their label from another" in shares.attrs["statement"]
    assert set(coded.source[400:]) == {"person"}
    assert coded.duplicate_of.isna().all()


def test_a_parent_includes_its_children_and_all_labelled_is_exact(rows, tmp_path):
    rows = rows[:60]
    with start(tmp_path, rows, classes=LEVELS) as project:
        label(project, rows, [row["id"] for row in rows], FULL | {"lung": "chest"})
        shares, wider = project.shares(), project.shares(population=True)
    heart, skin = true_share(rows, "heart"), true_share(rows, "skin")
    assert shares.value.tolist() == pytest.approx([1 - skin, heart, 0, skin])
    assert widest(shares) == 0
    assert wider.ci_high[2] == pytest.approx(1.96**2 / (60 + 1.96**2), abs=1e-4)


def test_a_conditional_question_counts_among_all_whom_it_applies_to(rows, tmp_path):
    questions = {
        "part": {"classes": ["chest", "skin"]},
        "organ": {"classes": ["heart", "lung"], "multi_label": True, "only_if": {"part": "chest"}},
    }
    chest = [row for row in rows if row["is"] != "skin"]
    with start(tmp_path, rows, questions=questions) as project:
        ids = audit(project, rows, 120, names={"heart": "chest", "lung": "chest"})
        label(project, rows, [row["id"] for row in chest if row["id"] in ids], question="organ")
        shares = project.shares(question="organ")
        part, organ = project.coded(), project.coded("organ")
        project.export_coded(tmp_path / "coded.csv")
    assert holds(shares, chest)
    assert widest(shares) < 0.2
    assert organ.labels.notna().tolist() == [labels == ["chest"] for labels in part.labels]
    with (tmp_path / "coded.csv").open(encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    assert [row["fewlabel_coded_source__organ"] for row in written] == list(organ.source.fillna(""))
    assert "fewlabel_label" not in written[0]


def test_every_record_is_coded_and_no_models_label_comes_back_as_a_decision(rows, tmp_path):
    with start(tmp_path, [row | {"source": "post"} for row in rows]) as project:
        assert project.coded().labels.isna().all()
        label(project, rows, project.next(60).id)
        coded = project.coded()
        assert coded.source.value_counts().to_dict() == {"model": 340, "person": 60}
        assert set(coded.original_source) == {"post"}
        right = np.array([[row["is"]] == own for row, own in zip(rows, coded.labels, strict=True)])
        assert right.mean() > 0.75
        assert coded.probability[right].mean() > coded.probability[~right].mean() + 0.1
        project.export(tmp_path / "all.csv")
        project.export_coded(tmp_path / "coded.csv")
        for name in ("all", "coded"):
            assert (tmp_path / f"{name}.csv").read_text().count(",model,") == 340
            notes = project.import_labels(tmp_path / f"{name}.csv")
            assert ("'fewlabel_coded' is not read" in " ".join(notes)) == (name == "coded")
        assert project.status()["labelled"] == 60
    with Project.create(tmp_path / "new", tmp_path / "all.csv", encoder=False) as new:
        assert new.status()["labelled"] == 60
    with pytest.raises(InputError, match="which column is the label: 'ward', 'w'\\?"):
        Project.create(tmp_path / "other", tmp_path / "coded.csv", encoder=False)


@pytest.mark.parametrize(
    ("column", "instead"),
    [("fewlabel_coded", "fewlabel_label"), ("fewlabel_coded__eye", "fewlabel_label_eye")],
)
def test_a_correction_in_the_coded_column_is_not_passed_over(rows, tmp_path, column, instead):
    questions = {name: {"classes": synthetic.CLASSES} for name in ("part", "by eye", "eye")}
    with start(tmp_path, rows, questions=questions) as project:
        for name in questions:
            label(project, rows, [row["id"] for row in rows[:30]], question=name)
        project.export(sheet := tmp_path / "all.csv")
        assert "not read" not in " ".join(project.import_labels(sheet))
        with sheet.open(encoding="utf-8-sig") as file:
            written = list(csv.DictReader(file))
        written[40][column] = next(c for c in synthetic.CLASSES if c != written[40][column])
        notes = project.import_labels(synthetic.save(written, sheet))
        assert project.status()["labelled"] == 30
    assert notes == [
        f"all.csv: what is typed in {column!r} is not read; use {instead!r} (first: line 42)."
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "2", ".5", "1e1", "0"], [1.5, 2, 0.5, 10, 0]),
        (["1,5", "2", "0,250"], [1.5, 2, 0.25]),
        (["1,250.5", "980"], [1250.5, 980]),
        (["1.250,5", "2 000"], [1250.5, 2000]),
        (["1.250", "\uff12"], [1.25, 2]),
        (["1,250", "980"], "may be 1250 or 1.25"),
        (["1.5", "1,5"], "all written alike"),
        (["1", ""], "'b' is blank"),
        (["1", "-2"], "'b' is '-2'"),
        (["1", "nan"], "'b' is 'nan'"),
        (["0", "0"], "are 0"),
    ],
)
def test_weights_as_people_write_them(cells, expected):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_weights(cells, "w", "abcde")
    else:
        assert read_weights(cells, "w", "abcde").tolist() == expected
