"""The HTML and XML that databases leave in titles and abstracts."""

import html
import html.entities
import re

_INLINE = (
    "i b u em strong sub sup inf sc scp span a font small italic bold underline monospace "
    "ext-link named-content styled-content inline-formula tex-math math mi mo mn mrow msub msup"
)
_BLOCKS = (
    "p br div h1 h2 h3 h4 h5 h6 ul ol li sec section title label list list-item abstract "
    "abstracttext para simple-para"
)
# Only known names with proper attributes are tags, so that "a<b and c>d" and "p<0.05" stay.
_TAG = re.compile(
    rf"</?(?:(?:[a-z]{{2,5}}\d?:)?(?P<name>{'|'.join(f'{_INLINE} {_BLOCKS}'.split())})"
    r"|(?:jats|mml):[\w-]{1,30})"
    r"""(?:\s+[\w:-]{1,40}=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>""",
    re.IGNORECASE,
)
_BLOCK_NAMES = frozenset(_BLOCKS.split())
# With the semicolon only: html.unescape alone would turn "R&D&reg" or a link's "&copy=1" to signs.
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")


def without_markup(text: str) -> str:
    """The text with character entities decoded and formatting tags removed."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if "<" not in text:
        return text
    plain, tags = _TAG.subn(_replacement, text)
    return " ".join(plain.split()) if tags else text


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape(f"&{name};")
    return html.entities.html5.get(f"{name};", entity[0])


def _replacement(tag: re.Match[str]) -> str:
    return " " if (tag["name"] or "").lower() in _BLOCK_NAMES else ""
