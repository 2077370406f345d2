"""Where the workflow's own files are: in the wheel, or around the library in a clone."""

from pathlib import Path

LIBRARY = Path(__file__).parents[1]
IN_CLONE = not (LIBRARY / "bundle" / "Snakefile").exists()
ROOT = LIBRARY.parents[1] if IN_CLONE else LIBRARY / "bundle"
