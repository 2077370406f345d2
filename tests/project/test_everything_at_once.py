"""All that users do, in any order, against a plain model: no decision is lost or moved."""

import csv
import random
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from fewlabel import Project
from support import synthetic

PEOPLE = st.sampled_from(["ana", "ben"])
NUMBERS = st.integers(0, 1000)
WORDS = ["good", "bad", "slow", "kind", "dear", "late", "calm", "rude", "neat", "warm"]


@dataclass
class Said:
    """One decision. `who` is a person, or a sheet's name."""

    text: str
    who: str | None
    kind: str
    name: str | None = None


@dataclass
class Sheet:
    path: Path
    # By text: the cell as it was exported or last taken in, and the record's standing at that time.
    cells: dict
    standing: dict
    edited: set = field(default_factory=set)


def standing(said):
    """A record's class, "conflict", "maybe" or None, by the manual's rules."""
    votes, final, claims = {}, None, {}

    def answers():
        return {*([final.name] if final else votes.values()), *claims.values()}

    for entry in said:
        conflict = len(answers()) > 1
        if entry.kind == "maybe":
            continue
        if entry.kind == "claim":
            claims[entry.who] = entry.name
            continue
        with_a_file = conflict and (final or len(set(votes.values())) < 2)
        is_third = conflict and entry.who not in votes
        if (
            entry.kind in ("file", "resolve")
            or is_third
            or with_a_file
            or (final and final.who == entry.who)
        ):
            final, claims = entry, {}
            continue
        before, votes[entry.who] = votes.get(entry.who), entry.name
        claims = claims if conflict else {}
        if final and not (len(votes) > 1 and entry.name in (before, final.name)):
            final = None
    if not answers():
        return "maybe" if said else None
    return "conflict" if len(answers()) > 1 else answers().pop()


class Everything(RuleBasedStateMachine):
    """The records are short answers with no ids, so that only their texts tell them apart."""

    @initialize(screening=st.booleans())
    def start(self, screening):
        self.folder, self.screening = Path(tempfile.mkdtemp()), screening
        self.texts = [f"{word} {other}" for word, other in zip(WORDS, WORDS[3:7], strict=False)]
        self.classes = ["include", "exclude"] if screening else ["a", "b", "c", "d"]
        task = {"criteria": ""} if screening else {"classes": self.classes}
        self.project = Project.create(self.folder / "p", self.save(), encoder=False, **task)
        self.said, self.sheets, self.later, self.renamed = [], [], [], {}

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    def save(self):
        return synthetic.save([{"text": text} for text in self.texts], self.folder / "answers.csv")

    def read(self, path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def pick(self, number):
        text = sorted(self.texts + self.later)[number % len(self.texts + self.later)]
        with self.project.reading() as state:
            return text, state.records.ids[state.records.texts.index(text)]

    def standing(self, text):
        return standing([entry for entry in self.said if entry.text == text])

    @rule(number=NUMBERS, who=PEOPLE, choice=NUMBERS, resolve=st.booleans())
    def label(self, number, who, choice, resolve):
        (text, id_), name = self.pick(number), self.classes[choice % len(self.classes)]
        resolve = resolve and self.standing(text) == "conflict"
        self.project.label(id_, name, who.title() if choice % 2 else who, settle=resolve)
        self.said.append(Said(text, who, "resolve" if resolve else "vote", name))

    @rule(number=NUMBERS, who=PEOPLE)
    def maybe(self, number, who):
        text, id_ = self.pick(number)
        self.project.skip(id_, who)
        self.said.append(Said(text, who, "maybe"))

    @rule(who=PEOPLE)
    def undo(self, who):
        own = [n for n, entry in enumerate(self.said) if entry.who == who]
        assert (self.project.undo(who) is not None) == bool(own)
        if own:
            del self.said[own[-1]]

    @rule(seed=NUMBERS, grow=st.booleans())
    def sort_the_file_and_add_it_again(self, seed, grow):
        if grow:
            self.texts.append(f"{WORDS[len(self.texts) % 10]} no. {len(self.texts) * 7919}")
        random.Random(seed).shuffle(self.texts)
        self.project.add(self.save(), source="answers.csv" if self.later else None)

    @precondition(lambda self: len(self.later) < 4)
    @rule()
    def add_another_batch_under_the_same_name(self):
        batch = [f"batch {WORDS[len(self.later) + n]}" for n in range(2)]
        self.project.add(
            synthetic.save([{"text": t} for t in batch], self.folder / "x/answers.csv")
        )
        self.later += batch

    def call(self, old, new):
        self.renamed = {key: new if name == old else name for key, name in self.renamed.items()}
        self.renamed[old] = new
        for entry in self.said:
            entry.name = new if entry.name == old else entry.name

    @precondition(lambda self: not self.screening)
    @rule(choice=NUMBERS)
    def rename(self, choice):
        old = self.classes[at := choice % len(self.classes)]
        self.classes[at] = f"{old}x"
        self.project.rename_class(old, self.classes[at])
        self.call(old, self.classes[at])

    # A merge changes what a record's standing was at an export, which this model does not follow.
    @precondition(lambda self: len(self.classes) > 2)
    @rule()
    def merge(self):
        self.project.merge_classes(old := self.classes.pop(), self.classes[0])
        self.call(old, self.classes[0])
        self.sheets = []

    @rule()
    def export(self):
        self.project.export(path := self.folder / f"{len(list(self.folder.iterdir()))}.csv")
        now = {text: self.standing(text) for text in self.texts + self.later}
        cells = {row["text"]: row["fewlabel_label"] or None for row in self.read(path)}
        assert cells == {text: name if name in self.classes else None for text, name in now.items()}
        self.sheets.append(Sheet(path, cells, now))

    @precondition(lambda self: self.sheets)
    @rule(which=NUMBERS)
    def import_again(self, which):
        self.project.import_labels(self.sheets[which % len(self.sheets)].path)

    @precondition(lambda self: self.sheets)
    @rule(which=NUMBERS, number=NUMBERS, choice=NUMBERS)
    def edit_sort_and_import(self, which, number, choice):
        sheet, name = (
            self.sheets[which % len(self.sheets)],
            self.classes[choice % len(self.classes)],
        )
        text = sorted(sheet.cells)[number % len(sheet.cells)]
        if any(text in other.edited for other in self.sheets):
            return
        rows = self.read(sheet.path)
        random.Random(number).shuffle(rows)
        synthetic.save(
            [r | {"fewlabel_label": name} if r["text"] == text else r for r in rows], sheet.path
        )
        self.project.import_labels(sheet.path)
        then, now = (self.renamed.get(s, s) for s in (sheet.standing[text], self.standing(text)))
        then, now = (None if s == "maybe" else s for s in (then, now))
        if name != self.renamed.get(sheet.cells[text], sheet.cells[text]):
            replaces = now is None or (now == then and now != name)
            self.said.append(Said(text, sheet.path.name, "file" if replaces else "claim", name))
            sheet.edited.add(text)

    @rule()
    def reopen(self):
        self.project.close()
        self.project = Project(self.folder / "p")

    @rule(suffix=st.sampled_from(["csv", "xlsx", "ris", "jsonl", "parquet"]))
    def start_a_project_from_an_export(self, suffix):
        with tempfile.TemporaryDirectory() as folder:
            self.project.export(path := Path(folder, f"all.{suffix}"))
            with Project.create(folder, path, encoder=False) as copy:
                self.check(copy)
                ours, theirs = self.project.status(), copy.status()
        for key in ("task", "conflicts", "classes", "labellers", "agreement", "prisma"):
            assert theirs[key] == ours[key]

    @invariant()
    def nothing_is_lost_and_the_counts_add_up(self):
        self.check(self.project)

    def check(self, project):
        expected = {text: self.standing(text) for text in self.texts + self.later}
        with project.reading() as state:
            outcomes = [state.outcome(state.question(), n) for n in range(len(state.records))]
            names = {"conflict": "conflict", "skipped": "maybe", "unread": None}
            found = [(o.labels or [names.get(o.status)])[0] for o in outcomes]
            assert sorted(zip(state.records.texts, found, strict=True)) == sorted(expected.items())
        status, counts = project.status(), Counter(expected.values())
        assert status["classes"] == {name: counts[name] for name in self.classes}
        assert (len(status["conflicts"]), status["skipped"]) == (
            counts["conflict"],
            counts["maybe"],
        )
        assert status["labelled"] + status["unread"] + counts["conflict"] == len(expected)
        if flow := status["prisma"]:
            assert sum(flow["identified"].values()) == flow["screened"] + flow["not_screened"]
            assert flow["identified"]["answers.csv"] == len(self.texts)
            assert flow["screened"] == flow["included"] + flow["excluded"] + flow["unresolved"]
            assert flow["not_screened"] == counts[None]
            assert f"screened {flow['screened']} of {len(expected)} records" in status["statement"]
            assert not (status["stopping"]["stop"] and flow["unresolved"])


TestEverything = Everything.TestCase
TestEverything.settings = settings(
    max_examples=30, stateful_step_count=25, suppress_health_check=list(HealthCheck)
)
