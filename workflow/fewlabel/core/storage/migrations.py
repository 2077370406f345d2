"""The model format's versions, and a migration for each step from one to the next.

A stored object is `{"tag": ..., "fields": {...}}`. Renaming a class or a module changes nothing
here. Renaming, adding or reinterpreting a field takes a new step at the end of `_STEPS`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

Node = dict[str, Any]

# Format 1 named each object by its Python class.
_TAGS_OF_FORMAT_1 = {
    "Model": "model",
    "Cleaning": "cleaning",
    "Task": "task",
    "Decision": "calibrator",
    "Vocabulary": "vocabulary",
    "WordIndex": "word-index",
    "KeyIndex": "key-index",
    "Ngrams": "ngrams",
    "Tfidf": "tfidf",
    "PretrainedVectors": "vectors/file",
    "Word2VecVectors": "vectors/word2vec",
    "WordClusters": "concepts/clusters",
    "FixedClusters": "concepts/clusters-at-k",
    "Lexicon": "concepts/lexicon",
    "MetaMapTypes": "concepts/metamap",
    "UmlsTypes": "concepts/umls",
    "WordNetCategories": "concepts/wordnet",
    "Syntax": "syntax",
    "SentenceEncoder": "encoder/sentence-mean",
    "MultilevelEmbedding": "multilevel/embedding",
    "MultilevelFeatures": "multilevel/features",
    "WordSvm": "family/svm",
    "ComposedSvm": "family/composed",
    "HandcraftedSvm": "family/handcrafted",
    "MultilevelSvm": "family/multilevel",
    "DistanceClassifier": "family/distance",
    "Nbow": "family/nbow",
    "ConvNet": "family/convnet",
    "Dcnn": "family/dcnn",
    "EncoderSvm": "family/encoder",
    "FastText": "family/fasttext",
    "Stack": "family/stack",
    "Blend": "stack/blend",
    "PairNetwork": "stack/network",
    "Svm": "member/svm",
    "BayesSvm": "member/bayes-svm",
    "Ridge": "member/ridge",
    "Bayes": "member/bayes",
    "SelfTrained": "member/self-trained",
    "Words": "features/words",
    "Concepts": "features/concepts",
    "Subwords": "features/subwords",
    "Topics": "features/topics",
    "Encoded": "features/encoded",
}
# Fields that a format added, with the values that give an earlier object's behaviour. Parameters
# whose plain default does that need no entry.
_ADDED_IN_FORMAT_3: dict[str, Node] = {
    "family/multilevel": {"block_weights": {"dict": []}},
    "model": {"class_counts": None, "familiarity": None, "operating_points": {"dict": []}},
}
_NO_KEYWORDS_OR_PARENTS: Node = {"keywords": {"dict": []}, "parents": {"dict": []}}
_ADDED_IN_FORMAT_4: dict[str, Node] = {
    "calibrator": {"boosts_": 1.0},
    "family/stack": _NO_KEYWORDS_OR_PARENTS | {"partner_": None},
    "family/student": _NO_KEYWORDS_OR_PARENTS,
}


def _from_1_to_2(node: Node) -> Node:
    match node:
        case {"class": str(name), "state": dict(state)}:
            renamed = {"decision_": "calibrator_", "view": "features"}
            fields = {renamed.get(field, field): value for field, value in state.items()}
            if name == "Model":
                fields |= {"english": True, "encoder": None}
            return {"tag": _TAGS_OF_FORMAT_1[name], "fields": fields}
    return node


def _with_fields(added_by_tag: dict[str, Node], node: Node) -> Node:
    if added := added_by_tag.get(node.get("tag", "")):
        return node | {"fields": added | node["fields"]}
    return node


_STEPS: list[Callable[[Node], Node]] = [
    _from_1_to_2,
    partial(_with_fields, _ADDED_IN_FORMAT_3),
    partial(_with_fields, _ADDED_IN_FORMAT_4),
]
FORMAT_VERSION = len(_STEPS) + 1


def migrate(node: Node, version: int) -> Node:
    """A JSON object of an earlier format, in the current one. Its children are migrated already."""
    for step in _STEPS[version - 1 :]:
        node = step(node)
    return node
