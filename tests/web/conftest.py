import csv

import pytest

TOPICS = {"heart": "cardiac statin artery infarction", "soil": "clay nitrogen harvest tillage"}


@pytest.fixture
def papers(tmp_path):
    """Sixty records, of which every third is about the heart."""
    with (path := tmp_path / "papers.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract", "doi"])
        for n in range(60):
            topic = "soil" if n % 3 else "heart"
            text = f"We studied {TOPICS[topic]} in cohort c{n}. <img src=x onerror=alert(1)>"
            writer.writerow([f"{topic}{n}", f"Study {n} of the {topic}", text, f"10.1000/x{n}"])
    return path
