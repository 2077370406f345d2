"""The library's messages, for a person who has no command line in front of them."""

import re

_OPTION = re.compile(r"`\w+:` or --([\w-]+)")
_SOURCE_ADVICE = re.compile(r"\.? If it is [^.]*?say so with `source=[^`]*` or --source( new)?")


def for_the_page(message: str) -> str:
    """A message with the page's controls in place of flags and config keys."""
    return _OPTION.sub(r"“\1” under “Correct the columns”", _SOURCE_ADVICE.sub("", message))


def words_of(text: str) -> list[str]:
    """Keywords, as typed with commas or on lines of their own."""
    return [word.strip() for word in re.split(r"[,;\n]", text) if word.strip()]
