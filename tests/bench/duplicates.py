"""How many duplicates are found in two sets whose truth is known, and how fast among 100,000."""

import os
import random
import sys
from pathlib import Path

import pandas as pd

from bench.data import SCRATCH, timed, worker
from fewlabel.ingest.duplicates.clusters import find_duplicates, link
from fewlabel.ingest.records import read_records
from fewlabel.ingest.source_settings import SourceSettings

SETS = ("haematology", "digital_work")
MANY, SHARE_OF_COPIES = 100_000, 0.2


def _path(name):
    folder = os.environ.get("FEWLABEL_SUITE") or Path(os.environ["FEWLABEL_MIRROR"], "..", "suite")
    if not (path := Path(folder, "duplicates", name).resolve()).exists():
        sys.exit(f"This benchmark needs {path}: see docs/input-formats.md.")
    return path


def _read(path):
    return read_records(SourceSettings(path=[str(path)], ignore_labels=True)).rows


def _score(sets, publications):
    """The percentage of duplicates that are removed, and the publications that are lost."""
    kept, distinct = set(link(len(publications), sets)), len(set(publications))
    lost = distinct - len({publications[place] for place in kept})
    found = (len(publications) - len(kept) - lost) / (len(publications) - distinct)
    return f"{100 * found:.1f} / {lost}"


def _sure_sets(matches):
    return [(pair.earlier, pair.later) for pair in matches.sure]


def _splice(first, second):
    ours, theirs = first.split(), second.split()
    return " ".join(ours[: (len(ours) + 1) // 2] + theirs[len(theirs) // 2 :])


def _as_another_database_has_it(record, generator):
    title, at = record["title"], generator.randrange(len(record["title"]))
    titles = [
        title.upper(),
        f"{title}. [Review] [41 refs]",
        f"<i>{title}</i>",
        title[:at] + title[at + 1 :],
    ]
    dropped = generator.sample(["doi", "abstract", "pages", "volume", "journal"], 2)
    return record | {"title": generator.choice(titles)} | dict.fromkeys(dropped, "")


def _many_references(real):
    """References spliced from real ones, a fifth of them altered copies. `number` counts rows."""
    generator, records = random.Random(0), []
    titles, abstracts, authors, journals = (
        real[column].dropna().tolist() for column in ("title", "abstract", "author", "journal")
    )
    for publication in range(round(MANY * (1 - SHARE_OF_COPIES))):
        page, year = generator.randrange(1, 2000), generator.randrange(1995, 2025)
        records.append(
            {
                "publication_number": publication,
                "title": _splice(*generator.sample(titles, 2)),
                "abstract": _splice(*generator.sample(abstracts, 2)),
                "author": generator.choice(authors),
                "year": year,
                "journal": generator.choice(journals),
                "volume": year - 1980,
                "pages": f"{page}-{page + generator.randrange(20)}",
                "doi": f"10.5555/{publication}",
            }
        )
    originals = generator.choices(records, k=MANY - len(records))
    records += [_as_another_database_has_it(record, generator) for record in originals]
    generator.shuffle(records)
    table = pd.DataFrame(records).assign(number=range(MANY))
    publications = table.pop("publication_number").tolist()
    table.to_csv(path := Path(SCRATCH.name, "references.csv"), index=False)
    return path, publications


def duplicates():
    """The percentage of duplicates found without asking / the publications lost by false merges,
    and CPU seconds, beside bib-dedupe's."""
    for name in SETS:
        rows = _read(path := _path(f"{name}.csv.gz"))
        truth = pd.read_parquet(_path(f"{name}-truth.parquet")).set_index("id").publication
        places = {row.id: place for place, row in enumerate(rows)}
        publications = truth[list(places)].tolist()
        matches, seconds = timed(find_duplicates, rows)
        peer = worker("bib_dedupe_peer", {"path": str(path)})
        theirs = _score([[places[id_] for id_ in ids] for ids in peer["sets"]], publications)
        yield name, f"{_score(_sure_sets(matches), publications)} (bib-dedupe {theirs})"
        right = sum(publications[a] == publications[b] for a, b, _ in matches.doubtful)
        yield f"{name}: doubtful pairs", f"{len(matches.doubtful)}, of which {right} are duplicates"
        yield f"{name}: seconds", f"{seconds:.1f} (bib-dedupe {peer['seconds']:.0f})"
    yield "100,000: bib-dedupe's seconds, if linear", f"{peer['seconds'] * MANY / len(rows):.0f}"
    path, publications = _many_references(pd.read_csv(path))
    rows, reading = timed(_read, path)
    matches, seconds = timed(find_duplicates, rows)
    yield "100,000: seconds", f"{seconds:.0f}, after {reading:.0f} to read the file"
    yield "100,000: generated copies", _score(_sure_sets(matches), publications)


BENCHMARKS = [duplicates]
