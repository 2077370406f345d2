"""Clean clinical text: keep chosen sections, and scrub what might identify a patient.

Scrubbing is by pattern. It is no certified de-identification, and it misses things.
"""

import re

from fewlabel.core.estimator import Estimator

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_NAME = r"(?:[A-Z]\.[ ]?)*[A-Z][\w'’-]+(?:,?[ ](?:[A-Z]\.|[A-Z][\w'’-]+)){0,2}"
_STREET = "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Court|Place|Way"
_IDENTIFYING = {
    "[ADDRESS]": rf"\b\d{{1,5}}[A-Za-z]? (?:[A-Z][\w'-]* ){{1,3}}(?:{_STREET})\b"
    r"|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "[DATE]": r"\b(?:\d{1,2}/\d{1,2}/\d{2,4}|\d{1,2}[.-]\d{1,2}[.-]\d{4}|\d{4}[/-]\d\d[/-]\d\d)\b"
    rf"|\b\d{{1,2}}(?:st|nd|rd|th)?[ -]{_MONTH}(?:,?[ -]\d{{4}})?"
    rf"|\b{_MONTH} (?:\d{{4}}|\d{{1,2}}(?:st|nd|rd|th)?(?:,? \d{{4}})?)\b",
    "[AGE]": r"(?i:\b\d{1,3}[ -]?(?:(?:years?|yrs?|months?|weeks?|days?)[ -](?:old|of age)|y/?o)\b"
    r"|\baged?:? \d{1,3}\b)",
    "[NAME]": rf"\b(?:(?:Mrs?|Ms|Miss|Dr|Prof)\.?|(?i:name|patient|signed by):) {_NAME}",
    "[GENDER]": r"(?i:\b(?:(?:fe)?male|(?:wo)?man|boy|girl|gentleman|lady|s?he|his|him|hers?)\b)",
}
_HEADING = r"(?:^[ \t]*([A-Za-z][A-Za-z /]{2,40})|(?<=[.;] )([A-Z][A-Z /]{2,40})):"


class Cleaning(Estimator, tag="cleaning"):
    """What is done to every text of a dataset, and to every text that its model predicts."""

    sections: tuple[str, ...] = ()
    scrub: bool = False

    def transform(self, text: str) -> str:
        """The text that models see."""
        if self.sections:
            text = self.chosen_sections(text) or text
        if self.scrub:
            for mark, pattern in _IDENTIFYING.items():
                text = re.sub(pattern, mark, text)
        return text

    def chosen_sections(self, text: str) -> str:
        """What stands under the chosen headings; empty when the text has none of them."""
        wanted = {section.casefold() for section in self.sections}
        headings = [
            heading
            for heading in re.finditer(_HEADING, text, re.MULTILINE)
            # "Heart: normal." within a section is no heading; "HISTORY:" or a lone "History:" is.
            if _title(heading).isupper()
            or _title(heading).casefold() in wanted
            or text[heading.end() : heading.end() + 1] in "\r\n"
            or text[: heading.start()].endswith(("\n\n", "\n\r\n"))
        ]
        ends = [heading.start() for heading in headings[1:]] + [len(text)]
        bodies = (
            text[heading.end() : end].strip()
            for heading, end in zip(headings, ends, strict=False)
            if _title(heading).casefold() in wanted
        )
        return "\n\n".join(filter(None, bodies))


def _title(heading: re.Match[str]) -> str:
    return (heading[1] or heading[2]).strip()
