"""The labelling screen's requests, the table, and a record's form."""

import pytest

from fewlabel.project.reading import paragraphs


class Tab:
    """The labelling screen's script, as far as the server sees it."""

    def __init__(self, client, project, by, name="tab", question=None):
        self.client, self.by, self.name, self.sent = client, by, name, 0
        self.identity = project.settings["identity"]
        with project.reading() as state:
            self.question, self.seen = state.question(question), len(state.log)

    def offers(self, **more):
        asking = {"question": self.question.number} | more
        return self.client.send("/api/offers", asking).json()["records"]

    def send(self, action, id_, label=None, status=200, **more):
        self.sent += 1
        number = self.question.number
        answers = (
            [{"question": number, "classes": [self.question.find(label).number]}] if label else []
        )
        entry = {"project": self.identity, "request": f"{self.name}.{self.sent}", "by": self.by}
        entry |= {"action": action, "id": id_, "question": number, "seen": self.seen}
        return self.client.send("/api/decisions", entry | {"answers": answers} | more, status)


@pytest.fixture
def project(app, papers):
    return app.create(papers, criteria="heart and statin")


def test_a_stale_tab_or_form_overwrites_nothing(app, project):
    ann = app.owner(project)
    old, new = Tab(ann, project, "Ann", "old"), Tab(ann, project, "Ann", "new")
    new.send("vote", "heart0", "exclude")
    new.send("vote", "heart0", "include")
    assert "since this page showed it" in old.send("vote", "heart0", "exclude", 400).text
    ann.post("/record", 400, id="heart0", labels="exclude", seen=0)
    ann.post("/records", 400, id=["soil1", "heart0"], label="exclude", seen=0, confirmed="yes")
    assert project.counts().classes == {"include": 1, "exclude": 0}


def test_a_retry_decides_once_and_another_projects_decision_waits(app, project):
    tab = Tab(app.owner(project), project, "Ann")
    for _ in range(2):
        tab.send("vote", "heart0", "include", request="tab.1")
    tab.send("vote", "soil1", "exclude", 503, project="another")
    assert (len(project.history("heart0")), project.history("soil1")) == (1, [])


def test_a_member_decides_under_their_own_name_alone(app, project):
    ben, ann = app.invite(project, "Ben"), app.owner(project)
    Tab(ann, project, "Ann", "anns").send("vote", "heart0", "include")
    Tab(ben, project, "Ann").send("vote", "soil1", "exclude", 400)
    Tab(ann, project, "Ben").send("vote", "soil1", "exclude", 400)
    tab = Tab(ben, project, "ben")
    tab.send("undo", "heart0", status=400, undoes="anns.1")
    tab.send("vote", "heart0", "exclude")
    ben.post("/record", 403, id="heart0", labels="exclude", settle="", seen=9)
    ben.post("/record", 403, id="heart0", labels="exclude", settle="")
    ben.post("/record", id="heart0", labels="exclude", by="Ann")
    counts = project.counts()
    assert (counts.labellers, counts.conflicts) == ({"Ann": 1, "Ben": 1}, ["heart0"])


def test_undo_takes_back_this_persons_last_action_or_says_why_not(app, project):
    ann = app.owner(project)
    assert ann.get("/api/undoable").json() == {"why": "You have nothing to undo."}
    ann.post("/record", id="soil1", labels="exclude", note="thin", reason="Mice", seen=0)
    project.label("soil2", "exclude", "Ben")
    last = ann.get("/api/undoable").json()
    assert (last["record"]["id"], last["entered"]["note"]) == ("soil1", "thin")
    undone = Tab(ann, project, "Ann").send("undo", "soil1", undoes=last["name"]).json()["undone"]
    assert undone == "excluded “Study 1 of the soil”"
    ann.post("/audit", size=5)
    assert "you drew a random sample" in ann.get("/api/undoable").json()["why"]
    assert project.counts().labellers == {"Ben": 1}


def test_many_are_decided_at_once_and_undone_as_one(app, project):
    ann, form = app.owner(project), {"q": "clay", "label": "exclude", "reason": "Soil", "seen": 0}
    project.next(60, by="Ann")
    assert ann.post("/records", 409, all=40, **form).text == "Decide 40 records as exclude?"
    assert "Other records match" in ann.post("/records", 400, all=39, **form).text
    page = ann.follow(ann.post("/records", all=40, confirmed="yes", **form)).text
    assert "excluded 40 records" in page
    counts = project.counts()
    assert (counts.prisma.reasons, counts.chosen) == ({"Soil": 40}, {"search": 40})
    ann.post("/undo", action=ann.get("/api/undoable").json()["name"])
    assert project.counts().labelled == 0


def test_the_table_searches_sorts_and_counts(app, tmp_path):
    (file := tmp_path / "refs.csv").write_text(
        "id,title,abstract,authors,year,doi\n"
        "a,Alpha trial of rest,Some words on it,Zhou L,2001,10.1000/aaa\n"
        "b,Beta study of food,Other words here,Ångström B; Lee C,1999,10.1000/bbb\n"
        "c,Gamma note on sleep,,,,\n"
    )
    project = app.create(file, criteria="any")
    project.label("b", "include", "Ann", "see table 2")

    def found(**query):
        page = app.owner(project).get("/records", **query).text
        return "".join(part[0] for part in page.split('name="id" value="')[1:])

    searches = ["ångström", "2001", "https://doi.org/10.1000/BBB", "words lee", "table"]
    assert [found(q=words) for words in searches] == ["b", "a", "b", "b", "b"]
    assert [found(sort="year"), found(sort="year", down=1)] == ["bac", "abc"]
    assert [found(show=show) for show in ("unread", "class:include", "noted")] == ["ac", "b", "b"]
    assert "Undecided</bdi> <b>1</b>" in app.owner(project).get("/records", q="words").text
    assert "no abstract" in app.owner(project).get("/record", id="c").text


def test_the_fullest_copy_is_shown_with_keywords_for_and_against(app, tmp_path):
    (file := tmp_path / "refs.csv").write_text(
        "id,title,abstract,doi\nbare,A trial of statins,,10.1000/a\n"
        "full,A trial of statins,<Mice> were randomised.,10.1000/a\n"
    )
    project = app.create(file, criteria="any")
    ann = app.owner(project)
    ann.post("/questions/criteria", target=95, **{"for": "random*", "against": "mice, stat"})
    (record,) = Tab(ann, project, "Ann").offers()
    assert record["id"] == "full"
    marked = '&lt;<mark class="against">Mice</mark>&gt; were <mark class="for">randomised</mark>'
    assert marked in record["html"]
    assert record["html"].count("<mark") == 2


def test_a_structured_abstract_is_set_in_paragraphs():
    text = "BACKGROUND: Why. MAIN RESULTS: It fell (by 3). Conclusions: Good.\n\nFunded."
    assert [tuple(part) for part in paragraphs(text)] == [
        ("BACKGROUND", "Why."),
        ("MAIN RESULTS", "It fell (by 3)."),
        ("Conclusions", "Good."),
        ("", "Funded."),
    ]
    assert [part.heading for part in paragraphs("It was rare. COPD: a review.")] == [""]


def test_the_likeliest_classes_are_not_offered_for_a_random_or_a_decided_record(app, papers):
    project = app.create(papers, classes=["heart", "soil", *(f"other {c}" for c in "abcdefgh")])
    for id_ in ("heart0", "heart3", "soil1", "soil2"):
        project.label(id_, id_.rstrip("0123"), "Ann")
    offered = Tab(app.invite(project, "Ben"), project, "Ben").offers()
    decided, fresh = offered[:4], offered[4:]
    assert {record["id"] for record in decided} == {"heart0", "heart3", "soil1", "soil2"}
    assert [record["likely"] for record in decided] == [{"1": []}] * 4
    assert [bool(r["likely"]["1"]) for r in fresh] == [not r["blind"] for r in fresh]
    assert {record["blind"] for record in fresh} == {True, False}


def test_progress_links_the_open_work_and_says_stop_only_without_any(app, project):
    ann = app.owner(project)
    for id_ in project.next(60).id:
        project.label(id_, "include" if "heart" in id_ else "exclude", "Ann")
    project.skip(project.undo(), "Ann")
    page = ann.get("/progress").text
    assert 'show=skipped">Decide your 1 maybe</a>' in page
    assert "You can stop" not in page
    assert ann.get("/api/advice").json() is None
    project.label(project.next(1).id[0], "exclude", "Ann")
    assert ann.get("/api/advice").json() in ann.get("/progress").text


def test_a_score_comes_after_as_many_labels_as_progress_said(app, papers):
    project = app.create(papers, classes=["heart", "soil"])
    ann = app.owner(project)
    assert "40 more labels" in ann.get("/progress").text
    for count, expected in ((39, "1 more label<"), (1, "The 95% interval is")):
        for id_ in project.next(count, by="Ann").id:
            project.label(id_, id_.rstrip("0123456789"), "Ann")
        assert expected in ann.get("/progress").text


def test_the_full_text_stage_has_its_own_classes_and_reasons(app, project):
    ann = app.owner(project)
    project.label("heart0", "include", "Ann")
    project.label("soil1", "exclude", "Ann", reason="About soil")
    project.start_full_text()
    assert "not retrieved" in ann.get("/", question="full_text").text
    tab = Tab(ann, project, "Ann", question="full_text")
    assert [record["id"] for record in tab.offers()] == ["heart0"]
    tab.send("vote", "heart0", "exclude", reason="Too short")
    table = ann.get("/progress", question="full_text").text.partition("Reasons for excluding")[2]
    assert "Too short" in table.partition("</table>")[0]
    assert "About soil" not in table.partition("</table>")[0]
