"""Print a PDF's number of pages, or one page as a PNG. `pages.py` runs this as its own process.

Usage: page_worker.py FILE [PAGE PHRASE]. It imports nothing of fewlabel, so that it starts quickly.
"""

import re
import sys
from itertools import islice
from typing import Any

import pypdfium2 as pdfium

# The longer side of a page, in pixels.
_SIZE = 2000
_HIGHLIGHT, _MAX_MARKS = (255, 214, 0, 110), 2000
_HYPHEN = "[\x02\ufffe\u00ad]?"


def _characters(text: Any) -> str:
    """A page's text, with each character at the place by which PDFium knows it."""
    codes = (pdfium.raw.FPDFText_GetUnicode(text, place) for place in range(text.count_chars()))
    return "".join(chr(min(code, sys.maxunicode)) for code in codes)


def draw(page: Any, phrase: str) -> Any:
    """The page as a Pillow image, with each place of a phrase highlighted."""
    from PIL import ImageDraw

    bitmap = page.render(scale=_SIZE / max(page.get_size()))
    image = bitmap.to_pil().convert("RGB")
    if not phrase:
        return image
    text, pen = page.get_textpage(), ImageDraw.Draw(image, "RGBA")
    to_pixel = bitmap.get_posconv(page).to_bitmap
    # PDFium's own search misses a word that is hyphenated at the end of a line.
    pattern = _HYPHEN.join(r"\s+" if letter == " " else re.escape(letter) for letter in phrase)
    for match in islice(re.finditer(pattern, _characters(text), re.IGNORECASE), _MAX_MARKS):
        for line in range(text.count_rects(match.start(), len(match[0]))):
            left, bottom, right, top = text.get_rect(line)
            xs, ys = zip(to_pixel(left, top), to_pixel(right, bottom), strict=True)
            pen.rectangle((min(xs) - 3, min(ys) - 3, max(xs) + 3, max(ys) + 3), _HIGHLIGHT)
    return image


if __name__ == "__main__":
    document = pdfium.PdfDocument(sys.argv[1])
    if len(sys.argv) == 2:
        print(len(document))
    else:
        drawn = draw(document[int(sys.argv[2]) - 1], sys.argv[3])
        drawn.save(sys.stdout.buffer, "png", compress_level=3)
