"""Compare what a page of the docs shows with what a command printed."""

import re

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
# Which of these steps a run reports depends on its timing.
_PARTIAL_PROGRESS = re.compile(r"\[#* +\]")
# Another processor rounds differently, which moves a score by up to this part of its scale.
TOLERANCE = 0.03


def missing_lines(shown, printed):
    """The lines of `shown` that were not printed, in that order.

    `…` stands for any text. Counts must be equal. Decimals and percentages may differ a little, as
    may the counts beside a percentage.
    """
    remaining, missing = [" ".join(line.split()) for line in printed.splitlines()], []
    for line in shown.splitlines():
        if not line.strip("… ") or _PARTIAL_PROGRESS.search(line):
            continue
        wanted = " ".join(line.split())
        places = (place for place, other in enumerate(remaining) if _matches(wanted, other))
        if (place := next(places, None)) is None:
            missing.append(line)
        else:
            remaining = remaining[place + 1 :]
    return missing


def _matches(shown, printed):
    words = [re.escape(part).replace("…", ".*") for part in re.split(_NUMBER, shown)]
    if not (match := re.fullmatch(f"({_NUMBER})".join(words), printed)):
        return False
    pairs = zip(re.finditer(_NUMBER, shown), match.groups(), strict=True)
    return all(abs(_value(ours[0]) - _value(theirs)) <= _margin(ours) for ours, theirs in pairs)


def _margin(number):
    line, value = number.string, _value(number[0])
    if line[number.end() :].startswith("%"):
        return 100 * TOLERANCE
    if "." in number[0]:
        return TOLERANCE if value <= 1 else 100 * TOLERANCE
    return TOLERANCE * value if "%" in line else 0


def _value(number):
    return float(number.replace(",", ""))
