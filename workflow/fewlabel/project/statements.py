"""The counts in words: advice for the team, and sentences for a paper."""

from collections.abc import Iterator, Mapping

from fewlabel.project.audit import CONFIDENCE, AuditResult
from fewlabel.project.counts import Counts
from fewlabel.project.review import paragraph
from fewlabel.project.review.flow import Prisma
from fewlabel.project.stopping import SIGNIFICANCE, Stopping
from fewlabel.project.store.entries import AT_RANDOM, BY_MODEL
from fewlabel.project.wording import counted, listed, p_text


def stopping_advice(counts: Counts) -> str:
    """Whether screening can stop, and otherwise what is left to do."""
    assert counts.stopping is not None
    if counts.is_full_text and counts.prisma:
        left = "".join(f" {work}." for work in counts.prisma.full_text_to_do)
        return f"Not finished.{left}" if left else "Every report that was sought is decided."
    test = counts.stopping
    target = f"{100 * test.target_recall:g}% of the relevant records"
    figures = f"({p_text(test.p_value)}, and stopping takes less than {SIGNIFICANCE})"
    to_do = "".join(f" {work.text}." for work in test.to_do)
    if test.stop and not counts.unread:
        return "You can stop: every record has been screened."
    if test.stop:
        return f"You can stop: you have very likely found at least {target} {figures}."
    if test.ready:
        return f"Not finished: the stopping test applies only once no work is left open.{to_do}"
    advice = f"Keep screening: it is not yet shown that you have found {target}"
    advice += "." if to_do else f" {figures}."
    if test.since_last_found > 1:
        advice += f" The last {test.since_last_found:,} records offered were not relevant."
    if test.passed_over:
        advice += (
            " Decide records in the order offered: the test leaves out "
            f"{counted(test.passed_over, 'decision')} made after one was passed over."
        )
    return advice + (f" Also left to do:{to_do}" if to_do else "")


def statement(counts: Counts) -> str:
    """Sentences for a methods section. Those of a review's first stage cover the second too."""
    if not (flow := counts.prisma) or not counts.stopping:
        sentences = [*_classifying(counts), *paragraph.agreement(counts.agreement, counts.alpha)]
        if counts.agreement and counts.classes_merged:
            sentences.append(
                "Classes were merged, and agreement is on the classes as they are now."
            )
    elif counts.is_full_text:
        sentences = list(paragraph.full_text(flow))
    else:
        sentences = [*paragraph.searches(flow), *paragraph.screening(flow)]
        sentences += _stopping(flow, counts.stopping, counts.audit)
        sentences += paragraph.full_text(flow)
    return " ".join(sentences)


def _stopping(flow: Prisma, test: Stopping, audit: AuditResult | None) -> Iterator[str]:
    if flow.stopping_rule:
        yield f"We stopped screening by a rule of our own: {flow.stopping_rule.rstrip('.')}."
    if test.to_do and flow.stopping_rule:
        yield "No recall is claimed by the stopping test."
    elif test.to_do:
        yield "The screening is not finished, so no recall is claimed by the stopping test."
    elif flow.not_screened:
        yield (
            f"The hypothesis that recall is below {100 * test.target_recall:g}% was "
            f"{'rejected' if test.stop else 'not rejected'} ({p_text(test.p_value)}; "
            "hypergeometric test of Callaghan and Müller-Hansen 2020, not corrected for repeated "
            "testing)."
        )
    if audit:
        yield audit_statement(audit)
    if flow.update and (audit or (flow.not_screened and not test.to_do)):
        yield "Recall here is of the records of all versions of the review together."


def audit_statement(audit: AuditResult) -> str:
    """What a screening project's audit shows."""
    pool = counted(audit.pool, "unread record")
    if audit.least_recall is None:
        return (
            f"A random sample of {audit.size:,} of {pool}, of which "
            f"{counted(audit.sampled, 'is', 'are')} decided, gives no bound on recall, since "
            f"{audit.problem}."
        )
    sample = f"A random sample of {audit.sampled:,}"
    if not audit.finished:
        sample = f"The first {audit.sampled:,} of a random sample of {audit.size:,}"
    return (
        f"{sample} of {pool} held {audit.hits:,} relevant, so with {CONFIDENCE:.0%} confidence "
        f"recall is at least {int(100 * audit.least_recall)}%."
    )


def _classifying(counts: Counts) -> Iterator[str]:
    shared = counted(counts.duplicates, "further record is a copy", "further records are copies")
    of_all = paragraph.of_all(counts.asked, counts.not_asked, counts.duplicates, shared)
    yield f"We labelled {counts.labelled:,} {of_all} in fewlabel."
    if counts.labelled:
        yield how_chosen(counts.chosen)
    if counts.conflicts:
        more = counted(len(counts.conflicts), "further record has", "further records have")
        yield f"{more} labels that conflict."


def how_chosen(chosen: Mapping[str, int]) -> str:
    """A sentence on how the labelled records came to be labelled."""
    ways = {
        "chosen by fewlabel's model": BY_MODEL,
        "drawn at random": AT_RANDOM,
        "picked by hand": ("search", "required"),
        "labelled in a file": ("imported",),
    }
    sizes = {text: sum(chosen.get(way, 0) for way in among) for text, among in ways.items()}
    parts = [f"{counted(size, 'was', 'were')} {text}" for text, size in sizes.items() if size]
    return f"Of the labelled records, {listed(parts)}."
