import pytest

from fewlabel import Project
from support.reviews import save_ris


@pytest.fixture
def review(tmp_path):
    """Records 0 to 11 from PubMed, and 8 to 17 from Embase, with none decided."""
    files = [save_ris(tmp_path / "a.ris", range(12)), save_ris(tmp_path / "b.ris", range(8, 18))]
    searches = {"database": ["PubMed", "Embase"], "searched": "2024-05-03"}
    with Project.create(tmp_path / "p", files, "heart", encoder=False, **searches) as project:
        yield project


@pytest.fixture
def screened(review):
    """With 0, 3, 6, 9, 12 and 15 included, and the others excluded."""
    with review.changing():
        for n in range(18):
            review.label(f"p{n}", "exclude" if n % 3 else "include", by="Ann")
    return review


@pytest.fixture
def assessed(screened):
    """With 0, 3 and 9 included on full text, of which 0 and 3 are one study."""
    screened.start_full_text()
    answers = {
        "p0": ("include", ""),
        "p3": ("include", ""),
        "p6": ("not retrieved", ""),
        "p9": ("include", ""),
        "p12": ("exclude", "Wrong outcome"),
        "p15": ("exclude", ""),
    }
    with screened.changing():
        for id_, (label, reason) in answers.items():
            screened.label(id_, label, by="Ann", reason=reason, question="full_text")
        screened.link_reports("p0", "p3")
    return screened
