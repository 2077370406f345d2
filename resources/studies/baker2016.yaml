# Baker, Kiela and Korhonen 2016, "Robust text classification for sparsely labelled data using
# multi-level embeddings": Tables 1 to 5. docs/results/baker2016.md has the findings.
#
# One dataset at a time: --config 'run=[nicta]'. Add pubmed-rct to `run` if you can download it.
# The handcrafted rows need spaCy: see envs/spacy.yaml.
run:
  [hallmarks, hallmarks-wikipedia, nicta, hallmarks-by-sentence, hallmarks-marked,
   hallmarks-marked-by-sentence]
results_dir: results/baker2016
work_dir: work/baker2016
folds: 4
inner_folds: 5
final_model: false
learning_curve: {seeds: 0}

datasets:
  hallmarks:
    <<: &hallmarks {reader: hallmarks, path: "resource:hallmarks", max_unlabelled_words: 1200000}
    unlabelled: ["resource:pubmed-abstracts"]
    models:
      [sgns, cbow, bow, convnet, handcrafted, semi-emb-dist, semi-word-dist, semi-class-sim,
       embed-independent, embed, class-sim, word-dist, embed+class-sim, embed+word-dist,
       class-sim+word-dist, embed+class-sim+word-dist, embed+class-sim+word-dist+test-text]
  hallmarks-wikipedia:
    <<: *hallmarks
    unlabelled: ["resource:wikipedia"]
    models: [sgns, cbow, convnet, semi-class-sim, embed+class-sim+word-dist]
  # Three other ways to score the sentences, which the paper does not rule out.
  hallmarks-by-sentence:
    <<: &reading
      <<: *hallmarks
      unlabelled: ["resource:pubmed-abstracts"]
      levels: sentence
      models: [bow, embed+class-sim+word-dist]
    options: {sentences_apart: true}
  hallmarks-marked:
    <<: *reading
    options: {marked_sentences_only: true}
  hallmarks-marked-by-sentence:
    <<: *reading
    options: {marked_sentences_only: true, sentences_apart: true}
  nicta:
    <<: &roles
      reader: pubmed-rct
      use_split: false
      multi_label: true
      levels: sentence
      unlabelled: ["resource:pubmed-abstracts"]
      max_unlabelled_words: 600000
      models:
        [sgns, cbow, bow, convnet, handcrafted-roles, semi-emb-dist, semi-word-dist,
         semi-class-sim, embed-independent, embed, class-sim, word-dist, embed+class-sim,
         embed+word-dist, class-sim+word-dist, embed+class-sim+word-dist,
         embed+class-sim+word-dist+location]
    path: ["resource:nicta-train", "resource:nicta-dev", "resource:nicta-test"]
    differences: NICTA-PIBOSO, with six other roles and one to a sentence, stands in for the corpus of Guo et al.
  pubmed-rct:
    <<: *roles
    path: ["resource:pubmed-rct-train", "resource:pubmed-rct-dev", "resource:pubmed-rct-test"]
    label_sample: 1000
    differences: 1,000 abstracts of PubMed 20k RCT, with one zone to a sentence, stand in for the corpus of Guo et al.

vectors:
  sgns: {source: word2vec, algorithm: sgns, dimensions: 200}
  cbow: {source: word2vec, algorithm: cbow, dimensions: 200}

models:
  sgns:
    <<: &svm {search: grid, c: [0.1, 1, 10, 100], penalty: [l2], class_weight: [none]}
    family: composed
    vectors: sgns
  cbow: {<<: *svm, family: composed, vectors: cbow}
  bow: {<<: *svm, family: svm, weighting: binary, ngrams: [1], drop_stop_words: true}
  convnet: {family: convnet, vectors: sgns}
  handcrafted: {<<: *svm, family: handcrafted, concepts: [umls]}
  handcrafted-roles: {<<: *svm, family: handcrafted, roles: true}
  semi-emb-dist: {family: distance, measure: emb-dist}
  semi-word-dist: {family: distance, measure: word-dist}
  semi-class-sim: {family: distance, measure: class-sim}
  embed-independent:
    <<: &blocks {<<: *svm, family: multilevel, norm: [l2, l1], dense_weights: null}
    features: [embed]
    joint: false
  embed: {<<: *blocks, features: [embed]}
  class-sim: {<<: *blocks, features: [class-sim]}
  word-dist: {<<: *blocks, features: [word-dist]}
  embed+class-sim: {<<: *blocks, features: [embed, class-sim]}
  embed+word-dist: {<<: *blocks, features: [embed, word-dist]}
  class-sim+word-dist: {<<: *blocks, features: [class-sim, word-dist]}
  embed+class-sim+word-dist: {<<: *blocks, features: [embed, class-sim, word-dist]}
  # Not a row of the paper's, but another reading of its last one.
  embed+class-sim+word-dist+test-text:
    <<: *blocks
    features: [embed, class-sim, word-dist]
    embedding: {test_text: true}
  embed+class-sim+word-dist+location:
    <<: *blocks
    features: [embed, class-sim, word-dist, location]

study:
  paper: baker2016
  published: bundled:published/baker2016.csv
  metric: micro_f1
  differences:
    convnet: One network has an output for each class, where the paper has a network for each.
    handcrafted: >-
      spaCy, WordNet's verb categories and semantic types from MedMentions replace the paper's
      tools. The corpus has no MeSH terms or chemicals.
    handcrafted-roles: spaCy and WordNet's verb categories replace the paper's tools.
    "embed*": &embedding >-
      Negative sampling stands in for the softmax of equation 2. The embedding leaves out stop words,
      and skips common words at random.
    "class-sim*": *embedding
    word-dist: *embedding
    "semi-*-*": *embedding
    "semi-*": The embedding sees nine tenths of the training labels, and the thresholds the rest.
    "*embed*": Training rows get their vectors as new text does, by inference without labels.
    "*class-sim*": CLASS-SIM is approximated by Sinkhorn's iterations, on at most 1,000 words of a class.
  departures:
    embed+class-sim+word-dist+test-text: The embedding also learns from the test documents' text, with no class.
    hallmarks-by-sentence: An abstract's sentences are spread over the folds.
    hallmarks-marked: Only the sentences that have a hallmark are learned from and scored.
    hallmarks-marked-by-sentence: >-
      Only the sentences that have a hallmark are learned from and scored, and an abstract's are
      spread over the folds.
  claims:
    - claim: Joint training beats independent training
      pairs: [[embed, embed-independent]]
    - claim: The feature types add up
      pairs:
        - [embed+class-sim, embed]
        - [embed+class-sim, class-sim]
        - [embed+word-dist, embed]
        - [embed+word-dist, word-dist]
        - [class-sim+word-dist, class-sim]
        - [class-sim+word-dist, word-dist]
        - [embed+class-sim+word-dist, embed+class-sim]
        - [embed+class-sim+word-dist, embed+word-dist]
        - [embed+class-sim+word-dist, class-sim+word-dist]
    - claim: The full model beats the baselines
      pairs:
        - [embed+class-sim+word-dist, sgns]
        - [embed+class-sim+word-dist, cbow]
        - [embed+class-sim+word-dist, bow]
        - [embed+class-sim+word-dist, convnet]
        - [embed+class-sim+word-dist, handcrafted]
        - [embed+class-sim+word-dist+location, handcrafted-roles]
    - claim: The full and semi-supervised models lose less under domain variation
      shifted: {hallmarks: hallmarks-wikipedia}
      pairs:
        - [embed+class-sim+word-dist, sgns]
        - [embed+class-sim+word-dist, cbow]
        - [embed+class-sim+word-dist, convnet]
        - [semi-class-sim, sgns]
        - [semi-class-sim, cbow]
        - [semi-class-sim, convnet]
    - claim: Location helps with sentence roles
      pairs: [[embed+class-sim+word-dist+location, embed+class-sim+word-dist]]
