"""The counts in words: advice for the team, and sentences for a paper."""

from collections.abc import Iterator, Mapping

from fewlabel.project.audit import CONFIDENCE, AuditResult
from fewlabel.project.counts import Counts, Prisma
from fewlabel.project.stopping import SIGNIFICANCE, Stopping
from fewlabel.project.store.entries import AT_RANDOM, BY_MODEL
from fewlabel.project.wording import counted, listed, p_text


def stopping_advice(counts: Counts) -> str:
    """Whether screening can stop, and otherwise what is left to do."""
    assert counts.stopping is not None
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
    """Sentences for a methods section."""
    if counts.prisma and counts.stopping:
        sentences = [*_screening(counts, counts.prisma), *_stopping(counts, counts.stopping)]
        sentences += [audit_statement(counts.audit)] if counts.audit else []
    else:
        sentences = list(_classifying(counts))
    return " ".join([*sentences, *_agreement(counts)])


def _of_all(counts: Counts, duplicates: str) -> str:
    """The records that a question is asked of."""
    text = f"of {counted(counts.asked, 'record')}"
    if counts.not_asked:
        return f"{text} to which the question applied"
    return f"{text} ({duplicates})" if counts.duplicates else text


def _screening(counts: Counts, flow: Prisma) -> Iterator[str]:
    of_all = _of_all(counts, f"{counted(counts.duplicates, 'duplicate')} removed")
    ranking = ", which ranks them by active learning," if counts.chosen.get("ranked") else ""
    unread = f"; {counted(flow.not_screened, 'was', 'were')} not read" if flow.not_screened else ""
    yield (
        f"We screened {flow.screened:,} {of_all} in fewlabel{ranking} and included "
        f"{flow.included:,}{unread}."
    )
    if imported := counts.chosen.get("imported"):
        yield f"For {counted(imported, 'screened record')}, the decision was imported from a file."
    if flow.unresolved:
        kinds = [(flow.conflicts, "conflict"), (flow.maybes, "maybe")]
        named = listed([counted(number, noun) for number, noun in kinds if number])
        yield f"Of those screened, {counted(flow.unresolved, 'is', 'are')} undecided ({named})."
    if counts.decided_twice:
        yield (
            f"Two or more reviewers decided {counts.decided_twice:,} of the "
            f"{counted(flow.screened, 'screened record')}."
        )


def _stopping(counts: Counts, test: Stopping) -> Iterator[str]:
    if test.to_do:
        yield "The screening is not finished, so no recall is claimed by the stopping test."
    elif counts.unread:
        yield (
            f"The hypothesis that recall is below {100 * test.target_recall:g}% was "
            f"{'rejected' if test.stop else 'not rejected'} ({p_text(test.p_value)}; "
            "hypergeometric test of Callaghan and Müller-Hansen 2020, not corrected for repeated "
            "testing)."
        )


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
    yield f"We labelled {counts.labelled:,} {_of_all(counts, shared)} in fewlabel."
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


def _agreement(counts: Counts) -> Iterator[str]:
    for pair in counts.agreement:
        kappa = ""
        if pair.kappa is not None:
            interval = f"{pair.ci_low:.2f} to {pair.ci_high:.2f}"
            kappa = f" (Cohen's kappa {pair.kappa:.2f}, 95% interval {interval})"
        # Cut and not rounded, so that 100% means all.
        yield (
            f"Before any revision, {listed(pair.labellers)} agreed on "
            f"{int(100 * pair.agreement + 1e-9)}% of the {counted(pair.records, 'record')} that "
            f"both labelled{kappa}."
        )
    if len(counts.agreement) > 1 and counts.alpha is not None:
        yield f"Krippendorff's alpha over all of them was {counts.alpha:.2f}."
