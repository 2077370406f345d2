"""Intervals, selection, thresholds, prevalence and dates."""

from datetime import date
from pathlib import Path

import numpy as np
import pytest

from fewlabel.core.errors import InputError
from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.resampled import resample_scores
from fewlabel.evaluate.selection import select
from fewlabel.evaluate.validation import prevalence
from fewlabel.ingest.columns.dates import read_dates
from fewlabel.ingest.dataset.documents import TEST_SPLIT
from fewlabel.ingest.dataset.groups import link_groups, tied_to
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source import InputFile
from fewlabel.models.saved.thresholds import GroupSizes, Targets, for_recall
from support import simulated, synthetic
from support.commands import rows
from support.stages import prepare


def scored(wanted, probability):
    gold, both = np.column_stack([~wanted, wanted]), np.column_stack([1 - probability, probability])
    bootstrap = Bootstrap(np.arange(len(gold)), 1000, 0)
    return resample_scores(simulated.TASK, gold, Prediction(both, both > 0.5), bootstrap)


def test_ten_right_answers_get_clopper_and_pearsons_interval():
    wanted = np.arange(10) < 5
    found = scored(wanted, wanted * 1.0).estimate("accuracy")
    assert found == pytest.approx({"value": 100, "ci_low": 100 * 0.025**0.1, "ci_high": 100})


def test_a_resample_without_a_positive_has_no_score():
    wanted = np.arange(50) < 1
    scores = scored(wanted, wanted * 1.0).scores["average_precision"]
    assert np.isnan(scores).mean() == pytest.approx(1 / np.e, abs=0.05)
    assert set(scores[~np.isnan(scores)]) == {100}


def test_intervals_hold_on_grouped_rows():
    assert min(simulated.score_coverage(30, 10, 0.4, 1.0, runs=100, draws=200).values()) >= 0.9


def test_prevalence_intervals_hold_for_a_rare_class():
    assert simulated.prevalence_coverage(200, 1, 0.05, 1.2, runs=300) >= 0.92


def test_positives_that_were_taken_out_during_the_draws_widen_the_interval_downwards():
    def shares(taken_out):
        gold, drawn = (
            np.r_[np.arange(200) < 20, [True] * taken_out],
            np.arange(200 + taken_out) < 200,
        )
        guesses, groups = np.full((len(gold), 1), 0.5), np.arange(len(gold))
        labelled = prevalence.Labelled(gold[:, None], guesses, groups, drawn, ~drawn)
        return prevalence.unlabelled_shares(labelled, np.full((900, 1), 0.5), 900, False)[:, 0]

    (_, low, high), found = shares(0), shares(45)
    assert found[0] == pytest.approx((0.1 + 0.055) / 2)
    assert found[1] < low - 0.03
    assert found[2] == pytest.approx(high)


@pytest.mark.parametrize(("size", "winner"), [(30, "stack"), (3000, "rival")])
def test_a_rival_must_be_clearly_better_than_the_default(size, winner):
    common = {"level": "document", "k": None, "lacks_encoder": False, "dev_size": size}
    fits = [
        common | {"model": "rival", "dev_score": 48},
        common | {"model": "stack", "dev_score": 45},
    ]
    assert select(fits, ["rival", "stack"], "document", None) == winner


def test_each_of_several_labels_gets_a_threshold_that_holds_on_new_rows():
    draw, task = np.random.default_rng(0), Task(["a", "b"], True, None, "micro_f1")

    def sample(size):
        probabilities = draw.beta([0.2, 0.1], 0.3, (size, 2))
        return Prediction(probabilities, probabilities > 0.5), draw.random(
            (size, 2)
        ) < probabilities

    points = Targets(0.9, None, 0.9, 0.95).choose(task, *sample(1000))
    new, gold = sample(20_000)
    recalls = (points.relabel(task, new).labels & gold).sum(0) / gold.sum(0)
    accepted = points.accepted(task, new)
    assert ((recalls > 0.9) & (recalls < 0.97)).all()
    assert (new.labels == gold).all(1)[accepted].mean() > 0.9
    assert accepted.mean() > 0.3


@pytest.mark.parametrize(("patients", "promises"), [(12, 0), (80, 300)])
def test_a_promise_of_recall_holds_when_a_patients_notes_are_alike(patients, promises):
    draw, wanted, values = np.random.default_rng(0), np.ones(patients * 15, bool), []
    groups = np.repeat(np.arange(patients), 15)
    size = GroupSizes.of(groups, wanted[:, None], ["a"]).by_class["a"]
    for _ in range(300):
        scores = 0.9 * draw.normal(size=patients)[groups] + 0.436 * draw.normal(size=len(groups))
        values.append(for_recall(scores, wanted, 0.95, 0.95, size).value)
    made = np.array([value for value in values if value is not None])
    assert len(made) == promises
    assert (made > -1.645).sum() <= 0.05 * 300


def dates(*cells, **options):
    places = {cell: f"line {at}" for at, cell in enumerate(cells, 2)}
    return list(read_dates(InputFile(Path("a.csv"), Columns(**options)), "day", places).values())


@pytest.mark.parametrize(
    "cell",
    [
        *["2021-03-25", "2021/3/25", "20210325", "2021-03-25T10:00:00+02:00", "44280"],
        *["25.03.2021", "25/3/21", "3/25/2021 4:05 PM", "25 Mar 2021", "March 25th, 2021"],
        *["25-MAR-21", "2021年3月25日", "Thursday, 25 March 2021"],
        *["25MAR2021:10:30:00", "Thu 2021-03-25", "2021 Mar 25"],
    ],
)
def test_dates_as_people_write_them(cell):
    assert dates(cell) == [date(2021, 3, 25)]


def test_the_column_settles_day_and_month_or_gets_a_question():
    assert dates("03/04/2021", "04/13/2021")[0] == date(2021, 3, 4)
    assert dates("03/04/2021", date_order="dmy") == [date(2021, 4, 3)]
    assert dates("2018", "2018 Mar", "03/2018") == [date(2018, month, 1) for month in (1, 3, 3)]
    with pytest.raises(InputError, match=r"line 2: is '03/04/2021' .* 3 April or 4 March"):
        dates("03/04/2021", "05/06/2021")
    for cells in (["13/04/2021", "04/13/2021"], ["2021-01-01", "March"]):
        with pytest.raises(InputError, match=r"line 3: .* no date"):
            dates(*cells)


@pytest.mark.parametrize(
    "cell", ["Sat 03/04/2021", "03/04/2021 at 10:30", "03.04.21 - 10:30", "10:30 am 3/4/2021"]
)
def test_a_weekday_or_a_time_does_not_hide_the_order(cell):
    assert dates(cell, date_order="dmy") == [date(2021, 4, 3)]
    with pytest.raises(InputError, match="3 April or 4 March"):
        dates(cell)


def test_dates_without_separators_need_the_order_and_a_placeholder_is_no_date():
    assert dates("15032024", "150324", date_order="dmy") == [date(2024, 3, 15)] * 2
    with pytest.raises(InputError, match="--date-order"):
        dates("15032024")
    with pytest.raises(InputError, match="no date"):
        dates("0001-01-01")


def test_a_short_year_is_not_taken_for_the_day():
    assert dates("Apr-24") == [date(2024, 4, 1)]
    assert dates("22-03-06", "22-05-19", date_order="ymd")[0] == date(2022, 3, 6)
    with pytest.raises(InputError, match="start with the year"):
        dates("22-03-06", "22-05-19")
    with pytest.raises(InputError, match="no date"):
        dates("030424")


def test_boilerplate_does_not_tie_all_groups_into_one():
    texts = [f"report {at}" if at % 5 else "Normal study." for at in range(80)]
    groups = link_groups(
        [[Row("", text, group=f"g{at // 10}")] for at, text in enumerate(texts)], 4
    )
    assert (groups.loose, len(set(groups.together))) == (True, 8)
    left_out = tied_to([at < 10 for at in range(80)], [groups.copies])
    assert np.flatnonzero(left_out).tolist() == list(range(10, 80, 5))


def test_groups_are_the_same_however_typed_and_tie_the_rows_of_another_file(tmp_path):
    labelled = synthetic.documents(80, ["heart", "lung"], 0)
    for at, row in enumerate(labelled):
        row |= {"patient": f"P{at // 2}" if at % 2 else f"p{at // 2}", "day": f"{1940 + at}-01-01"}
    for row, name in zip(labelled, ["007", "7", "", ""], strict=False):
        row["patient"] = name
    others = [
        {"text": "Of a known patient.", "Patient": "p5", "Day": "1950-01-01"},
        {"text": "Of the tested period.", "Patient": "q", "Day": "2019-06-01"},
        {"text": "Of neither.", "Patient": "r", "Day": ""},
    ]
    prepared = prepare(
        synthetic.save(labelled, tmp_path / "a.csv"),
        tmp_path / "work",
        ["tfidf-svm"],
        group="patient",
        time="day",
        unlabelled=[str(synthetic.save(others, tmp_path / "b.csv"))],
    )
    groups = [row["group"] for row in rows(prepared.files.labels)]
    assert len(set(groups)) == 41
    assert any("'patient' is blank in 2 of the 80" in note for note in prepared.notes)
    ties = {row["document"]: row["group"] for row in rows(prepared.files.ties)}
    assert ties == {0: groups[10], 1: TEST_SPLIT}
