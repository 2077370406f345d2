"""A project to try things in: fewlabel's own example, whose abstracts are invented."""

from pathlib import Path

from fewlabel.core import bundle
from fewlabel.project import codebook, team
from fewlabel.project.criteria import set_criteria
from fewlabel.project.methods.files import add_files
from fewlabel.project.state import new_state
from fewlabel.project.store.schema import FILE

TITLE = "Practice review"


def create_practice(folder: Path, owner: str) -> None:
    """Make it. It ranks by words alone, so that nothing has to be downloaded."""
    with new_state(folder / FILE) as state:
        state.store.set(title=TITLE, encoder=False)
        team.set_owner(state, owner)
        question = codebook.set_question(
            state,
            None,
            criteria="",
            reasons=["No costs reported", "Not about a treatment or service"],
            keywords={
                "include": ["cost*", "saved", "saving*", "spending", "expenditure*"],
                "exclude": ["toxicity", "adverse event*"],
            },
        )
        set_criteria(
            state,
            question,
            ["Costs, savings or spending are reported"],
            ["Only efficacy, safety or quality of life is reported"],
        )
        add_files(state, bundle.ROOT / "resources" / "example" / "search.ris", {})
