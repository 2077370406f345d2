"""Reviews that are screened untidily, until the project says that screening can stop."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bench import suite_data
from fewlabel import Project
from fewlabel.project import simulation

BATCH, LATE, SHEET_ROWS = 20, 50, 300
WAYS = {
    "plain": set(),
    "Maybe on a fifth of the relevant records": {"maybes"},
    "two reviewers, with conflicts left for later": {"two"},
    "50 records added after the stop, up to half of them relevant": {"late"},
    "only the excludes filled in, in a ranked sheet": {"sheet"},
    "all of these at once": {"maybes", "two", "late", "sheet"},
}


@dataclass
class Team:
    """People who put off what they can, and do it only when the project asks for it."""

    project: Project
    relevant: dict
    habits: set
    random: np.random.Generator

    def __post_init__(self):
        self.put_off = set()

    def right(self, id_):
        return "include" if self.relevant[id_] else "exclude"

    def read(self, who):
        """Decide a batch, and say whether there was one."""
        ids = self.project.next(BATCH, who)["id"]
        with self.project.changing():
            for id_ in ids:
                unsure = self.relevant[id_] and self.random.random() < 0.2
                if unsure and "maybes" in self.habits and who == "ana" and id_ not in self.put_off:
                    self.put_off.add(id_)
                    self.project.skip(id_, who)
                else:
                    self.project.label(
                        id_, "exclude" if unsure and who == "ben" else self.right(id_), who
                    )
        return len(ids) > 0

    def fill_in_the_excludes(self):
        sheet = self.project.next(SHEET_ROWS)[["id", "text"]]
        labels = ["" if self.relevant[id_] else "no" for id_ in sheet.id]
        sheet = sheet.assign(fewlabel_label=labels, rank=sheet.index + 1, advice="")
        sheet.to_parquet(path := self.project.folder / "ranked.parquet")
        self.project.import_labels(path)

    def screen(self):
        """Work until the project says stop. False if it never does."""
        people = ["ana", "ben"] if "two" in self.habits else ["ana"]
        while not (counts := self.project.counts()).stopping.stop:
            if counts.conflicts and counts.stopping.ready:
                for id_ in counts.conflicts:
                    self.project.label(id_, self.right(id_), "cy", settle=True)
                continue
            offered = [self.read(who) for who in people]
            if not any(offered):
                return False
        return True


def _replay(rows, habits, seed):
    """The recall at the stop, or None if there is no stop, and the share of the records read."""
    random = np.random.default_rng(seed)
    rows = rows.assign(id=[f"r{n}" for n in range(len(rows))])
    relevant, late = dict(zip(rows.id, rows.included.astype(bool), strict=True)), rows[:0]
    if "late" in habits:
        included = rows[rows.included == 1]
        included = included.sample(min(LATE // 2, len(included) // 4), random_state=seed)
        late = pd.concat(
            [included, rows[rows.included == 0].sample(LATE - len(included), random_state=seed)]
        )
    with tempfile.TemporaryDirectory() as folder:
        for name, part in (("first", rows.drop(late.index)), ("late", late)):
            part.drop(columns="included").to_parquet(Path(folder, f"{name}.parquet"), index=False)
        with Project.create(folder, Path(folder, "first.parquet"), "", encoder=False) as project:
            team = Team(project, relevant, habits, random)
            truth = {id_: (team.right(id_),) for id_ in rows.drop(late.index).id}
            for id_ in simulation.starting_pair(truth, seed):
                project.label(id_, truth[id_], "ana")
            if "sheet" in habits:
                team.fill_in_the_excludes()
            stopped = team.screen()
            if stopped and len(late):
                project.add(Path(folder, "late.parquet"))
                stopped = team.screen()
            with project.reading() as state:
                outcomes = [state.outcome(state.question(), state.record(id_)) for id_ in rows.id]
    found = [
        o.labels == ("include",) for o, id_ in zip(outcomes, rows.id, strict=True) if relevant[id_]
    ]
    return np.mean(found) if stopped else None, np.mean([o.answered for o in outcomes])


def ways_of_working():
    """The ten reviews, ranked by their words, 20 records at a time from one included and one
    excluded record. Each way of working has a seed of its own."""
    reviews, every = [suite_data.review(name) for name in suite_data.REVIEWS], []
    for seed, (name, habits) in enumerate(WAYS.items()):
        recalls, read = zip(*(_replay(rows, habits, seed) for rows in reviews), strict=True)
        every += recalls
        yield (
            name,
            f"least recall {min(recall or 0 for recall in recalls):.1%}, {np.mean(read):.0%} read",
        )
    yield "runs that stopped", f"{sum(recall is not None for recall in every)} of {len(every)}"
    yield (
        "at 95% recall or more",
        f"{sum((recall or 0) >= 0.95 for recall in every)} of {len(every)}",
    )


BENCHMARKS = [ways_of_working]
