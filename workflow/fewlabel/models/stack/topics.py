"""LSA of a training set's text. It needs no label, so refits on the same text reuse it."""

import hashlib
from dataclasses import dataclass

from fewlabel.core.corpus import Corpus
from fewlabel.models.stack.features import FeatureCache, Topics, Words
from fewlabel.text.features.ngrams import Ngrams

# The commonest n-grams that LSA reads. This bounds a model's size, at 32 MB for 200 dimensions.
MAX_COLUMNS = 40_000


@dataclass
class TopicSpace:
    """The topics of words, and of words and pairs, with the matrices of the text behind them."""

    topics: list[Topics]
    text: FeatureCache


# The last one, by the digest of its text. One is enough for a labelling loop or a learning curve.
_last: dict[bytes, TopicSpace] = {}


def fit_topics(text: Corpus) -> TopicSpace:
    """The topics of a corpus."""
    digest = hashlib.sha256(text.sentence_bounds.tobytes() + text.document_bounds.tobytes())
    for document in text.texts:
        digest.update(document.encode("utf-8", "surrogatepass") + b"\0")
    if (space := _last.get(digest.digest())) is None:
        _last.clear()
        cache = FeatureCache(text)
        bag = Words(ngrams=Ngrams(order=2).fit(text), min_count=3, max_columns=MAX_COLUMNS)
        bags = bag.clone(drop_stop_words=True), bag.clone(order=2)
        space = TopicSpace([Topics(bag=words).fit(cache, "document") for words in bags], cache)
        _last[digest.digest()] = space
    return space
