"""Where the diagram's boxes, texts and arrows go. Boxes grow with their text, which is never cut.

Lengths are in the SVG's pixels, from the top left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width

from PIL import ImageFont

from fewlabel.project.review import boxes as template
from fewlabel.project.review.boxes import Box, Column, Line
from fewlabel.project.review.flow import Prisma

TEXT_SIZE, NOTE_SIZE, LINE_HEIGHT = 13, 11, 17
_WIDTH, _GAP, _PADDING, _INDENT, _MARGIN, _BAR = 290, 36, 11, 14, 12, 30
_YELLOW, _GREY, _BLUE = "#ffc000", "#dcdcdc", "#a9c9f0"
_STAGES = {
    "Identification": (template.IDENTIFIED, template.IDENTIFIED),
    "Screening": (template.SCREENED, template.ASSESSED),
    "Included": (template.INCLUDED, template.TOTAL),
}
# The least height that the name of a stage, written upwards, fits in.
_STAGE_HEIGHT = 120
# What XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Point = tuple[float, float]


class Text(NamedTuple):
    """A label over one or more lines. `x` and `y` are the start of the first one's baseline."""

    x: float
    y: float
    lines: Sequence[str]
    size: int = TEXT_SIZE


@dataclass
class Frame:
    """A box with its texts, or a coloured bar with a title in its middle."""

    name: str
    x: float
    y: float
    width: float
    height: float
    texts: list[Text] = field(default_factory=list)
    title: str = ""
    fill: str = "#ffffff"

    @property
    def middle(self) -> Point:
        """Its centre."""
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def bottom(self) -> Point:
        """The middle of its lower edge."""
        return self.x + self.width / 2, self.y + self.height


@dataclass
class Drawing:
    """The whole diagram. An arrow is a line through points, with its head at the last."""

    width: float
    height: float
    frames: list[Frame]
    arrows: list[list[Point]]
    notes: list[Text]


def lay_out(flow: Prisma) -> Drawing:
    """Place all parts of a review's diagram."""
    boxes, headings = template.boxes(flow), template.headings(flow)
    order: list[Column] = ["previous", "databases", "databases out", "other", "other out"]
    columns = [column for column in order if any(box.column == column for box in boxes)]
    start = _MARGIN + _BAR + _MARGIN
    left = {column: start + place * (_WIDTH + _GAP) for place, column in enumerate(columns)}
    width = left[columns[-1]] + _WIDTH + _MARGIN

    frames: dict[str, Frame] = {}
    rows: dict[int, tuple[float, float]] = {}
    top: float = start
    for row in sorted({box.row for box in boxes}):
        own = [_frame(box, left[box.column], top) for box in boxes if box.row == row]
        frames |= {frame.name: frame for frame in own}
        is_a_stage = row == template.IDENTIFIED or (row == template.INCLUDED and not flow.update)
        height = max(_STAGE_HEIGHT * is_a_stage, *(frame.height for frame in own))
        rows[row] = top, top + height
        top += height + _GAP

    bars = []
    for column, title in headings.items():
        span = _WIDTH if column == "previous" else 2 * _WIDTH + _GAP
        fill = _YELLOW if column == "databases" else _GREY
        bars.append(Frame("", left[column], _MARGIN, span, _BAR, title=title, fill=fill))
    for title, (first, last) in _STAGES.items():
        upper, lower = rows[first][0], rows.get(last, rows[first])[1]
        bars.append(Frame("", _MARGIN, upper, _BAR, lower - upper, title=title, fill=_BLUE))

    notes = []
    for note in template.notes(flow):
        notes.append(
            Text(_MARGIN, top, wrap(note.split(), width - 2 * _MARGIN, NOTE_SIZE), NOTE_SIZE)
        )
        top += len(notes[-1].lines) * LINE_HEIGHT
    return Drawing(width, top, [*bars, *frames.values()], list(_arrows(frames)), notes)


def _frame(box: Box, x: float, y: float) -> Frame:
    texts, used = [], _PADDING
    for line in box.lines:
        indent = line.indent * _INDENT
        lines = wrap(_words(line), _WIDTH - 2 * _PADDING - indent, TEXT_SIZE)
        texts.append(Text(x + _PADDING + indent, y + used + TEXT_SIZE, lines))
        used += len(lines) * LINE_HEIGHT + 3
    fill = "#f3f3f3" if box.column.startswith(("previous", "other")) else "#ffffff"
    return Frame(box.name, x, y, _WIDTH, used + _PADDING - 3, texts, fill=fill)


def _words(line: Line) -> list[str]:
    words = _UNPRINTABLE.sub(" ", line.label).split()
    if line.n is None:
        return words
    return [*words, "(n = )" if line.n == "" else f"(n = {line.n:,})"]


def _arrows(frames: dict[str, Frame]) -> Iterator[list[Point]]:
    paths = (
        ["identified", "screened", "sought", "assessed", "included", "total"],
        ["other_identified", "other_sought", "other_assessed"],
    )
    for path in paths:
        for upper, lower in pairwise(frames[name] for name in path if name in frames):
            yield [upper.bottom, (lower.middle[0], lower.y)]

    beside = {"identified": "removed", "screened": "excluded"}
    for prefix in ("", "other_"):
        beside[f"{prefix}sought"] = f"{prefix}not_retrieved"
        beside[f"{prefix}assessed"] = f"{prefix}reports_excluded"
    for main, out in ((frames[a], frames[b]) for a, b in beside.items() if a in frames):
        y = main.y + min(main.height, out.height) / 2
        yield [(main.x + main.width, y), (out.x, y)]

    if removed := frames.get("other_removed"):
        y = removed.middle[1]
        yield [(frames["other_identified"].middle[0], y), (removed.x, y)]
    if assessed := frames.get("other_assessed"):
        end = frames["included"]
        yield [
            assessed.bottom,
            (assessed.middle[0], end.middle[1]),
            (end.x + end.width, end.middle[1]),
        ]
    if previous := frames.get("previous"):
        end = frames["total"]
        yield [previous.bottom, (previous.middle[0], end.middle[1]), (end.x, end.middle[1])]


def wrap(words: Sequence[str], width: float, size: int) -> list[str]:
    """Lines that fit a width. A word is split only if it fits no line by itself."""
    lines, used = [""], 0.0
    for word in words:
        needed = size * sum(map(_width, f" {word}" if lines[-1] else word))
        if lines[-1] and used + needed > width:
            lines.append("")
            used = 0
        for character in f" {word}" if lines[-1] else word:
            if used + size * _width(character) > width + 1e-6:
                lines.append("")
                used = 0
            lines[-1] += character
            used += size * _width(character)
    return lines


def font_file() -> Path:
    """The PNG's font, which comes with matplotlib. It is wider than the SVG's."""
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(), 100)


@cache
def _width(character: str) -> float:
    """In ems, and on the safe side for whichever font draws it."""
    # Some of Arial's capitals are wider than this font's, which also lacks the wide scripts.
    least = 1.3 if east_asian_width(character) in ("W", "F") else 0.73 * character.isupper()
    return max(_font().getlength(character) / 100, least)
