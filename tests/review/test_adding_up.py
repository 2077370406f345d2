"""Whatever is done to a review, each box of its diagram is the sum of those that it leads to."""

import random

import pytest

from fewlabel import InputError
from fewlabel.project.review.diagram import svg
from support.reviews import diagram_numbers, save_ris


def do_something(project, draw, folder):
    with project.reading() as state:
        first, second = draw.sample(state.records.ids, 2)
        source = draw.choice([source.name for source in state.sources.values()])
    by, origin = draw.choice(["Ann", "Ben"]), draw.choice(["register", "other", "previous"])
    on_full_text = draw.choice(["include", "include", "exclude", "not retrieved"])
    path = folder / f"{draw.random()}.ris"
    actions = [
        *[lambda: project.label(first, draw.choice(["include", "include", "exclude"]), by)] * 6,
        *[lambda: project.label(first, on_full_text, by, reason=by, question="full_text")] * 6,
        lambda: project.skip(first, by, question=draw.choice([None, "full_text"])),
        lambda: project.undo(by),
        lambda: project.merge_records(first, second),
        lambda: project.separate_records(first, second),
        lambda: project.link_reports(first, second),
        lambda: project.stop_screening("enough"),
        lambda: project.describe_search(source, origin=origin),
        lambda: project.add(save_ris(path, draw.sample(range(30), 4)), update=draw.randrange(3)),
    ]
    draw.choice(actions)()


def check(boxes):
    def lines(box, *labels):
        own = boxes.get(box, {})
        return [own.get(label, 0) for label in labels] if labels else list(own.values())

    assert all(n >= 0 for box in boxes.values() for n in box.values())
    found = lines(
        "identified", "Databases", "Registers", "Earlier searches, decided in this update"
    )
    screened, undecided = lines("screened", "Records screened", "Undecided")
    assert sum(found) == sum(lines("removed")) + screened
    assert screened == undecided + lines("excluded")[0] + lines("sought")[0]
    assert sum(lines("other_identified")) == sum(lines("other_removed") + lines("other_sought")[:1])
    included = 0
    for arm in ("", "other_") if "other_sought" in boxes else ("",):
        sought, awaiting = lines(f"{arm}sought", "Reports sought for retrieval", "Undecided")
        (assessed,), (excluded, *reasons) = lines(f"{arm}assessed"), lines(f"{arm}reports_excluded")
        assert sought == awaiting + lines(f"{arm}not_retrieved")[0] + assessed
        assert excluded == sum(reasons)
        included += assessed - excluded
    studies, *reports = lines("included")
    assert sum(reports) == included
    if "total" in boxes:
        assert lines("total") == [lines("previous")[0] + studies, lines("previous")[1] + included]


@pytest.mark.filterwarnings("ignore:The record .* does not meet the condition")
@pytest.mark.parametrize("seed", range(4))
def test_the_boxes_add_up(review, tmp_path, seed):
    draw, seen = random.Random(seed), set()
    review.start_full_text()
    with review.changing():
        for _ in range(120):
            try:
                do_something(review, draw, tmp_path)
            except InputError as error:
                if "copies of one report" not in str(error):
                    raise
            check(boxes := diagram_numbers(svg(review.flow())))
            seen |= boxes.keys()
    assert "total" in seen
