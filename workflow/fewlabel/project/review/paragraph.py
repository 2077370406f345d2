"""The sentences of a review's methods paragraph, which `statements.statement` puts together."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache

from fewlabel.core.storage.provenance import versions
from fewlabel.project.agreement import Agreement
from fewlabel.project.review.flow import Prisma
from fewlabel.project.review.reviewers import Resolution, Reviewers
from fewlabel.project.review.searches import Search, by_database
from fewlabel.project.store.entries import AT_RANDOM, BY_MODEL
from fewlabel.project.wording import counted, listed

# Spelled out here, since `strftime` follows the machine's language.
_MONTHS = "January February March April May June July August September October November December"
_RESOLVED: dict[Resolution, str] = {
    "third reviewer": "by a third reviewer",
    "final decision": "by the final decision of one of the reviewers",
    "changed vote": "by a change of vote",
    "file": "by a decision in a file",
}
_CHOSEN = {
    "drawn at random": AT_RANDOM,
    "picked by a reviewer": ("search",),
    "read whatever their rank": ("required",),
}


def of_all(asked: int, not_asked: int, duplicates: int, of_duplicates: str) -> str:
    """The records that a question is asked of, as in "of 100 records (3 duplicates removed)"."""
    text = f"of {counted(asked, 'record')}"
    if not_asked:
        return f"{text} to which the question applied"
    return f"{text} ({of_duplicates})" if duplicates else text


def searches(flow: Prisma) -> Iterator[str]:
    """Where the records came from, and how duplicates were found."""
    opening = "For this update, we" if flow.update else "We"
    if found := _found(flow, flow.databases.identified):
        yield f"{opening} identified {found}."
    if flow.other_methods and (other := _found(flow, flow.other_methods.identified)):
        yield f"By other methods, we identified {other}."
    if flow.update and flow.update.carried_over:
        yield (
            f"We also decided {counted(flow.update.carried_over, 'record')} of earlier searches "
            "that the previous version had not read or had not included."
        )
    by_hand = [
        verb.format(counted(number, "pair"))
        for verb, number in (
            ("merged {}", flow.corrections.merged),
            ("kept {} apart", flow.corrections.kept_apart),
        )
        if number
    ]
    if flow.duplicates_removed or by_hand:
        yield (
            "Duplicates were sought automatically, by identifiers, titles and other details"
            + f", and by hand we {listed(by_hand)}" * bool(by_hand)
            + "."
        )


def _found(flow: Prisma, identified: Mapping[str, int]) -> str:
    """As in "390 records: 200 from PubMed (searched on 3 May 2024) and 190 from Embase"."""
    groups = by_database([search for search in flow.searches if search.source in identified])
    total = counted(sum(identified.values()), "record")
    parts = [(sum(search.records for search in group), _described(group)) for group in groups]
    if len(parts) == 1:
        return f"{total} from {parts[0][1]}"
    return f"{total}: {listed([f'{size:,} from {name}' for size, name in parts])}" * bool(parts)


def _described(group: Sequence[Search]) -> str:
    days = sorted({date.fromisoformat(search.searched) for search in group if search.searched})
    spelled = [f"{day.day} {_MONTHS.split()[day.month - 1]} {day.year}" for day in days]
    return group[0].name + f" (searched on {listed(spelled)})" * bool(days)


def screening(flow: Prisma) -> Iterator[str]:
    """The first stage: how much was read, in which order, and by whom."""
    own, chosen = flow.this_version, flow.reviewers.chosen
    removed = f"{counted(own.duplicates_removed, 'duplicate')} removed"
    if flow.update and flow.update.found_before:
        removed += f", {flow.update.found_before:,} of them of the previous version's records"
    among = of_all(own.screened + own.not_screened, own.not_asked, own.duplicates_removed, removed)
    ranking = ", which ranks them by active learning," if chosen.get("ranked") else ""
    unread = f"; {counted(own.not_screened, 'was', 'were')} not read" if own.not_screened else ""
    yield (
        f"We screened {own.screened:,} {among} in {_program()}{ranking} and included "
        f"{own.included:,}{unread}."
    )
    if flow.other_methods and (apart := flow.other_methods.screened):
        yield (
            f"Of those screened, {apart:,} came from other methods, which the flow diagram's box "
            "of screened records leaves out."
        )
    if chosen.get("ranked"):
        picked = sum(chosen.get(way, 0) for way in BY_MODEL)
        sizes = {how: sum(chosen.get(way, 0) for way in ways) for how, ways in _CHOSEN.items()}
        others = [f"{counted(size, 'was', 'were')} {how}" for how, size in sizes.items() if size]
        yield (
            f"The ranking model learned from this review's own decisions, and chose {picked:,} of "
            "the screened records" + f"; {listed(others)}" * bool(others) + "."
        )
    if imported := chosen.get("imported"):
        yield f"For {counted(imported, 'screened record')}, the decision was imported from a file."
    if own.unresolved:
        kinds = [(own.conflicts, "conflict"), (own.maybes, "maybe")]
        named = listed([counted(number, noun) for number, noun in kinds if number])
        yield f"Of those screened, {counted(own.unresolved, 'is', 'are')} undecided ({named})."
    yield from _reviewers(flow.reviewers, "screened record")


@cache
def _program() -> str:
    return f"fewlabel {versions().get('fewlabel', '')}".strip()


def _reviewers(team: Reviewers, noun: str, so_far: bool = False) -> Iterator[str]:
    if not team.people:
        return
    people = "One reviewer" if team.people == 1 else f"{team.people:,} reviewers"
    read = counted(sum(team.chosen.values()), noun) + " taken up so far" * so_far
    if team.decided_twice:
        both = "both" if team.people == 2 else "two or more"
        yield f"There were {people}, and {both} decided {team.decided_twice:,} of the {read}."
    elif team.people > 1:
        yield f"There were {people}, and no two voted on the same {noun.split()[-1]}."
    else:
        yield f"{people} took part."
    yield from agreement(team.agreement, team.alpha, noun.split()[-1], named=team.people > 2)
    if team.disagreements:
        ways = [
            f"{counted(number, 'was', 'were')} resolved {text}"
            for way, text in _RESOLVED.items()
            if (number := team.disagreements.get(way))
        ]
        if still := team.disagreements.get("open"):
            ways.append(f"{counted(still, 'is', 'are')} still open")
        yield f"Of {counted(sum(team.disagreements.values()), 'disagreement')}, {listed(ways)}."


def agreement(
    pairs: Sequence[Agreement], alpha: float | None, noun: str = "record", named: bool = True
) -> Iterator[str]:
    """How well each two people agreed, and all of them. A team of two needs no names."""
    for pair in pairs:
        kappa = ""
        if pair.kappa is not None:
            interval = f"{pair.ci_low:.2f} to {pair.ci_high:.2f}"
            kappa = f" (Cohen's kappa {pair.kappa:.2f}, 95% interval {interval})"
        # 100% must mean all.
        percent = min(round(100 * pair.agreement), 100 if pair.agreement == 1 else 99)
        yield (
            f"Before any revision, {listed(pair.labellers) if named else 'they'} agreed on "
            f"{percent}% of the {counted(pair.records, noun)} that both decided{kappa}."
        )
    if len(pairs) > 1 and alpha is not None:
        yield f"Krippendorff's alpha over all of them was {alpha:.2f}."


def full_text(flow: Prisma) -> Iterator[str]:
    """The second stage, if it has begun, and the studies that it has led to."""
    if flow.full_text_reviewers is None:
        return
    own = flow.this_version
    parts = [f"{counted(own.assessed, 'was', 'were')} assessed"]
    parts += [f"{counted(own.not_retrieved, 'was', 'were')} not retrieved"] * bool(
        own.not_retrieved
    )
    if own.awaiting_full_text:
        parts.append(f"{counted(own.awaiting_full_text, 'is', 'are')} undecided")
    yield f"We sought the full text of {counted(own.included, 'report')}: {listed(parts)}."
    if imported := flow.full_text_reviewers.chosen.get("imported"):
        yield f"For {counted(imported, 'report')}, the decision was imported from a file."
    unread = own.included > sum(flow.full_text_reviewers.chosen.values())
    yield from _reviewers(flow.full_text_reviewers, "report", so_far=unread)

    so_far = "So far, we" if flow.screening_to_do or flow.full_text_to_do else "We"
    excluded = f"{so_far} excluded {counted(own.reports_excluded, 'report')} on full text"
    total = _studies(flow.reports_included, flow.studies_included)
    if (update := flow.update) is None:
        yield f"{excluded}, and included {total}."
        return
    added = [_studies(update.new_reports, update.new_studies, "new ")]
    if update.further_reports:
        added.append(f"{counted(update.further_reports, 'further report')} of known studies")
    yield f"{excluded}, and included {listed(added)}."
    kept = _studies(update.previous_reports, update.previous_studies)
    yield f"With {kept} from the previous version, the review has {total}."
    if dropped := update.no_longer_included:
        were = counted(dropped, "further report of that version is", "further reports of it are")
        yield f"{were} no longer included."


def _studies(reports: int, studies: int, kind: str = "") -> str:
    return f"{counted(reports, 'report')} of {counted(studies, f'{kind}study', f'{kind}studies')}"
