"""Wikipedia articles, streamed from WikiExtractor's output or from a dump."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from fewlabel.core.errors import InputError
from fewlabel.core.optional import require_gensim
from fewlabel.ingest.corpora.archive import members
from fewlabel.ingest.rows import Row

_OPENING = re.compile(r'<doc id="([^"]*)"')


def read_extracted(lines: Iterable[str]) -> Iterator[Row]:
    """The articles between `<doc ...>` and `</doc>` lines."""
    name, body = "", list[str]()
    for line in lines:
        if opening := _OPENING.match(line):
            name, body = opening[1], []
        elif line.startswith("</doc>"):
            yield Row(name, "".join(body).strip())
        else:
            body.append(line)


def read_extracted_archive(path: Path) -> Iterator[Row]:
    """The articles in a tar archive of WikiExtractor's folders."""
    for _, content in members(path, r"wiki_\d+"):
        yield from read_extracted(content.decode("utf-8", "replace").splitlines(keepends=True))


def read_dump(path: Path, file: IO[bytes]) -> Iterator[Row]:
    """The articles of a `pages-articles` XML dump, without markup or redirects."""
    from defusedxml import ElementTree

    require_gensim("Reading a Wikipedia dump")
    from gensim.corpora.wikicorpus import filter_wiki

    try:
        events = ElementTree.iterparse(file, ("start", "end"))
        _, root = next(events)
        for event, page in events:
            if event == "end" and page.tag.endswith("page"):
                if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None:
                    text = filter_wiki(page.findtext("{*}revision/{*}text") or "")
                    yield Row(page.findtext("{*}id"), re.sub(r"'{2,}|={2,}", "", text).strip())
                root.clear()
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path}: {error}. Get the dump again.") from error
