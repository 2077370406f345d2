"""The PRISMA 2020 flow diagram as SVG or PNG, and its counts as a table."""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.ingest.writers.tables import replacing, write_table
from fewlabel.project.review.boxes import boxes
from fewlabel.project.review.flow import Prisma
from fewlabel.project.review.layout import LINE_HEIGHT, TEXT_SIZE, Drawing, Point, Text, lay_out

SUFFIXES = (".svg", ".png", ".csv")
# A PNG has this many pixels for each of the SVG's, which is 300 dots an inch.
_SCALE, _MAX_PIXELS = 300 / 96, 16_000
_HEAD = 8
# matplotlib's fonts and Python's filter of warnings are shared by all threads.
_DRAWING = threading.Lock()


def write_diagram(flow: Prisma, path: Path) -> list[str]:
    """Write the file that the suffix names, and return notes for the user."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(f"{path}: the diagram's name must end in one of {', '.join(SUFFIXES)}.")
    notes = [f"Not finished: {work}." for work in (*flow.screening_to_do, *flow.full_text_to_do)]
    if suffix == ".csv":
        table = counts_table(flow)
        return notes + write_table(table.to_batches(), table.schema, path)
    with replacing(path) as partial:
        if suffix == ".svg":
            partial.write_text(svg(flow), "utf-8")
        else:
            image, missing = _png(lay_out(flow))
            partial.write_bytes(image)
            if missing:
                notes.append(f"{path.name}: no font here has {missing[:20]!r}. Use the SVG.")
    return notes


def counts_table(flow: Prisma) -> pa.Table:
    """A row for each number in the diagram. `part_of` names the line that it stands under."""
    rows = []
    for box in boxes(flow):
        above: dict[int, str] = {}
        for line in box.lines:
            above[line.indent] = label = line.label.rstrip("*:") or line.label
            if line.n is not None:
                n = None if line.n == "" else line.n
                rows.append(
                    {"box": box.name, "part_of": above.get(line.indent - 1), "label": label, "n": n}
                )
    text = pa.string()
    schema = pa.schema({"box": text, "part_of": text, "label": text, "n": pa.int64()})
    return pa.Table.from_pylist(rows, schema)


def svg(flow: Prisma) -> str:
    """The diagram, with text that an editor can change. Each box is a group, under its name."""
    drawing = lay_out(flow)
    root = Element("svg", xmlns="http://www.w3.org/2000/svg")
    root.attrib |= _attributes(
        width=drawing.width,
        height=drawing.height,
        viewBox=f"0 0 {drawing.width} {drawing.height}",
        font_family="Arial, Helvetica, sans-serif",
        font_size=TEXT_SIZE,
    )
    SubElement(root, "title").text = "PRISMA 2020 flow diagram"
    SubElement(root, "rect", width="100%", height="100%", fill="#ffffff")
    for frame in drawing.frames:
        group = SubElement(root, "g", {"id": frame.name} if frame.name else {})
        shape = _attributes(x=frame.x, y=frame.y, width=frame.width, height=frame.height)
        shape |= {"rx": "8"} if frame.title else {"stroke": "#000000"}
        SubElement(group, "rect", shape, fill=frame.fill)
        for text in frame.texts:
            _add_text(group, text)
        if frame.title:
            x, y = frame.middle
            place = _attributes(x=x, y=y + TEXT_SIZE / 3, text_anchor="middle", font_weight="bold")
            if frame.height > frame.width:
                place["transform"] = f"rotate(-90 {x} {y})"
            SubElement(group, "text", place).text = frame.title
    for arrow in drawing.arrows:
        SubElement(root, "polyline", points=_points(arrow), fill="none", stroke="#000000")
        SubElement(root, "polygon", points=_points(_head(arrow)))
    notes = SubElement(root, "g", id="notes")
    for text in drawing.notes:
        _add_text(notes, text)
    return tostring(root, "unicode") + "\n"


def _attributes(**values: object) -> dict[str, str]:
    return {name.replace("_", "-"): str(value) for name, value in values.items()}


def _add_text(parent: Element, text: Text) -> None:
    element = SubElement(parent, "text", _attributes(font_size=text.size))
    for y, line in _baselines(text):
        span = SubElement(element, "tspan", _attributes(x=text.x, y=y))
        span.text, span.tail = line, " "


def _baselines(text: Text) -> Iterator[tuple[float, str]]:
    return ((text.y + place * LINE_HEIGHT, line) for place, line in enumerate(text.lines))


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def _head(arrow: Sequence[Point]) -> list[Point]:
    (from_x, from_y), (x, y) = arrow[-2:]
    length = math.hypot(x - from_x, y - from_y)
    dx, dy = _HEAD * (x - from_x) / length, _HEAD * (y - from_y) / length
    return [(x, y), (x - dx - dy / 2, y - dy + dx / 2), (x - dx + dy / 2, y - dy - dx / 2)]


def _png(drawing: Drawing) -> tuple[bytes, str]:
    """The image, and the characters that no font on this machine could draw."""
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch, Polygon, Rectangle

    # One of the drawing's pixels is one point here, so that sizes of type carry over.
    figure = Figure((drawing.width / 72, drawing.height / 72), facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.width), ylim=(drawing.height, 0))
    axes.set_axis_off()
    texts = [text for frame in drawing.frames for text in frame.texts] + drawing.notes
    with _DRAWING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        families, missing = _fonts_for({c for text in texts for line in text.lines for c in line})
        style = {"family": families, "parse_math": False, "usetex": False, "color": "black"}
        for frame in drawing.frames:
            place = (frame.x, frame.y), frame.width, frame.height
            if frame.title:
                shape = "round,pad=0,rounding_size=8"
                axes.add_patch(FancyBboxPatch(*place, shape, facecolor=frame.fill, linewidth=0))
                axes.text(
                    *frame.middle,
                    frame.title,
                    style,
                    size=TEXT_SIZE,
                    weight="bold",
                    ha="center",
                    va="center",
                    rotation=90 * (frame.height > frame.width),
                )
            else:
                axes.add_patch(Rectangle(*place, facecolor=frame.fill, edgecolor="black"))
        for text in texts:
            for y, line in _baselines(text):
                axes.text(text.x, y, line, style, size=text.size)
        for arrow in drawing.arrows:
            axes.add_patch(Polygon(arrow, closed=False, fill=False, edgecolor="black"))
            axes.add_patch(Polygon(_head(arrow), facecolor="black", linewidth=0))
        image, scale = io.BytesIO(), min(_SCALE, _MAX_PIXELS / drawing.height)
        figure.savefig(image, format="png", dpi=72 * scale, pil_kwargs={"dpi": (96 * scale,) * 2})
    return image.getvalue(), missing


def _fonts_for(characters: set[str]) -> tuple[list[str], str]:
    """Families that together have the characters, and those characters that none has."""
    from matplotlib import font_manager

    families, missing = [], characters
    installed = {entry.name for entry in font_manager.fontManager.ttflist}
    for family in ["DejaVu Sans", *sorted(name for name in installed if "Last Resort" not in name)]:
        if not missing:
            break
        properties = font_manager.FontProperties(family=[family])
        font = font_manager.get_font(font_manager.findfont(properties))
        if found := {character for character in missing if font.get_char_index(ord(character))}:
            families.append(family)
            missing = missing - found
    return families, "".join(sorted(missing))
