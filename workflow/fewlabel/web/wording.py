"""The library's messages, for a person who has no command line in front of them."""

import re

_OPTION = re.compile(r"`\w+:` or --(?!label-map)([\w-]+)")
# The page has asked for the source before the file was added.
_SOURCE_ADVICE = re.compile(r"\. (?:If it is a new version|To keep a search)[^.]* as its source")


def for_the_page(message: str) -> str:
    """A message with the page's controls in place of flags and config keys."""
    return _OPTION.sub(_control, _SOURCE_ADVICE.sub("", message))


def _control(option: re.Match[str]) -> str:
    return f"“{option[1].replace('-', ' ').capitalize()}” under “Correct the columns”"


def words_of(text: str) -> list[str]:
    """Keywords, as typed with commas or on lines of their own."""
    return [word.strip() for word in re.split(r"[,;\n]", text) if word.strip()]
