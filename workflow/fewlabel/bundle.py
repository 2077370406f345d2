"""Where the workflow's own files are: in the wheel, or around the library in a clone."""

from pathlib import Path

LIBRARY = Path(__file__).parent
ROOT = LIBRARY / "bundle" if (LIBRARY / "bundle" / "Snakefile").exists() else LIBRARY.parents[1]
