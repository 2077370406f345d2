"""Invented references for a review, their exports and PDFs, and the numbers in its diagram."""

import random
import re
from xml.etree import ElementTree

from support.pdfs import make_pdf

SVG = "{http://www.w3.org/2000/svg}"


def paper(n, **changes):
    """Reference number n. No two are alike, and every third is about the heart."""
    draw = random.Random(n)
    words = ["".join(draw.choices("bdfgklmnprstaeiou", k=7)) for _ in range(12)]
    topic = "clay soil" if n % 3 else "heart failure"
    return {
        "ID": f"p{n}",
        "TI": f"{' '.join(words[:5]).capitalize()} in {topic}",
        "AB": f"We studied {topic} with {' '.join(words[5:11])}.",
        "AU": f"{words[11].capitalize()}, A.",
        "PY": str(2000 + n % 20),
        "JO": "Journal of Examples",
        "VL": str(n + 1),
        "DO": f"10.1000/paper{n}",
    } | changes


def save_ris(path, papers):
    """Write references, or those with these numbers."""
    papers = [paper(entry) if isinstance(entry, int) else entry for entry in papers]
    lines = ("".join(f"{tag}  - {text}\n" for tag, text in p.items() if text) for p in papers)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"TY  - JOUR\n{own}ER  - \n\n" for own in lines), "utf-8")
    return path


def save_pdf(path, n, doi=True, title=True):
    """The full text of reference n, on two pages."""
    own = paper(n)
    front = [(own["TI"], 16)] * title + [own["AU"], *[f"doi:{own['DO']}"] * doi, *[own["AB"]] * 4]
    path.parent.mkdir(parents=True, exist_ok=True)
    return make_pdf(path, front, ["Methods", f"We enrolled {100 + n} adults", "at random."])


def diagram_numbers(svg):
    """Each box's numbers by label, read from the image. A blank is None."""
    boxes = {}
    for group in ElementTree.fromstring(svg).iterfind(f"{SVG}g[@id]"):
        texts = (" ".join("".join(text.itertext()).split()) for text in group.iter(f"{SVG}text"))
        found = (re.fullmatch(r"(.*?)\** \(n = ([\d,]*)\)", text) for text in texts)
        boxes[group.get("id")] = {
            m[1]: int(m[2].replace(",", "")) if m[2] else None for m in found if m
        }
    del boxes["notes"]
    return boxes
