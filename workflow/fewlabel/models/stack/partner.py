"""The live model as a stack's partner: it brings keywords, levels and cut-offs for rare classes."""

from collections.abc import Mapping, Sequence

import numpy as np

from fewlabel.core.fitting import FitContext
from fewlabel.core.stored import Stored
from fewlabel.models.calibration import Calibrator
from fewlabel.models.class_sizes import has_rare_classes
from fewlabel.models.live.codebook import Codebook
from fewlabel.models.live.family import Live, TrainingPool
from fewlabel.models.live.mentions import Mentions
from fewlabel.text.annotate.concepts import ConceptSource
from fewlabel.text.annotate.phrases import PhraseSource

# The members' share of the say before any label is scored, and its standard deviation.
PRIOR_SHARE, SHARE_DEVIATION = 0.5, 0.15
# With several labels a row, a class with this many examples gives them half of that share.
HALF_KNOWN = 5
# A class takes at most this many keywords from a lexicon.
MAX_LEXICON_TERMS = 1000


def with_lexicons(
    classes: Sequence[str],
    keywords: Mapping[str, Sequence[str]],
    concepts: Mapping[str, ConceptSource],
    context: FitContext,
) -> dict[str, list[str]]:
    """The keywords, with the terms of each lexicon concept that a class is named for or lists."""
    found = {name: list(keywords.get(name, ())) for name in classes}
    for source in concepts.values():
        if isinstance(source, PhraseSource):
            lexicon = context.fitted(source)
            concept_names = [concept.casefold() for concept in lexicon.names()]
            for name in classes:
                wanted = [term.casefold() for term in (name, *keywords.get(name, ()))]
                terms = np.flatnonzero(np.isin(concept_names, wanted)[lexicon.concepts_])
                found[name] += [lexicon.phrases_[term] for term in terms[:MAX_LEXICON_TERMS]]
    return {name: terms for name, terms in found.items() if terms}


def helps(live: Live, context: FitContext) -> bool:
    """Whether a stack should take this live model as its partner.

    It should if there are keywords or levels. With an encoder, and labels on documents alone, it
    also should if rows have several labels, classes are rare, or texts often deny their names.
    """
    if live.keywords or live.parents:
        return True
    training, encoder = context.training, live.encoder and context.fitted(live.encoder)
    if encoder is None or encoder.missing_ or "sentence" in training.tasks:
        return False
    task = training.tasks["document"]
    if task.multi_label or has_rare_classes(training.labelled.targets["document"]):
        return True
    pool = context.fitted(TrainingPool(level="document")).pool_
    mentions = Mentions(Codebook.of(task, live.descriptions, {}, {}), pool.english)
    return mentions.are_findings(mentions.terms.find(pool.statements))


class Partner(Stored, tag="stack/partner"):
    """A fitted live model, whose logits are averaged with those of the stack's members."""

    def __init__(self, live: Live) -> None:
        self.live = live
        # The members' share of the average, for each class.
        self.shares_ = np.zeros(len(live.task_.classes))

    @property
    def members_need_no_labels(self) -> bool:
        """Whether they can start from descriptions: with an encoder, for one topic a row."""
        findings = self.live.model_.unlabelled.mentions.findings_
        return self.live.space_ is not None and not (self.live.task_.multi_label or findings)

    def weigh(self, calibrator: Calibrator, members: np.ndarray, gold: np.ndarray) -> None:
        """Find the members' shares: less for a class of which they have seen few examples.

        Args:
            calibrator: What turns the members' blended scores into logits.
            members: Those scores for the labelled rows, held out.
            gold: The rows' class flags.
        """
        self.calibrator_, counts, multi_label = calibrator, gold.sum(0), self.live.task_.multi_label
        if multi_label:
            known = counts / (counts + HALF_KNOWN)
        else:  # they learn exclusive classes from unlabelled text too, but take them to be even
            known = np.minimum((counts + 1) / (counts.mean() + 1), 1)
        known *= ~self.live.model_.unlabelled.codebook.has_children

        def loss(share: float) -> float:
            self.shares_ = share * known
            logits = self.mix(self.live.held_out.logits, members)
            if multi_label:
                normalisers = np.logaddexp(0, logits)
            else:
                normalisers = np.logaddexp.reduce(logits[gold.any(1)], 1)
            departure = (share - PRIOR_SHARE) / SHARE_DEVIATION
            return float(normalisers.sum() - logits[gold].sum() + departure**2 / 2)

        self.shares_ = min(np.linspace(0, 0.9, 19).tolist(), key=loss) * known

    def mix(self, live: np.ndarray, members: np.ndarray) -> np.ndarray:
        """The average of the live model's logits and the members' blended scores."""
        sides = [live, self.calibrator_.logits(members)]
        if not self.live.task_.multi_label:  # classes' shares differ, so the levels must agree
            sides = [side - np.logaddexp.reduce(side, 1, keepdims=True) for side in sides]
        return (1 - self.shares_) * sides[0] + self.shares_ * sides[1]
