"""Numbers in sentences."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 record", "1,200 records"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """Items as a sentence lists them: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def p_text(p: float) -> str:
    """A p-value, cut and not rounded, so that one below a level never reads as reaching it."""
    return "p < 0.001" if p < 0.001 else f"p = {int(1000 * p + 1e-9) / 1000:.3f}"
