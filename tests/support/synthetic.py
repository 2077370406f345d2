"""Texts of invented words, in which each class has words of its own."""

import csv
import random

CLASSES = ["heart", "lung", "skin"]


def _words(stem, count):
    return [f"{stem}{a}{b}" for a in "aeiou" for b in "bdfgklmnprst"][:count]


FILLER = _words("vo", 60)
TELLING = {name: _words(name, 6) for name in CLASSES}


def sentence(draw, labels):
    words = draw.choices(FILLER, k=6) + [draw.choice(TELLING[name]) for name in labels * 2]
    draw.shuffle(words)
    return " ".join(words).capitalize() + "."


def documents(count, classes=CLASSES, seed=0):
    """Rows with one class each."""
    draw, labels = random.Random(seed), [classes[at % len(classes)] for at in range(count)]
    return [
        {
            "id": f"d{at}",
            "text": f"{sentence(draw, [name])} {sentence(draw, [name])}",
            "label": name,
        }
        for at, name in enumerate(labels)
    ]


def screening(count, every, seed=0):
    """Records with a title, an abstract and a DOI, of which one in `every` is included."""
    draw = random.Random(seed)
    return [
        {
            "title": sentence(draw, []),
            "abstract": sentence(draw, ["lung" if at % every else "heart"])
            + " "
            + sentence(draw, []),
            "doi": f"10.1000/{seed}.{at}",
            "included": "0" if at % every else "1",
        }
        for at in range(count)
    ]


def sentences(count, seed=0):
    """Three rows for each document, with any number of classes."""
    draw, rows = random.Random(seed), []
    for at in range(count):
        for place, size in enumerate([0, 1, draw.choice([0, 1, 2])]):
            labels = draw.sample(CLASSES, size)
            row = {"id": f"d{at}.{place}", "doc": f"d{at}", "text": sentence(draw, labels)}
            rows.append(row | {"label": ";".join(labels)})
    return rows


def save(rows, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
