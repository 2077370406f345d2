"""Validation from the command line, on reports whose templates give the label away."""

import random
import re

import pytest

import fewlabel
from fewlabel.cli import main
from fewlabel.evaluate.display import closing_text
from support import synthetic
from support.commands import rows
from support.in_process import run_fewlabel

pytestmark = pytest.mark.xdist_group("validation")


def reports(count, seed=0):
    """Each site has a template for each class. The rest of a text says little."""
    draw, found = random.Random(seed), []
    for at in range(count):
        site, label = ["north", "south", "west"][at % 3], draw.choice(["heart", "lung"])
        text = synthetic.sentence(draw, [label] * (draw.random() < 0.2))
        found.append(
            {
                "id": f"r{seed}.{at}",
                "text": f"{site}{label}form {site}{label}desk. {text}",
                "label": label,
                "site": site,
                "sex": draw.choice(["F", "f", "M"]) if at else "X",
                "day": f"{at % 28 + 1}/{at * 12 // count + 1}/2021",
            }
        )
    return found


def start(folder, *flags):
    data = reports(600)
    data[300:] = [row | {"label": ""} for row in data[300:]]
    (folder / "extra.yaml").write_text(
        "models: {mine: {family: svm, c: [1], ngrams: [1], class_weight: [none]}}\n"
        "learning_curve: {seeds: 0}\nbootstrap: 200\n"
    )
    synthetic.save(data, folder / "reports.csv")
    arguments = ["reports.csv", "--out", "out", "--config", "extra.yaml", "--models", "mine"]
    return run_fewlabel("run", *arguments, *flags, cwd=folder)


@pytest.fixture(scope="module")
def by_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    flags = ["--site", "site", "--subgroup", "sex", "--target-accuracy", "0.9", "--no-quotes"]
    start(folder, *flags, "--target-recall", "0.9")
    return folder / "out/results"


def table(results, name, **wanted):
    found = rows(results / f"tables/{name}.parquet")
    return [row for row in found if wanted.items() <= row.items()]


def test_a_template_scores_high_within_sites_and_low_at_another_and_the_report_says_why(by_site):
    (board,) = table(by_site, "leaderboard", metric="accuracy")
    assert board["dev_score"] > 95 > 75 > board["ci_high"]
    held = rows(by_site / "heldout/reports.parquet")
    assert len({(row["fold"], int(row["id"].split(".")[1]) % 3) for row in held}) == 3
    page = (by_site / "report.html").read_text()
    assert "A likely cause is a shortcut" in page
    assert "northheartform" not in page + (by_site / "models/reports/README.md").read_text()


def test_subgroups_have_scores_and_say_which_are_too_small(by_site):
    found = table(by_site, "subgroups", metric="accuracy", column="sex")
    assert {row["subgroup"].upper(): row["too_small"] for row in found} == {
        "F": False,
        "M": False,
        "X": True,
    }
    assert sum(row["n"] for row in found) == 300


def test_the_saved_thresholds_are_those_of_the_table_and_the_card(by_site):
    (point,) = table(by_site, "operating_points", label="heart", metric="sensitivity")
    model, texts = (
        fewlabel.load(by_site / "models/reports"),
        [row["text"][30:] for row in reports(60, 1)],
    )
    expected = model.predict_proba(texts)[:, 0] >= point["threshold"]
    assert ["heart" in own for own in model.predict(texts, thresholds=True)] == expected.tolist()
    assert model.predict(texts, thresholds=True) != model.predict(texts)
    card = (by_site / "models/reports/README.md").read_text()
    assert f"| heart | recall 90% | {point['threshold']:.3g} |" in card
    assert re.search(r"reports.csv \| [0-9a-f]{64}", card)


def test_a_target_that_fails_at_another_site_is_called_missed_wherever_it_is_shown(by_site):
    assert "misses the target" in closing_text(by_site)
    assert "misses the target" in (by_site / "models/reports/README.md").read_text()
    assert "the target is missed for" in (by_site / "report.html").read_text()


def test_the_prevalence_is_that_of_the_unlabelled_rows(by_site):
    truth = sum(row["label"] == "heart" for row in reports(600)[300:]) / 3
    (found,) = table(by_site, "prevalence", label="heart")
    assert truth - 4 < found["ci_low"] <= truth <= found["ci_high"] < truth + 4


def test_predict_keeps_columns_flags_unknown_words_and_advises(by_site, tmp_path, capsys):
    new = [*reports(3, 1), *({"id": "x", "text": "Quite other words here."} for _ in range(30))]
    given = [str(by_site / "models/reports"), str(synthetic.save(new, tmp_path / "new.csv"))]
    assert main(["predict", *given, "--out", str(tmp_path / "out.parquet"), "--keep"]) == 0
    first, *_, last = rows(tmp_path / "out.parquet")
    assert (first["site"], first["text"], first["flag"]) == ("north", new[0]["text"], None)
    assert (last["flag"], last["advice"]) == ("unknown words", "check by hand")
    assert "unlike the training text" in capsys.readouterr().err
    synthetic.save(new[3:], tmp_path / "new.csv")
    assert main(["predict", *given, "--out", str(tmp_path / "out.parquet")]) == 0
    assert "All rows got the same probabilities" in capsys.readouterr().err


def test_predict_does_not_fall_back_to_another_column(by_site, tmp_path, capsys):
    file = synthetic.save(
        [{"history": "A long enough text, in the wrong column."}], tmp_path / "a.csv"
    )
    command = [
        "predict",
        str(by_site / "models/reports"),
        str(file),
        "--out",
        str(tmp_path / "b.csv"),
    ]
    assert main(command) == main([*command, "--encoding", "utf-8"]) == 2
    assert "reads its text from 'text'" in capsys.readouterr().err
    assert main([*command, "--text", "history"]) == 0


def test_evaluate_scores_new_rows_and_warns_of_those_it_was_trained_on(by_site, tmp_path, capsys):
    new = [*reports(600)[:20], *(row | {"label": row["label"].upper()} for row in reports(80, 2))]
    new[-1]["label"] = "skin"
    given = [str(by_site / "models/reports"), str(synthetic.save(new, tmp_path / "new.csv"))]
    assert main(["evaluate", *given, "--out", str(tmp_path)]) == 0
    assert "trained on 20 of these 100" in capsys.readouterr().err
    assert table(tmp_path / "results", "leaderboard", metric="accuracy")[0]["value"] == 99
    assert table(tmp_path / "results", "subgroups", subgroup="no")[0]["n"] == 80
    assert "Observed share against" in (tmp_path / "results/report.html").read_text()
    assert main(["evaluate", *given, "--out", str(by_site.parent)]) == 2


def test_evaluate_accepts_no_row_that_predict_would_flag(by_site, tmp_path, capsys):
    new = reports(80, 2)
    for at, row in enumerate(new[:40]):
        row["text"] = row["text"].split(".")[0] + "".join(f" new{at}x{n}" for n in range(60))
    given = [str(by_site / "models/reports"), str(synthetic.save(new, tmp_path / "new.csv"))]
    assert main(["evaluate", *given, "--out", str(tmp_path)]) == 0
    assert "40 documents have no text, or few words" in capsys.readouterr().err
    assert 0 < table(tmp_path / "results", "operating_points", metric="accepted")[0]["value"] <= 50


def test_evaluate_refuses_two_labels_for_a_model_that_gives_one(by_site, tmp_path, capsys):
    new = reports(80, 2)
    new[5]["label"] = "heart;lung"
    given = [str(by_site / "models/reports"), str(synthetic.save(new, tmp_path / "new.csv"))]
    assert main(["evaluate", *given, "--out", str(tmp_path)]) == 2
    assert "line 7: the row has the labels 'heart', 'lung'" in capsys.readouterr().err


def test_a_score_that_rests_on_no_row_is_not_defined(by_site, tmp_path, capsys):
    new = [row for row in reports(80, 2) if row["label"] == "lung"]
    given = [str(by_site / "models/reports"), str(synthetic.save(new, tmp_path / "new.csv"))]
    assert main(["evaluate", *given, "--out", str(tmp_path)]) == 0
    assert "No row has the label 'heart'" in capsys.readouterr().err
    found = table(tmp_path / "results", "operating_points", metric="sensitivity")
    assert {row["label"]: row["value"] is None for row in found} == {"heart": True, "lung": False}


def test_time_tests_on_what_followed_and_chosen_labels_give_no_prevalence(tmp_path):
    (tmp_path / "more.csv").write_text(f"id,text,label\nr0.599,{reports(600)[599]['text']},lung\n")
    shown = start(tmp_path, "--time", "day", "--reviewed", "more.csv")
    days = {row["id"]: row["day"].split("/")[1::-1] for row in reports(600)}
    days = {id_: tuple(map(int, day)) for id_, day in days.items()}
    tested = {row["id"] for row in rows(tmp_path / "out/results/heldout/reports.parquet")}
    trained = {f"r0.{at}" for at in range(300)} - tested
    assert max(map(days.get, trained)) < min(map(days.get, tested))
    assert len(tested) == pytest.approx(75, abs=3)
    assert "No prevalence is given: the labels are not a random draw" in shown
    assert table(tmp_path / "out/results", "prevalence") == []
