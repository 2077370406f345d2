"""Print a PDF's number of pages, or one page as a PNG. `pages.py` runs this as its own process.

Usage: page_worker.py FILE [PAGE PHRASE]. It imports nothing of fewlabel, so that it starts quickly.
"""

import sys
from typing import Any

import pypdfium2 as pdfium

# The longer side of a page, in pixels.
_SIZE = 2000
_HIGHLIGHT, _MAX_MARKS = (255, 214, 0, 110), 2000


def draw(page: Any, phrase: str) -> Any:
    """The page as a Pillow image, with each place of a phrase highlighted."""
    from PIL import ImageDraw

    bitmap = page.render(scale=_SIZE / max(page.get_size()))
    image = bitmap.to_pil().convert("RGB")
    if not phrase:
        return image
    text, pen = page.get_textpage(), ImageDraw.Draw(image, "RGBA")
    searcher, to_pixel = text.search(phrase), bitmap.get_posconv(page).to_bitmap
    for _ in range(_MAX_MARKS):
        if (found := searcher.get_next()) is None:
            break
        for line in range(text.count_rects(*found)):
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
