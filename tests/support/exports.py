"""Two invented references, or labelled texts, as each program writes them."""

import io
import json

import xlwt

TITLES = ["Tea and the sleep of night porters", "Moss on north-facing slate roofs"]
ABSTRACTS = ["Porters who drank tea slept no less.", "Moss grew on 40% of the roofs."]
TEXTS = [f"{title}\n\n{abstract}" for title, abstract in zip(TITLES, ABSTRACTS, strict=True)]


def each(template, between="\n"):
    """A template filled in for both references. `$w` is the abstract, wrapped."""
    records = []
    for number, (title, abstract) in enumerate(zip(TITLES, ABSTRACTS, strict=True), 1):
        values = {"$t": title, "$a": abstract, "$w": abstract.replace(" ", "\n   ", 1)}
        record = template.replace("$n", str(number))
        for name, value in values.items():
            record = record.replace(name, value)
        records.append(record)
    return between.join(records)


REFERENCES = {
    "wos.txt": "FN Clarivate Analytics Web of Science\nVR 1.0\n"
    + each("PT J\nAU Moor, A\n   Fell, B\nTI $t\nID MOSS; TEA\nAB $w\nPY 201$n\nUT WOS:$n\nER\n")
    + "\nEF",
    "headless.ciw": each("PT J\nAU Moor, A\nTI $t\nAB $w\nER\n"),
    "endnote.enw": each("%0 Journal Article\n%A Moor, A.\n%T $t\n%K tea\nmoss\n%F 880$n\n%X $w\n"),
    "refer.txt": each("%A Moor, A.\n%T $t\n%X $a\n"),
    "refworks.txt": each("RT Journal Article\nID $n\nA1 Moor,A.\nT1 $t\nAB $w\nYR 2020\n"),
    "eric.ris": each("OWN - ERIC\nTI  - $t\nOID - EJ$n\nAB  - $w\n"),
    "ovid.txt": each("<$n>\nUI  - 99$n\nTI  - $t\nAB  - $w\nYR  - 2020\n"),
    "pubmed.csv": each("PMID- 99$n\nTI  - $t\nAB  - $w\n"),
    "ovid.ris": each("$n.\nTY  - JOUR\nT1  - $t\nN2  - $w\nLB  - Moor202$n\nER  - \nNL  - link\n"),
    "typed twice.ris": each("TY  - BOOK\nTI  - $t\nTY  - JOUR\nAB  - $a\nER  - \n"),
    "one space.txt": each("TY - JOUR\nTI - $t\nAB - $a\nER -\n"),
    "scopus.bib": "Scopus\nEXPORT DATE: 1 May 2024\n\n"
    + each("@ARTICLE{O'Moor 2020,\n title = {$t},\n% seen\n grant 1={No}\n abstract={$w}\n}"),
    "ieee.txt": each('@INPROCEEDINGS{$n,\n  title="$t", year=2020,\n  Abstract={{$a}},}', ""),
    "endnote.xml": '<?xml version="1.0"?><xml><records>'
    + each(
        "<record><rec-number>$n</rec-number><titles><title><style>$t</style></title>"
        "<secondary-title>Roofs</secondary-title></titles><abstract>$a</abstract></record>"
    )
    + "</records></xml>",
    "wos-table.txt": "PT\tAU\tTI\tID\tAB\tUT\n" + each("J\tMoor, A\t$t\tMOSS\t$a\tWOS:$n\t"),
    "springer.csv": "Item Title,Publication Title,Item DOI,Abstract,Content Type\n"
    + each("$t,Roofs and Porters Quarterly,10.1000/$n,$a,Article"),
    "unknown database.csv": "Title,Abstract,Authors,Year,Source,Publisher,Stage\n"
    + each("$t,$a,Moor,2020,Roofs,Press,stage $n"),
}


def _task(text, *annotations):
    results = [
        [{"from_name": "topic", "type": "choices", "value": {"choices": chosen}}]
        for chosen in annotations
    ]
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": own} for own in results]}


def _lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


_ASKED = {"_input_hash": 1, "label": "TEA"}
# Each with its right labels.
LABELLED = {
    "prodigy.jsonl": (
        _lines(*(_ASKED | {"text": "a", "answer": own} for own in ("accept", "reject", "ignore"))),
        [["TEA"], [], None],
    ),
    "prodigy.csv": (
        "text,_task_hash,label,answer\na,1,TEA,accept\nb,2,TEA,reject\n",
        [["TEA"], []],
    ),
    "label-studio.json": (
        json.dumps([_task("a", ["x"], ["x"]), _task("b", ["x"], ["y"]), _task("c")], indent=1),
        [["x"], None, None],
    ),
    "label-studio.tsv": (
        'annotation_id\tannotator\ttext\thue\n1\t1\ta\tsad\n2\t2\tb\t{"choices":["sad", "calm"]}\n',
        [["sad"], ["sad", "calm"]],
    ),
    "doccano.csv": ("id,text,label,Comments\n1,a,x#y,\n2,b,C#,\n", [["x", "y"], ["C#"]]),
    "doccano.jsonl": (
        _lines({"id": 1, "data": "a", "label": ["x"]}, {"id": 2, "data": "b", "label": []}),
        [["x"], None],
    ),
    "abstrackr.csv": (
        "(internal) id,title,abstract,consensus\n1,a,a,1\n2,b,b,-1\n3,c,c,o\nall new\n4,d,d\n",
        [["include"], ["exclude"], None, None],
    ),
    "asreview.csv": (
        "title,abstract,label_included,asreview_label\na,a,,1.0\nb,b,1,0.0\nc,c,,\n",
        [["1"], ["0"], None],
    ),
    "zotero.csv": (
        "Title,Abstract Note,Notes\na,a,<p>ASReview_relevant</p>\nb,b,<p>ASReview_not_seen</p>\n",
        [["1"], None],
    ),
    "zotero.bib": (
        "@article{a, title={a}, annote={ASReview\\_irrelevant}}\n@article{b, title={b}}",
        [["0"], None],
    ),
    "qualtrics.csv": (
        "StartDate,EndDate,ResponseId,text,label\nStart Date,End Date,Response ID,Why?,Who?\n"
        "2024-01-01,2024-01-01,R_1,a,x\n",
        [["x"]],
    ),
    "own column.csv": (
        "Title,Authors,Year,Source,Publisher,Open Access,Round 1\n"
        "a,M,2020,J,P,yes,Include\nb,M,2021,J,Q,no,exclude\n",
        [["Include"], ["exclude"]],
    ),
}
EXPORTS = REFERENCES | {name: text for name, (text, _) in LABELLED.items()}


def old_workbook(rows, number_format="General"):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet, style = book.add_sheet("records"), xlwt.easyxf(num_format_str=number_format)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, style)
    book.save(file)
    return file.getvalue()
