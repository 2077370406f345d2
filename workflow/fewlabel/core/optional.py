"""A dependency that only the papers' models need, and that not every Python has."""

from importlib.util import find_spec

from fewlabel.core.errors import InputError


def require_gensim(purpose: str) -> None:
    """Refuse what needs gensim where it is not installed."""
    if find_spec("gensim") is None:
        raise InputError(
            f"{purpose} needs gensim, which has no build for Python 3.14. Use Python 3.13 or "
            "earlier, or the default models, which do without."
        )
