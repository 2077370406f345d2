"""Why a model may do worse at a site that it never saw: what gives the label away at the others."""

from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.text.features.ngrams import Ngrams
from fewlabel.text.features.occurrences import binarise, count

# A word is a site's own if this share of the documents with it, and this many, are from there.
MIN_OWN_SHARE, MIN_DOCUMENTS = 0.95, 10
# It gives a label away if it closes this part of the gap between that label's share and all.
MIN_GAIN = 0.7
# Class shares that differ by this much between sites let the site stand in for the label.
NOTABLE_SPREAD = 0.3
SHOWN_WORDS = 6


def site_shortcuts(
    corpus: Corpus, gold: np.ndarray, classes: list[str], sites: np.ndarray
) -> dict[str, Any]:
    """`words` has each site's own words that go with one label, and `shares` an uneven class."""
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
    found: dict[tuple[int, int], list[int]] = {}
    for word in sorted(np.flatnonzero(telling), key=lambda word: -totals[common[word]]):
        found.setdefault((by_site[word].argmax(), gain[word].argmax()), []).append(common[word])
    words = [
        {
            "site": names[site],
            "label": classes[label],
            "documents": int(totals[own[0]]),
            "words": [ngrams.vocabulary_.index_.words[word] for word in own[:SHOWN_WORDS]],
        }
        for (site, label), own in found.items()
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
