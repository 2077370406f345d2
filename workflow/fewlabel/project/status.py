"""How far a project is, in figures and in words."""

from collections import Counter
from typing import Any

from fewlabel.evaluate.recall_bound import least_recall
from fewlabel.ingest.reviewed import Audit
from fewlabel.project import stopping
from fewlabel.project.agreement import agreements
from fewlabel.project.state import Outcome, State

# The ways of choosing that the stopping test counts as draws, and that bias a score.
DRAWS, BY_MODEL = ("ranked", "random", "audit"), ("ranked", "uncertain", "cover")
TARGET_RECALL, CONFIDENCE = 0.95, 0.95


def in_reading_order(state: State) -> list[Outcome]:
    """The outcomes of the decided records, in the order in which they were first read."""
    decided = [outcome for outcome in state.outcomes.values() if outcome.labels is not None]
    return sorted(decided, key=lambda outcome: (outcome.first and outcome.first.number) or 0)


def ways_chosen(state: State) -> Counter[str]:
    """How many of the labelled records were chosen in each way."""
    return Counter(outcome.first.chosen for outcome in in_reading_order(state) if outcome.first)


def status(state: State) -> dict[str, Any]:
    """What `Project.status` gives. docs/interface.md lists the keys."""
    decided, distinct = in_reading_order(state), len(set(state.first_copy))
    conflicts = [record for record, outcome in sorted(state.outcomes.items()) if outcome.conflict]
    counts = Counter(name for outcome in decided for name in outcome.labels or ())
    found: dict[str, Any] = {
        "task": "screening" if state.positive else "classifying" if state.classes else None,
        "records": len(state.ids),
        "duplicates": len(state.ids) - distinct,
        "labelled": len(decided),
        "unread": distinct - len(decided) - len(conflicts),
        "skipped": sum(bool(o.skips) and o.first is None for o in state.outcomes.values()),
        "conflicts": [state.ids[record] for record in conflicts],
        "classes": {name: counts[name] for name in state.classes},
        "chosen": dict(ways_chosen(state)),
        "labellers": dict(Counter(who for o in state.outcomes.values() for who in o.votes)),
        "agreement": agreements(outcome.votes for outcome in state.outcomes.values()),
        "stopping": None,
        "audit": None,
        "prisma": None,
    }
    if state.positive:
        found["stopping"] = stopping_test(state, decided, distinct - len(decided))
        found["audit"] = _audit(state, counts[state.positive])
        found["prisma"] = _prisma(state, found, decided)
    return found | {"statement": _statement(state, found)}


def stopping_test(state: State, decided: list[Outcome], unread: int) -> dict[str, Any]:
    """The test's figures. A record in conflict counts as unread."""
    relevant = [state.positive in (outcome.labels or ()) for outcome in decided]
    drawn = [outcome.first is not None and outcome.first.chosen in DRAWS for outcome in decided]
    draws = [found for found, is_draw in zip(relevant, drawn, strict=True) if is_draw]
    target = state.settings.get("target_recall", TARGET_RECALL)
    p = stopping.p_value(draws, sum(relevant), unread, target)
    return {
        "stop": p < stopping.SIGNIFICANCE,
        "p_value": p,
        "target_recall": target,
        "found": sum(relevant),
        "draws": len(draws),
        "since_last_found": [*draws[::-1], True].index(True),
        "assumption": stopping.ASSUMPTION,
    }


def stopping_advice(test: dict[str, Any]) -> str:
    """The test's outcome in plain words."""
    target = f"{100 * test['target_recall']:g}% of the relevant records"
    figures = f"(p = {test['p_value']:.3f}, and stopping takes less than {stopping.SIGNIFICANCE})"
    if test["stop"]:
        return f"You can stop: you have very likely found at least {target} {figures}."
    streak = test["since_last_found"]
    run = f" The last {streak:,} records offered were not relevant." * (streak > 1)
    return f"Keep screening: it is not yet shown that you have found {target} {figures}.{run}"


def audit_of(state: State) -> Audit | None:
    """The last audit: one from a spreadsheet, or the unbroken start of a sample drawn here."""
    if not (stored := dict(state.settings.get("audit") or {})):
        return None
    if (sample := stored.pop("sample", None)) is not None:
        labels = [state.outcome(record).labels for record in sample]
        run = labels[: [*labels, None].index(None)]
        stored |= {
            "sampled": len(run),
            "hits": sum(state.positive in (given or ()) for given in run),
        }
    return Audit(**stored) if stored["sampled"] else None


def _audit(state: State, found: int) -> dict[str, Any] | None:
    if (audit := audit_of(state)) is None:
        return None
    return vars(audit) | {"least_recall": least_recall(audit, found, CONFIDENCE)}


def _prisma(state: State, found: dict[str, Any], decided: list[Outcome]) -> dict[str, Any]:
    excluded = [
        outcome.decision for outcome in decided if state.positive not in (outcome.labels or ())
    ]
    return {
        "identified": dict(Counter(state.sources)),
        "duplicates_removed": found["duplicates"],
        "screened": len(decided) + len(found["conflicts"]),
        "not_screened": found["unread"],
        "excluded": len(excluded),
        "reasons": dict(Counter(d.reason for d in excluded if d and d.reason).most_common()),
        "unresolved": len(found["conflicts"]),
        "included": len(decided) - len(excluded),
    }


def _statement(state: State, found: dict[str, Any]) -> str:
    """For a methods section."""
    distinct = found["records"] - found["duplicates"]
    of_all = f"of {distinct:,} records"
    of_all += f" ({found['duplicates']:,} duplicates removed)" * bool(found["duplicates"])
    if (test := found["stopping"]) is None:
        by_model = sum(found["chosen"].get(way, 0) for way in BY_MODEL)
        parts = [
            f"We labelled {found['labelled']:,} {of_all} in fewlabel, of which its model chose "
            f"{by_model:,} and {found['chosen'].get('random', 0):,} were drawn at random."
        ]
    else:
        parts = [
            f"We screened {found['prisma']['screened']:,} {of_all} in fewlabel, which ranks them "
            f"by active learning, and included {test['found']:,}; {found['unread']:,} were not "
            "read."
        ]
        if found["labelled"] < distinct:
            p = f"p = {test['p_value']:.3f}" if test["p_value"] >= 0.001 else "p < 0.001"
            parts.append(
                f"The hypothesis that recall is below {100 * test['target_recall']:g}% was "
                f"{'rejected' if test['stop'] else 'not rejected'} ({p}; hypergeometric test of "
                "Callaghan and Müller-Hansen 2020, not corrected for repeated testing)."
            )
    if audit := found["audit"]:
        parts.append(
            f"A random sample of {audit['sampled']:,} of {audit['pool']:,} unread records held "
            f"{audit['hits']:,} relevant, so with {CONFIDENCE:.0%} confidence recall is at least "
            f"{int(100 * audit['least_recall'])}%."
        )
    for pair in found["agreement"]:
        kappa = (
            ""
            if pair["kappa"] is None
            else " (Cohen's kappa {kappa:.2f}, 95% interval {ci_low:.2f} to {ci_high:.2f})".format(
                **pair
            )
        )
        parts.append(
            f"{' and '.join(pair['labellers'])} agreed on {pair['agreement']:.0%} of the "
            f"{pair['records']:,} records that both labelled{kappa}."
        )
    return " ".join(parts)
