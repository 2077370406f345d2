"""Rewrite the generated parts of the docs, which stand between `<!-- name -->` and `<!-- end -->`.

python docs/generate                     from the code and docs/results/*.csv
python docs/generate results/baker2016   first take in that study's tables, dataset by dataset
python docs/generate --check             fail if anything would change
"""

import re
import sys
from pathlib import Path

import figures
import reference

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(<!-- ([a-z_]+)((?: \S+)*) -->\n).*?(<!-- end -->)", re.DOTALL)


def render(match):
    function = getattr(figures, match[2], None) or getattr(reference, match[2])
    return f"{match[1]}{function(*match[3].split())}\n{match[4]}"


def main(arguments):
    checking, stale = arguments == ["--check"], []
    for folder in [] if checking else arguments:
        figures.take_in(Path(folder))
    if not checking:
        figures.draw()
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        text = page.read_text("utf-8")
        if (fresh := BLOCK.sub(render, text)) != text:
            stale.append(page.name)
            if not checking:
                page.write_text(fresh, "utf-8")
    if checking and stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run `make docs`.")


main(sys.argv[1:])
