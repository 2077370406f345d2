"""The names that a config can use, and the class behind each.

Classes are given as strings, so that a job imports, and is rerun for, only what it uses.
"""

from importlib import import_module

READERS = {
    "file": "fewlabel.ingest.reader:FileReader",
    "project": "fewlabel.ingest.reader:ProjectReader",
    "hallmarks": "fewlabel.ingest.corpora.hallmarks:Hallmarks",
    "pubmed-rct": "fewlabel.ingest.corpora.pubmed_rct:PubmedRct",
    "newsgroups": "fewlabel.ingest.corpora.newsgroups:Newsgroups",
    "imdb": "fewlabel.ingest.corpora.imdb:Imdb",
    "openi": "fewlabel.ingest.corpora.openi:OpenI",
}

VECTORS = {
    "file": "fewlabel.text.vectors.pretrained:PretrainedVectors",
    "word2vec": "fewlabel.text.vectors.word2vec:Word2VecVectors",
}

CONCEPTS = {
    "clusters": "fewlabel.text.cluster.concepts:WordClusters",
    "wordnet": "fewlabel.text.annotate.wordnet:WordNetCategories",
    "lexicon": "fewlabel.text.annotate.lexicon:Lexicon",
    "umls": "fewlabel.text.annotate.umls:UmlsTypes",
    "metamap": "fewlabel.text.annotate.metamap:MetaMapTypes",
}

FAMILIES = {
    "svm": "fewlabel.models.linear.words:WordSvm",
    "composed": "fewlabel.models.linear.composed:ComposedSvm",
    "handcrafted": "fewlabel.models.linear.handcrafted:HandcraftedSvm",
    "multilevel": "fewlabel.models.linear.multilevel:MultilevelSvm",
    "distance": "fewlabel.models.distance:DistanceClassifier",
    "nbow": "fewlabel.models.neural.nbow:Nbow",
    "convnet": "fewlabel.models.neural.convnet:ConvNet",
    "dcnn": "fewlabel.models.neural.dcnn:Dcnn",
    "encoder": "fewlabel.models.linear.encoded:EncoderSvm",
    "fasttext": "fewlabel.models.fasttext:FastText",
    "stack": "fewlabel.models.stack.model:Stack",
    "student": "fewlabel.models.stack.student:Student",
    "live": "fewlabel.models.live.family:Live",
}
# What a run makes of a family when there are a language model's answers. No config names it.
_TAUGHT = {"taught": "fewlabel.models.answers.taught:Taught"}
# What only the models of earlier formats hold.
_SUPERSEDED = {"encoder": "fewlabel.text.encoders.format1:SentenceEncoder"}


def resolve(entry: str) -> type:
    """The class that a registry entry names."""
    module, name = entry.split(":")
    found: type = getattr(import_module(module), name)
    return found


def import_all() -> None:
    """Import every registered class, and with them all that a stored object can hold."""
    for table in (READERS, VECTORS, CONCEPTS, FAMILIES, _TAUGHT, _SUPERSEDED):
        for entry in table.values():
            resolve(entry)
