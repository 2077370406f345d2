"""Find shortcuts: clues to the label that hold at one site, and so fail at a new one."""

from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.text.features.ngrams import Ngrams
from fewlabel.text.features.occurrences import binarise, count

# A word belongs to a site if this share of its documents is from there, of at least this many.
MIN_OWN_SHARE, MIN_DOCUMENTS = 0.95, 10
# It gives a label away if it raises that label's share by this part of the way to 100%.
MIN_GAIN = 0.7
# Class shares that differ by this much between sites let the site stand in for the label.
NOTABLE_SPREAD = 0.3
SHOWN_WORDS = 6


def site_shortcuts(
    corpus: Corpus, gold: np.ndarray, classes: list[str], sites: np.ndarray
) -> dict[str, Any]:
    """`words` that give a label away at one site, and the class whose `shares` differ most."""
    names, site_of = np.unique(sites, return_inverse=True)
    at_site = site_of[:, None] == np.arange(len(names))
    ngrams = Ngrams(drop_stop_words=True).fit(corpus)
    present = binarise(
        count(ngrams.occurrences(corpus, 1), corpus.bounds("document"), ngrams.width(1))
    )
    totals = present.sum(0)
    common = np.flatnonzero(totals >= MIN_DOCUMENTS)
    by_site, by_class = (
        present[:, common].T @ flags.astype(np.float32) / totals[common, None]
        for flags in (at_site, gold)
    )
    gain = (by_class - gold.mean(0)) / np.maximum(1 - gold.mean(0), 1e-9)
    telling = (by_site.max(1) >= MIN_OWN_SHARE) & (gain.max(1) >= MIN_GAIN)
    by_site_and_label: dict[tuple[int, int], list[int]] = {}
    for word in sorted(np.flatnonzero(telling), key=lambda word: -totals[common[word]]):
        by_site_and_label.setdefault((by_site[word].argmax(), gain[word].argmax()), []).append(
            common[word]
        )
    words = [
        {
            "site": names[site],
            "label": classes[label],
            "documents": int(totals[ranked[0]]),
            "words": [ngrams.vocabulary_.index_.words[word] for word in ranked[:SHOWN_WORDS]],
        }
        for (site, label), ranked in by_site_and_label.items()
    ]
    return {"words": words, "shares": _uneven_class(gold, classes, at_site, names)}


def _uneven_class(
    gold: np.ndarray, classes: list[str], at_site: np.ndarray, names: np.ndarray
) -> dict[str, Any] | None:
    large = at_site.sum(0) >= MIN_DOCUMENTS
    shares = at_site[:, large].T.astype(float) @ gold / at_site[:, large].sum(0)[:, None]
    if len(shares) < 2 or np.ptp(shares, axis=0).max() < NOTABLE_SPREAD:
        return None
    label = int(np.ptp(shares, axis=0).argmax())
    return {"label": classes[label]} | {
        end: {"site": names[large][site], "share": 100 * shares[site, label]}
        for end, site in (("low", shares[:, label].argmin()), ("high", shares[:, label].argmax()))
    }
