"""An environment with only some packages, made of links to the installed ones.

Use it with `python -S`, which leaves the real site-packages out, and `PYTHONPATH`.
"""

from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import fewlabel


def only_with(requirements, site):
    """Fill `site` with fewlabel, a file's packages and what they require. Gives their names."""
    lines = [line for line in requirements.read_text().splitlines() if not line.startswith("#")]
    waiting, found = list(map(Requirement, lines)), {}
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        if name not in found and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            found[name] = metadata.distribution(name)
            waiting += map(Requirement, found[name].requires or ())
    places = {"fewlabel": Path(fewlabel.__file__).parent}
    for package in found.values():
        tops = {file.parts[0] for file in package.files} - {"..", "__pycache__"}
        places |= {top: package.locate_file(top) for top in tops}
    site.mkdir()
    for top, place in places.items():
        (site / top).symlink_to(place, place.is_dir())
    return set(found)
