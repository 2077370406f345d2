"""Read the members of a tar archive. Nothing is ever unpacked to disk."""

import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from fewlabel.core.errors import InputError

MAX_MEMBER_BYTES = 2**30
MAX_ARCHIVE_BYTES = 200 * 2**30


def members(path: Path, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
    """The files whose names end in a match of `pattern`, in the archive's order."""
    wanted = re.compile(f"(?:^|/){pattern}$")
    total = found = 0
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                total += member.size
                if member.size > MAX_MEMBER_BYTES or total > MAX_ARCHIVE_BYTES:
                    raise InputError(
                        f"{path}: at {member.name}, it unpacks to more than the limit of "
                        f"{MAX_MEMBER_BYTES >> 30} GiB a member and {MAX_ARCHIVE_BYTES >> 30} GiB "
                        "in all. Give a smaller archive."
                    )
                match = wanted.search(member.name)
                if match and member.isfile() and (file := archive.extractfile(member)):
                    found += 1
                    yield match, file.read()
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{path}: not a whole tar archive ({reason}). Get it again.") from error
    if not found:
        raise InputError(
            f"{path}: holds no file named like {pattern}. Check `path:` and `reader:`."
        )
