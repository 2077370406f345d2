# `stack` beside its peers, with one set of defaults. docs/results/benchmarks.md has the findings.
#
# One dataset at a time: --config 'run=[nicta]'. Without the extra `fasttext`, add
# 'skip_models=[fasttext]'. `thorough` takes most of an hour.
run: [hallmarks, hallmarks-blurb, newsgroups, newsgroups-stripped, imdb, nicta, openi,
      bannach-brown, kitchenham]
results_dir: results/benchmarks
work_dir: work/benchmarks
final_model: false
learning_curve: {seeds: 0}

datasets:
  hallmarks:
    reader: hallmarks
    path: resource:hallmarks
    unlabelled: [resource:pubmed-abstracts]
    batch: true   # the variants of `stack` then share their members
    models: &small
      [tfidf-svm, stack, fasttext, without-keywords, without-phrases,
       without-subwords, without-topics, without-edges, without-sentences, without-context]
  hallmarks-blurb:
    reader: hallmarks
    path: [resource:hallmarks, resource:blurb-train, resource:blurb-dev, resource:blurb-test]
    options: {keep_unmarked: true}
    unlabelled: [resource:pubmed-abstracts]
    levels: document
    models: [tfidf-svm, stack, fasttext, thorough]
  nicta:
    reader: pubmed-rct
    path: [resource:nicta-train, resource:nicta-dev, resource:nicta-test]
    unlabelled: [resource:pubmed-abstracts]
    levels: sentence
    batch: true
    models: *small
  newsgroups: {reader: newsgroups, path: "resource:newsgroups", models: &peers [tfidf-svm, stack, fasttext]}
  newsgroups-stripped:
    <<: &large
      batch: true
      models:
        [tfidf-svm, stack, fasttext, without-keywords, without-phrases, without-subwords,
         without-bayes, without-topics, without-edges]
      learning_curve: {models: [tfidf-svm, stack], budgets: [200], seeds: 5}
    reader: newsgroups
    path: resource:newsgroups
    options: {stripped: true}
  imdb: {<<: *large, reader: imdb, path: "resource:imdb"}
  openi:
    reader: openi
    path: resource:openi
    sections: [findings, impression]
    label_sample: 1000
    batch: true
    models: [tfidf-svm, stack, fasttext, without-self-training]
    learning_curve: {models: [tfidf-svm, stack, nbow-gm, multilevel], budgets: [50, 200]}
  bannach-brown: {path: "resource:bannach-brown", models: *peers}
  kitchenham: {path: "resource:kitchenham", models: *peers}

models:
  thorough: {family: stack, encoder: {}, effort: thorough}
  without-keywords: {family: stack, without: [keywords]}
  without-phrases: {family: stack, without: [phrases]}
  without-subwords: {family: stack, without: [subwords]}
  without-bayes: {family: stack, without: [bayes]}
  without-topics: {family: stack, without: [topics]}
  without-edges: {family: stack, without: [opening, closing]}
  without-self-training: {family: stack, without: [self-training]}
  without-sentences: {family: stack, without: [sentences]}
  without-context: {family: stack, without: [context]}
