"""Keywords in a record's text."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from fewlabel.project.criteria import excluding_class
from fewlabel.project.questions import Question
from fewlabel.project.state import State

# The letters of the scripts that put spaces between words.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\u9fff]"


class Highlighter:
    """Marks whole keywords, in any letter case. A star at the end of a word is any ending."""

    def __init__(self, state: State, question: Question) -> None:
        own = question.keywords if question.screens else {}
        kinds = {
            "against": own.get(excluding_class(question) or "", ()),
            "for": own.get(question.positive or "", ()),
            "plain": state.settings.get("keywords", ()),
        }
        groups = [f"(?P<{kind}>{found})" for kind in kinds if (found := _any_of(kinds[kind]))]
        pattern = f"(?<!{_LETTER})(?:{'|'.join(groups)})(?!{_LETTER})"
        self._pattern = re.compile(pattern, re.I) if groups else None

    def __call__(self, text: str) -> Markup:
        """A text as HTML."""
        parts, end = [], 0
        for found in self._pattern.finditer(text) if self._pattern else ():
            mark = Markup('<mark class="{}">{}</mark>').format(found.lastgroup, found[0])
            parts += [escape(text[end : found.start()]), mark]
            end = found.end()
        return Markup().join([*parts, text[end:]])


def _any_of(keywords: Iterable[str]) -> str:
    usable = sorted((word for word in keywords if word.strip("* ")), key=len, reverse=True)
    stars = re.compile(r"(?:\\\*)+")
    return "|".join(stars.sub(r"\\w{0,30}", re.escape(word), count=3) for word in usable)
