"""Whether a file is the resource that it should be, by its checksum or else by its content."""

import re
import zipfile
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.storage.compressed import open_bytes, sha256
from fewlabel.ingest.downloads.sources import Resource

_HEAD = 1 << 16
_WEB_PAGE = re.compile(rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|error)\b")


def fault(resource: Resource, path: Path, whole: bool) -> str | None:
    """What is wrong with the file. With `whole`, an archive is unpacked to its end."""
    if resource.sha256:
        return None if sha256(path) == resource.sha256 else "its checksum is not the publisher's"
    try:
        with open_bytes(path) as file:
            head = file.read(_HEAD)
            while whole and file.read(1 << 20):
                pass
        if resource.file.endswith(".zip"):
            with zipfile.ZipFile(path) as archive:
                head = "\n".join(archive.namelist()).encode()
                if whole and archive.testzip():
                    return "the archive is damaged"
    except (InputError, zipfile.BadZipFile):
        return "it is damaged, or no archive"
    if not head.strip() or _WEB_PAGE.match(head):
        return "it is empty, or a web page"
    if resource.contains and not re.search(resource.contains.encode(), head, re.MULTILINE):
        return "it does not start as this file should"
    return None
