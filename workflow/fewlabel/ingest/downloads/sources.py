"""Named resources, and how a config refers to a file."""

from pydantic import Field

from fewlabel.core.settings import Settings

# `resource:NAME` is a named resource, and `bundled:PATH` a file in the workflow's `resources/`.
RESOURCE, BUNDLED = "resource:", "bundled:"


class Resource(Settings):
    """A file that a publisher offers."""

    file: str = Field(pattern=r"^\w[\w.+-]*$")
    """Its name in a mirror and in the cache."""
    url: str | None = Field(None, pattern=r"^https?://")
    """Where to download it. Without one, it must be in the mirror."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")
    """The checksum of the publisher's copy."""
    contains: str | None = None
    """Without a checksum, a regular expression that its start, or a zip's names, must match."""
    stands_in: str | None = None
    """How it differs from what a study names, for the `differences` column."""
