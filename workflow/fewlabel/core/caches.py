"""A place for caches where the home folder is read-only, as it is in many containers."""

import os
import tempfile
from pathlib import Path


def ensure_writable_caches() -> None:
    """Point Snakemake, numba, Matplotlib and the model hub at a temporary folder, if need be.

    Downloads that are in the read-only cache already are still read from there.
    """
    if not hasattr(os, "getuid"):  # Windows always has a writable one
        return
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if usual.is_absolute() and _can_write_in(usual):
        return
    for variable, name in (("FEWLABEL_CACHE", "fewlabel"), ("HF_HOME", "huggingface")):
        if os.path.isdir(usual / name):  # noqa: PTH112
            os.environ.setdefault(variable, str(usual / name))
    folder = Path(tempfile.gettempdir(), f"fewlabel-cache-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    # numba runs the code in its cache, so no other user may be able to write there.
    if folder.lstat().st_uid != os.getuid() or folder.lstat().st_mode & 0o077:
        folder = Path(tempfile.mkdtemp(prefix="fewlabel-cache-"))
    os.environ["XDG_CACHE_HOME"] = str(folder)
    for variable, name in (("NUMBA_CACHE_DIR", "numba"), ("MPLCONFIGDIR", "matplotlib")):
        os.environ.setdefault(variable, str(folder / name))


def _can_write_in(folder: Path) -> bool:
    """Only trying tells: by the permissions alone, root could write anywhere."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            return True
    except OSError:
        return False
