"""Searches, the diagram, the tables and the paragraph."""

import csv
from datetime import date, timedelta
from types import SimpleNamespace

import pandas as pd
import pytest
from PIL import Image, ImageFont

from fewlabel import InputError, Project
from fewlabel.project import deciding
from fewlabel.project.deciding import Entry
from fewlabel.project.review import layout, paragraph
from fewlabel.project.review.diagram import svg
from support.reviews import diagram_numbers, save_ris

AUTOMATION = "Records marked as ineligible by automation tools"


def numbers(project):
    return diagram_numbers(svg(project.flow()))


def decide(project, ids, label, question=None):
    with project.changing():
        for n in ids:
            project.label(f"p{n}", label, by="Ann", question=question)


def test_a_new_review_has_the_boxes_of_the_template(assessed):
    assert numbers(assessed) == {
        "identified": {"Databases": 22, "PubMed": 12, "Embase": 10, "Registers": 0},
        "removed": {
            "Duplicate records removed": 4,
            AUTOMATION: 0,
            "Records removed for other reasons": 0,
        },
        "screened": {"Records screened": 18},
        "excluded": {"Records excluded": 12},
        "sought": {"Reports sought for retrieval": 6},
        "not_retrieved": {"Reports not retrieved": 1},
        "assessed": {"Reports assessed for eligibility": 5},
        "reports_excluded": {"Reports excluded": 2, "Wrong outcome": 1, "No reason given": 1},
        "included": {"Studies included in review": 2, "Reports of included studies": 3},
    }
    assert "not finished" not in svg(assessed.flow())


def test_the_paragraph_goes_from_the_searches_to_the_studies(assessed):
    with assessed.changing():
        for n in range(18):
            assessed.label(f"p{n}", "include" if n < 3 or n % 3 == 0 else "exclude", by="Ben")
    assessed.label("p1", "exclude", by="Cy")
    assessed.label("p2", "exclude", by="Ben")
    statement = assessed.status()["statement"]
    for sentence in (
        "We identified 22 records: 12 from PubMed (searched on 3 May 2024) and 10 from Embase",
        "We screened 18 of 18 records (4 duplicates removed) in fewlabel 0.",
        "There were 3 reviewers, and two or more decided 18 of the 18 screened records.",
        "Of 2 disagreements, 1 was resolved by a third reviewer and 1 was resolved by a change",
        "We sought the full text of 6 reports: 5 were assessed and 1 was not retrieved. One rev",
        "We excluded 2 reports on full text, and included 3 reports of 2 studies.",
    ):
        assert sentence in statement
    assert "rank" not in statement


def test_two_reasons_for_one_exclusion_are_open_work_until_one_is_chosen(assessed):
    def exclude(reason, by, action="vote"):
        entry = Entry("p12", action, ["exclude"], reason=reason, question="full_text")
        with assessed.changing() as state:
            deciding.decide(state, [entry], by, None)
        flow = assessed.flow()
        return flow.full_text_reasons, any("one reason" in text for text in flow.full_text_to_do)

    assert exclude("wrong outcome.", "Ben") == ({"Wrong outcome": 1}, False)
    assert exclude("Wrong population", "Ben") == ({"Wrong population": 1}, True)
    assert "So far, we excluded" in assessed.status()["statement"]
    assert exclude("Wrong outcome", "Ann", "settle") == ({"Wrong outcome": 1}, False)
    assert exclude("Wrong population", "Ben") == ({"Wrong outcome": 1}, False)


@pytest.mark.parametrize(("agreed", "percent"), [(11 / 13, 85), (0.999, 99), (1, 100)])
def test_agreement_is_rounded_but_never_up_to_all(agreed, percent):
    pair = SimpleNamespace(labellers=["Ann", "Ben"], records=13, agreement=agreed, kappa=None)
    (sentence,) = paragraph.agreement([pair], None, "report", named=False)
    assert f"they agreed on {percent}% of the 13 reports" in sentence


def test_a_second_reviewer_s_maybe_is_named_among_the_open_work(review):
    review.configure(overlap=True)
    decide(review, [0, 1], "exclude")
    review.skip("p0", by="Ben")
    (work,) = review.status()["stopping"]["to_do"]
    assert "screen 2 records (1 already marked maybe by one)" in work["text"]


def test_unread_records_are_the_ranking_s_only_once_screening_has_stopped(review, tmp_path):
    decide(review, [0], "include")
    decide(review, review.next(5)["id"].str.extract(r"p(\d+)")[0], "exclude")
    assert numbers(review)["removed"]["Not yet screened"] == 12
    assert numbers(review)["included"]["Studies included in review"] is None
    assert "12 records are unread" in review.export_prisma(tmp_path / "flow.svg")[0]

    review.stop_screening("5 irrelevant records in a row.")
    assert (numbers(review)["removed"][AUTOMATION], len(numbers(review)["removed"])) == (12, 3)
    statement = review.status()["statement"]
    assert "a rule of our own: 5 irrelevant records in a row. " in statement
    assert "was not rejected" in statement
    review.add(save_ris(tmp_path / "c.ris", [20]))
    assert numbers(review)["removed"]["Not yet screened"] == 13


def test_passing_the_stopping_test_is_a_stop_until_work_is_opened(review, tmp_path):
    review.add(save_ris(tmp_path / "c.ris", range(18, 90)))
    review.configure(target_recall=0.8)
    while not review.counts().stopping.stop:
        for id_, text in review.next(10)[["id", "text"]].itertuples(index=False):
            review.label(id_, "include" if "heart" in text else "exclude", by="Ann")
    unread = review.status()["unread"]
    assert numbers(review)["removed"][AUTOMATION] == unread > 0
    assert review.export_prisma(tmp_path / "flow.svg") == []
    review.skip(review.next()["id"][0], by="Ann")
    found = numbers(review)
    assert (found["removed"][AUTOMATION], found["removed"]["Not yet screened"]) == (0, unread - 1)
    assert found["screened"] == {"Records screened": 90 - unread + 1, "Undecided": 1}


def test_records_that_no_ranking_put_last_are_removed_for_other_reasons(review):
    decide(review, [0], "include")
    review.stop_screening("time ran out")
    assert list(numbers(review)["removed"].values()) == [4, 0, 17]


def test_other_methods_are_counted_apart_and_a_database_comes_first(assessed, tmp_path):
    cited = save_ris(tmp_path / "cited.ris", [0, 20, 21, 24])
    assessed.add(cited, database="Citation searching", origin="other")
    assessed.add(save_ris(tmp_path / "trials.ris", [24]), database="ICTRP", origin="register")
    decide(assessed, [20], "exclude")
    decide(assessed, [21, 24], "include")
    decide(assessed, [21, 24], "include", "full_text")
    found = numbers(assessed)
    assert (found["identified"]["Registers"], found["screened"]["Records screened"]) == (1, 19)
    assert found["other_identified"] == {"Citation searching": 4}
    assert found["other_removed"] == {"Duplicate records": 2, "Excluded on title and abstract": 1}
    assert list(found["other_assessed"].values()) == [1]
    assert list(found["included"].values()) == [4, 5]


def test_an_update_tells_the_previous_studies_from_the_new(assessed, tmp_path):
    assessed.add(save_ris(tmp_path / "later/a.ris", [*range(12), 20, 21, 24]), update=True)
    decide(assessed, [20], "exclude")
    decide(assessed, [21, 24], "include")
    decide(assessed, [21, 24], "include", "full_text")
    assessed.link_reports("p9", "p24")
    found = numbers(assessed)
    assert list(found["previous"].values()) == [2, 3]
    assert (found["identified"]["Databases"], found["removed"]["Duplicate records removed"]) == (
        15,
        12,
    )
    assert found["screened"] == {"Records screened": 3}
    assert (list(found["included"].values()), list(found["total"].values())) == ([1, 1, 1], [3, 5])

    # A report that only turns up now was not in the previous version, whichever search found it.
    decide(assessed, [15], "include", "full_text")
    decide(assessed, [0], "exclude", "full_text")
    found = numbers(assessed)
    assert found["identified"]["Earlier searches, decided in this update"] == 1
    assert (list(found["previous"].values()), list(found["total"].values())) == ([2, 2], [4, 5])
    assert "1 further report of that version is no longer" in assessed.status()["statement"]
    assessed.export(tmp_path / "new.csv", only="new")
    assert list(pd.read_csv(tmp_path / "new.csv")["id"]) == ["p15", "p21", "p24"]


def test_a_previous_version_from_elsewhere_is_a_list_of_its_reports(review, tmp_path):
    review.add(save_ris(tmp_path / "old.ris", [0, 30]), origin="previous")
    review.start_full_text()
    assert "p0" not in set(review.next(99)["id"])
    found = numbers(review)
    assert (list(found["previous"].values()), list(found["total"].values())) == ([2, 2], [2, 2])
    assert found["removed"]["Duplicate records removed"] == 5
    review.describe_search("old.ris", origin="other")
    assert (review.status()["labelled"], "previous" in numbers(review)) == (0, False)


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"searched": "03/05/2024"}, "Write it as 2024-03-31"),
        ({"searched": date.today() + timedelta(9)}, "in the future"),
        ({"origin": "registry"}, "register"),
        ({"update": "yes"}, "Give 0 for the first version"),
        ({"database": ["A", "B"]}, "one for each file"),
    ],
)
def test_a_search_that_is_badly_described_is_not_added(review, tmp_path, details, message):
    with pytest.raises(InputError, match=message):
        review.add(save_ris(tmp_path / "c.ris", [20]), **details)
    assert review.status()["records"] == 22


def test_the_same_file_from_another_database_is_another_search(review, tmp_path):
    review.add(tmp_path / "a.ris", database="pubmed", searched="2024-06-01")
    review.add(tmp_path / "a.ris", database="CINAHL")
    found = [(s["database"], s["searched"]) for s in review.status()["prisma"]["searches"]]
    assert found == [("pubmed", "2024-06-01"), ("Embase", "2024-05-03"), ("CINAHL", "")]


def test_no_label_is_cut_off_or_taken_for_markup(assessed, tmp_path):
    reasons = ["W" * 90, "=1+1 <b>&amp; $x$ \x01" + "a long reason, " * 20, "対象が異なる" * 9]
    for id_, reason in zip(["p0", "p3", "p9"], reasons, strict=True):
        assessed.label(id_, "exclude", by="Ann", reason=reason, question="full_text")
    drawn = {"".join(label.split()) for label in numbers(assessed)["reports_excluded"]}
    assert drawn > {"".join(reason.replace("\x01", "").split()) for reason in reasons}

    drawing = layout.lay_out(assessed.flow())
    font = ImageFont.truetype(layout.font_file(), layout.TEXT_SIZE * 10)
    for frame in drawing.frames:
        assert frame.y + frame.height < drawing.height
        for text in frame.texts:
            assert text.x + max(map(font.getlength, text.lines)) / 10 < frame.x + frame.width
            assert text.y + (len(text.lines) - 1) * layout.LINE_HEIGHT < frame.y + frame.height

    assessed.export_prisma(tmp_path / "flow.png")
    assert Image.open(tmp_path / "flow.png").width == pytest.approx(drawing.width * 300 / 96, abs=1)
    assessed.export_prisma(tmp_path / "flow.csv")
    with (tmp_path / "flow.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["n"]) for row in rows] == [
        n for box in numbers(assessed).values() for n in box.values()
    ]
    assert not any(row["label"].startswith("=") for row in rows)


def test_each_selection_has_as_many_rows_as_prisma_counts(assessed, tmp_path):
    assessed.add(save_ris(tmp_path / "c.ris", [9, 20, 22]))
    assessed.skip("p20")
    flow = assessed.status()["prisma"]
    keys = {"included": "reports_included", "sought": "included"}
    for only in (*keys, "excluded", "unresolved", "not_screened", "not_retrieved"):
        assessed.export(tmp_path / "out.csv", only=only)
        assert len(pd.read_csv(tmp_path / "out.csv")) == flow[keys.get(only, only)] > 0
    with pytest.raises(InputError, match="included"):
        assessed.export(tmp_path / "out.csv", only="inclded")


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "ris", "jsonl", "parquet"])
def test_an_empty_selection_is_a_file_without_records(review, tmp_path, suffix):
    review.export(path := tmp_path / f"none.{suffix}", only="included")
    assert b"p0" not in path.read_bytes()


def test_the_tables_cite_the_included_by_study_and_the_excluded_with_reasons(assessed, tmp_path):
    assessed.export_citations(tmp_path / "in.csv")
    included = pd.read_csv(tmp_path / "in.csv").set_index("id")
    assert included.loc["p3", "study"] == included.loc["p0", "study"] != included.loc["p9", "study"]
    assert included.loc["p3", "study"].endswith(" 2000")
    assert (included.loc["p3", "doi"], "reason" in included) == ("10.1000/paper3", False)
    assessed.export_citations(tmp_path / "out.xlsx", only="reports_excluded")
    reasons = pd.read_excel(tmp_path / "out.xlsx").set_index("id")["reason"]
    assert dict(reasons) == {"p12": "Wrong outcome", "p15": "No reason given"}


@pytest.mark.parametrize("suffix", ["csv", "ris"])
def test_a_project_from_an_export_has_the_same_diagram(assessed, tmp_path, suffix):
    assessed.add(save_ris(tmp_path / "c.ris", [9, 21]), database="PubMed", update=1)
    assessed.add(save_ris(tmp_path / "old.ris", [30]), origin="previous")
    assessed.export(tmp_path / f"all.{suffix}")
    again = Project.create(tmp_path / "again", tmp_path / f"all.{suffix}", encoder=False)
    assert numbers(again) == numbers(assessed)
