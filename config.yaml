# The defaults, which run the bundled example. Put your own settings in a file of your own, and
# give it with --configfile: mappings merge with these, and lists replace them.
# docs/configuration.md lists every key.

run: [example]        # the datasets to run
results_dir: results
work_dir: work        # intermediate files, logs and benchmarks

seed: 0
repeats: 1            # fits of each fold, with further seeds
folds: 4              # for data without a split of its own
inner_folds: 3        # within a training set, for a model's own choices
score_on: test        # `dev` leaves a fixed test split unread while you experiment
select_by: null       # average precision with a positive class, else micro-F1
bootstrap: 1000       # resamples behind each interval
device: cpu           # or cuda, for the neural models and encoders
effort: normal        # quick, normal or thorough: how much encoders are fine-tuned
encode_shards: 4
skip_models: []
final_model: true     # fit the selected model on all labelled data, and predict
quote_text: true      # false keeps your texts out of the report
learning_curve: {seeds: 3}   # 0 turns the curves off
review: {label_next: 50, target_recall: 0.95, confidence: 0.95}
study: null

datasets:
  example:
    path: bundled:example/abstracts.csv
    text: sentence
    label: topics
    document: abstract   # rows are the sentences of these documents
    predict: [bundled:example/new.csv]
    models: [bow-svm, tfidf-svm, nbow-gm, multilevel, stack]
    concepts: [clusters, example-lexicon]
    folds: 3
    learning_curve: {models: [tfidf-svm, stack], seeds: 2}

# A model is a family and its parameters. A list is a set of values to choose among.
models:
  bow-svm: {family: svm, weighting: binary, ngrams: [1], drop_stop_words: true, penalty: [l2, l1]}
  tfidf-svm: {family: svm, weighting: tfidf, ngrams: [1, 2], penalty: [l2, l1]}
  nbow-gm:   # held back strongly, and averaged, so that few labels give a steady model
    {family: nbow, mapping: gated, pooling: attention, attention_size: 32, drop_stop_words: false,
     dropout: 0.8, word_dropout: 0.3, adagrad_start: 3.0e-5, batch_size: 16, epochs: 12,
     min_steps: 400, keep_epoch: average}
  multilevel:
    family: multilevel
    features: [embed, class-sim, word-dist, mean, words]
    block_weights: {embed: 0.2, class-sim: 0.1, word-dist: 0.7, mean: 0.5}
    dense_weights: [1, 0.3]
    iterations: 6
  stack: {family: stack}
  stack-encoder: {family: stack, encoder: {}}
  student: {family: student}
  live: {family: live}
  encoder-svm: {family: encoder}
  fasttext: {family: fasttext}

# A dataset uses `trained` unless it names others.
vectors:
  trained: {source: word2vec, dimensions: 100}
  glove: {source: file, path: "resource:glove", member: glove.6B.300d.txt}

# A dataset uses `clusters` unless it names others.
concepts:
  clusters: {source: clusters, k: [50, 100, 150]}
  wordnet: {source: wordnet}
  umls: {source: lexicon, path: "resource:medmentions-lexicon", type_names: "resource:semantic-types"}
  example-lexicon: {source: lexicon, path: "bundled:example/lexicon.tsv"}
