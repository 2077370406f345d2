"""Download the Open-i chest X-ray reports, and write them as the tables of the tutorial."""

import re
import tarfile

import pandas as pd
from defusedxml import ElementTree

from fewlabel.pipeline.loading import load_config
from fewlabel.pipeline.memory import locate_reference


def row_of(report):
    parts = {part.get("Label"): part.text or "" for part in report.iter("AbstractText")}
    terms = {term.text for term in report.iterfind("MeSH/major")}
    sex = re.search(r"\b(fe)?male\b", parts["INDICATION"].lower())
    return {
        "id": report.find("uId").get("id"),
        "sex": sex[0] if sex else "not stated",
        "report": f"{parts['FINDINGS']} {parts['IMPRESSION']}".strip(),
        "label": "" if "No Indexing" in terms else "normal" if "normal" in terms else "abnormal",
    }


with tarfile.open(locate_reference("resource:openi", load_config({}).sources)) as archive:
    files = (archive.extractfile(own) for own in archive if own.name.endswith(".xml"))
    rows = pd.DataFrame(row_of(ElementTree.parse(file).getroot()) for file in files)

rows = rows.query("report != '' and label != ''").sort_values("id").sample(frac=1, random_state=0)
for name, table in {
    "reports.csv": rows[:600],
    "others.csv": rows[600:1600].drop(columns="label"),
    "second-sample.csv": rows[1600:1900],
}.items():
    table.to_csv(name, index=False)
    print(f"{name}: {len(table)} reports")
