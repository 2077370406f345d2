"""Print a PDF's text as JSON. `pdf.py` runs this as a process of its own, which it can stop.

It imports nothing of fewlabel, so that it starts quickly.
"""

import json
import sys
from typing import Any

import pypdfium2 as pdfium

# The title is on the first page, or on the second after a cover sheet.
_FRONT_PAGES = 2
_MAX_FRONT_LINES = 400


def extract(path: str, max_pages: int, max_characters: int) -> dict[str, Any]:
    """The metadata, each page's text and the first pages' lines, or else the `problem`."""
    document = pdfium.PdfDocument(path)
    if len(document) > max_pages:
        return {"problem": "pages"}
    pages: list[str] = []
    lines, characters = [], 0
    for page in document:
        text_page = page.get_textpage()
        characters += text_page.count_chars()
        if characters > max_characters:
            return {"problem": "characters"}
        pages.append(text_page.get_text_range())
        if len(pages) <= _FRONT_PAGES:
            lines.append(_lines_with_heights(text_page, pages[-1]))
        page.close()
    return {"metadata": document.get_metadata_dict(), "pages": pages, "lines": lines}


def _lines_with_heights(text_page: Any, text: str) -> list[tuple[str, float]]:
    """Each line of a page, with the median height of its type."""
    lines, start, count = [], 0, text_page.count_chars()
    for line in text.split("\r\n")[:_MAX_FRONT_LINES]:
        places = [start + at for at, letter in enumerate(line[:60]) if letter.isalnum()]
        boxes = (text_page.get_charbox(at, loose=True) for at in places[::3] if at < count)
        if heights := sorted(top - bottom for _, bottom, _, top in boxes):
            lines.append((line, heights[len(heights) // 2]))
        start += len(line) + 2
    return lines


if __name__ == "__main__":
    try:
        result = extract(sys.argv[1], *map(int, sys.argv[2:]))
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        result = {"problem": "encrypted" if locked else "damaged"}
    json.dump(result, sys.stdout)
