"""The text, title and DOI of a PDF, and the record that it is the full text of."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil
from rapidfuzz import fuzz, process

from fewlabel.core import limits
from fewlabel.core.errors import InputError
from fewlabel.ingest.columns.citations import DOI
from fewlabel.ingest.duplicates.clusters import duplicate_sets
from fewlabel.ingest.duplicates.identity import MIN_TITLE_CHARACTERS
from fewlabel.ingest.duplicates.references import Reference, read_reference
from fewlabel.ingest.duplicates.titles import Likeness, compare_titles, plain_words, read_title
from fewlabel.ingest.rows import Row

# A line of text and the height of its type.
Line = tuple[str, float]

_WORKER = Path(__file__).with_name("pdf_worker.py")
_POLL_SECONDS = 0.05
_SMALLER = "Attach the article alone, or a smaller copy of it."
_PROBLEMS = {
    "encrypted": "the PDF is encrypted. Open it with its password, and save a copy without one.",
    "damaged": "the PDF is damaged or cut short. Download it again.",
    "pages": f"the PDF has more than {limits.MAX_PDF_PAGES:,} pages. {_SMALLER}",
    "characters": f"the PDF has more than {limits.MAX_TEXT_CHARACTERS:,} characters. {_SMALLER}",
    "time": f"the PDF takes more than {limits.MAX_PDF_SECONDS} seconds to read. {_SMALLER}",
    "memory": f"the PDF takes more than {limits.MAX_PDF_MEMORY >> 20:,} MB to read. {_SMALLER}",
}
# PDFium puts one of these where a word is hyphenated at the end of a line.
_HYPHENATION = re.compile("[\x02\ufffe\u00ad]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")
_REFERENCE_LIST = re.compile(
    r"(?im)^[ \d.]{0,6}(?:references?|bibliography|literature cited|works cited|literatur)\b.{0,9}$"
)
# Words that introduce another work's DOI, on its line or on the one before.
_CITING = re.compile(
    r"(?i)\bet al\b|^\W?\d{1,3}[.\])] |\b(?:see|cf|cit(?:ed|es|ing)|comment\w* on|reply to"
    r"|response to|refers to|(?:correction|erratum) to|original (?:article|version) (?:can|is|was)"
    r"|previous\w*|earlier|reported|described|data ?sets?|data (?:are|is)|protocol)\b"
)
# Beside a paper's own DOI stand at most the journal, the volume and a copyright sign.
_MAX_WORDS_BESIDE_DOI = 5
# A heading's type is this much taller than that of most of the page.
_HEADING_HEIGHT = 1.15
_MAX_HEADINGS, _MAX_TITLE_LINES, _MAX_LINE = 12, 4, 500
# In percent, as RapidFuzz gives it.
_MIN_TITLE_SIMILARITY = 85


class ScannedPdfError(InputError):
    """A PDF that can be shown, but has no text to search or to find its record by."""


@dataclass(frozen=True)
class Pdf:
    """What was read from a PDF."""

    pages: tuple[str, ...]
    # What may be its title, the likeliest first: its largest headings, and its metadata's title.
    titles: tuple[str, ...]
    # The DOIs that it gives as its own, in lower case. Those that it cites are left out.
    dois: tuple[str, ...]

    @property
    def text(self) -> str:
        """All its text, with an empty line between pages."""
        return "\n\n".join(self.pages)

    @property
    def title(self) -> str:
        """The likeliest title, or an empty string."""
        return self.titles[0] if self.titles else ""


def read_pdf(path: Path, name: str | None = None) -> Pdf:
    """Read a PDF in a separate process, within the time and memory of `core.limits`.

    Args:
        path: The file.
        name: What messages call it, if not by its path.

    Raises:
        ScannedPdfError: It is a PDF, but holds no text.
        InputError: It is missing, no PDF, encrypted, damaged or too large.
    """
    name = name or str(path)
    _check_file(path, name)
    bounds = (str(limits.MAX_PDF_PAGES), str(limits.MAX_TEXT_CHARACTERS))
    found = json.loads(run_worker(_WORKER, path, name, *bounds))
    if "problem" in found:
        raise InputError(f"{name}: {_PROBLEMS[found['problem']]}")
    pages = tuple(map(_tidy, found["pages"]))
    if not any(map(str.strip, pages)):
        raise ScannedPdfError(
            f"{name}: the PDF has no text, so it is probably a scan. Match it to its record by "
            "hand, or run text recognition (OCR) on it first."
        )
    metadata = {key: _tidy(value) for key, value in found["metadata"].items()}
    front = [[(_tidy(text), height) for text, height in lines] for lines in found["lines"]]
    titles = [*_title_candidates(front[0]), metadata.get("Title", "")]
    titles += [title for lines in front[1:] for title in _headings(lines)[:1]]
    described = "\n".join(metadata.get(key, "") for key in ("Title", "Subject", "Keywords"))
    dois = [*_dois(described), *_uncited_dois(pages[0])]
    return Pdf(pages, tuple(dict.fromkeys(filter(None, titles))), tuple(dict.fromkeys(dois)))


class RecordFinder:
    """Rows, prepared so that the records of many PDFs can be found among them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        references = enumerate(map(read_reference, rows))
        self._references = {place: each for place, each in references if each}
        self._titles = {place: each.title.letters for place, each in self._references.items()}
        self._by_doi: dict[str, list[int]] = {}
        for place, reference in self._references.items():
            self._by_doi.setdefault(reference.doi, []).append(place)

    def find(self, pdf: Pdf) -> int | None:
        """The place of the PDF's record, or None if no row fits or several different ones do."""
        front = _before_references("\n".join(pdf.pages[:2]))
        printed = {*pdf.dois, *_dois(front)}
        by_title = self._with_title(pdf, set(plain_words(front)))
        # The first DOI is the paper's own. Later ones may be those of its figures or its data.
        by_doi = self._by_doi.get(pdf.dois[0], []) if pdf.dois else []
        by_both = [place for place in by_title if self._references[place].doi in printed]
        # A preprint has its article's title, but a DOI of its own.
        by_title = [place for place in by_title if not (pdf.dois and self._references[place].doi)]
        places = by_both or [*by_doi, *by_title]
        sets = duplicate_sets([[self._rows[place]] for place in places])
        one_record = len(places) == 1 or (len(sets) == 1 and len(sets[0]) == len(places))
        return min(places) if one_record else None

    def _with_title(self, pdf: Pdf, front_words: set[str]) -> list[int]:
        """The rows with one of the PDF's titles. Of several, those whose author it names."""
        found: dict[int, bool] = {}
        for title in map(read_title, pdf.titles):
            if len(title.letters.encode()) < MIN_TITLE_CHARACTERS:
                continue
            similar = process.extract_iter(
                title.letters, self._titles, scorer=fuzz.ratio, score_cutoff=_MIN_TITLE_SIMILARITY
            )
            for _, _, place in similar:
                reference = self._references[int(place)]
                likeness, named = (
                    compare_titles(title, reference.title),
                    _names(reference, front_words),
                )
                same = likeness in (Likeness.SAME, Likeness.RESPELLED)
                if same or (named and likeness is Likeness.EXTENDED):
                    found[int(place)] = named
        return [place for place, named in found.items() if named] or list(found)


def _names(reference: Reference, words: set[str]) -> bool:
    return bool(reference.families) and reference.families[0] in words


def _check_file(path: Path, name: str) -> None:
    try:
        if not path.is_file():
            raise InputError(f"{name}: there is no such file.")
        with path.open("rb") as file:
            start, size = file.read(1024), path.stat().st_size
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}).") from error
    if b"%PDF-" not in start:
        raise InputError(
            f"{name}: this is not a PDF. It may be a publisher's sign-in page. Download it again."
        )
    if size > limits.MAX_PDF_BYTES:
        raise InputError(f"{name}: the PDF is over {limits.MAX_PDF_BYTES >> 20} MB. {_SMALLER}")


def run_worker(script: Path, path: Path, name: str, *arguments: str) -> bytes:
    """What a script prints for a PDF. A file that crashes or stalls PDFium harms only that script.

    Raises:
        InputError: The script failed, or went past the time or memory of `core.limits`.
    """
    command = [sys.executable, "-P", str(script), str(path.absolute()), *arguments]
    deadline = time.monotonic() + limits.MAX_PDF_SECONDS
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as worker:
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = worker.communicate(timeout=_POLL_SECONDS)
                    if b"ImportError" in errors or b"ModuleNotFoundError" in errors:
                        raise RuntimeError(errors.decode(errors="replace"))
                    if worker.returncode:
                        raise InputError(f"{name}: {_PROBLEMS['damaged']}")
                    return output
                with suppress(psutil.Error):
                    if psutil.Process(worker.pid).memory_info().rss > limits.MAX_PDF_MEMORY:
                        raise InputError(f"{name}: {_PROBLEMS['memory']}")
            raise InputError(f"{name}: {_PROBLEMS['time']}")
        finally:
            worker.kill()


def _tidy(text: str) -> str:
    return _UNPRINTABLE.sub("", _HYPHENATION.sub("", text))


def _before_references(text: str) -> str:
    return _REFERENCE_LIST.split(text, maxsplit=1)[0]


def _dois(text: str) -> list[str]:
    found = (match[0].casefold() for match in DOI.finditer(text))
    # A bracket that closes after a DOI is no part of it, but those in "S0140-6736(19)3" are.
    return [doi[:-1].rstrip(".") if doi[-1] in ")]" and "(" not in doi else doi for doi in found]


def _uncited_dois(page: str) -> Iterator[str]:
    """The DOIs that stand nearly alone on a line, with nothing before them that cites a work."""
    lines = (line[:_MAX_LINE] for line in _before_references(page).split("\n"))
    for before, line in pairwise(["", *lines]):
        if dois := _dois(line):
            rest = re.sub(r"\S*10\.\d{4,}/\S*", "", line)
            words = [word for word in re.findall(r"[^\W\d]{4,}", rest) if word.islower()]
            continued = _CITING.search(before) and not words and not before.rstrip().endswith(".")
            if len(words) <= _MAX_WORDS_BESIDE_DOI and not (_CITING.search(rest) or continued):
                yield from dois


def _title_candidates(lines: Sequence[Line]) -> list[str]:
    """The first page's headings or, if all its type has one size, its first few lines."""
    if headings := _headings(lines):
        return headings
    first = [text for text, _ in lines[: 2 * _MAX_TITLE_LINES]]
    first = _before_references("\n".join(first)).split("\n")
    return [
        " ".join(first[start : start + count])
        for start in range(_MAX_TITLE_LINES)
        for count in range(1, _MAX_TITLE_LINES + 1)
    ]


def _headings(lines: Sequence[Line]) -> list[str]:
    """The runs of lines in large type, the largest first, then each joined with its subtitle."""
    heights = sorted(height for text, height in lines for _ in text[::10])
    usual = heights[len(heights) // 3] if heights else 0
    runs: list[Line] = []
    for text, height in lines:
        if runs and abs(height - runs[-1][1]) <= 0.08 * height:
            runs[-1] = (f"{runs[-1][0]} {text.strip()}", runs[-1][1])
        else:
            runs.append((text.strip(), height))
    large = [
        place
        for place, (text, height) in enumerate(runs)
        if height > _HEADING_HEIGHT * usual and len(text.encode()) >= MIN_TITLE_CHARACTERS
    ]
    large = sorted(large, key=lambda place: -runs[place][1])[:_MAX_HEADINGS]
    joined = [" ".join(text for text, _ in runs[place : place + 2]) for place in large[:2]]
    return [*(runs[place][0] for place in large), *joined]
