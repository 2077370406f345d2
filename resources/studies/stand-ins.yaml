# Smaller files in place of some that the studies name. They have no address, and must be in
# $FEWLABEL_MIRROR. Give this overlay last. The tables record each one in `differences`.
sources:
  glove:
    file: spacy-lg.300d.txt.gz
    url: null
    sha256: null
    stands_in: The 300d vectors of spaCy's en_core_web_lg, for 100,000 words, stand in for GloVe 6B.
  medmentions-lexicon:
    file: medmentions-lexicon.tsv
    url: null
    contains: null
    stands_in: The lexicon comes from 1,757 of the MedMentions abstracts.
  pubmed-abstracts:
    file: pubmed-unlabelled.jsonl.gz
    url: null
    contains: null
    stands_in: The unlabelled text is a sample of 5,401 PubMed abstracts, not specific to cancer.
  wikipedia:
    file: enwiki-2015-sample.tar.gz
    url: null
    contains: null
    stands_in: The Wikipedia text is drawn from a sample of 2,961 articles of 2015.
