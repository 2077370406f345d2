# Liu et al. 2017, "Leveraging linguistic resources for improving
# neural text classification": Tables 1 to 4, and the K sweep of Figures 3 and 4.
# docs/results/liu2017.md has the findings.
#
# One dataset at a time: --config 'run=[openi]'. Several seeds: --config repeats=5.
run:
  [openi, newsgroups-stripped, imdb, newsgroups-no-headers-footers, newsgroups-no-headers, newsgroups]
results_dir: results/liu2017
work_dir: work/liu2017
select_by: accuracy
final_model: false
learning_curve: {seeds: 0}

datasets:
  newsgroups-stripped:
    <<: &general
      vectors: glove
      repeats: {nbow: 3, nbow-gm-attention-glove+wordnet: 3}
      models:
        [nbow-fixed, nbow, dcnn, svm-unigram, svm-unigram+glove, svm-unigram+wordnet,
         svm-unigram+glove+wordnet, nbow-dm-fixed-glove, nbow-dm-fixed-wordnet,
         nbow-dm-fixed-glove+wordnet, nbow-gm-fixed-glove, nbow-gm-fixed-wordnet,
         nbow-gm-fixed-glove+wordnet, nbow-dm-fixed-attention-glove,
         nbow-dm-fixed-attention-wordnet, nbow-dm-fixed-attention-glove+wordnet,
         nbow-gm-fixed-attention-glove, nbow-gm-fixed-attention-wordnet,
         nbow-gm-fixed-attention-glove+wordnet, nbow-dm-glove, nbow-dm-wordnet,
         nbow-dm-glove+wordnet, nbow-gm-glove, nbow-gm-wordnet, nbow-gm-glove+wordnet,
         nbow-dm-attention-glove, nbow-dm-attention-wordnet, nbow-dm-attention-glove+wordnet,
         nbow-gm-attention-glove, nbow-gm-attention-wordnet, nbow-gm-attention-glove+wordnet,
         cnn-gm-glove+wordnet, rnn-gm-glove+wordnet, nbow-gm-attention-glove+wordnet+dev-stop,
         nbow-gm-attention-glove120+wordnet, nbow-same-start]
    reader: newsgroups
    path: resource:newsgroups
    options: {stripped: true}
    differences: Headers, footers and quotations are removed, which the paper's scores suggest.
  imdb:
    <<: *general
    reader: imdb
    path: resource:imdb
    differences: >-
      If the archive has `train/unsup`, as the publisher's does, those reviews count towards the
      vocabulary. The paper does not mention them.
  # The paper does not say how it cleans the posts. These keep more of them.
  newsgroups: &whole
    reader: newsgroups
    path: resource:newsgroups
    vectors: glove
    models: [nbow-fixed, nbow, svm-unigram, nbow-gm-attention-glove120+wordnet]
  newsgroups-no-headers: {<<: *whole, options: {remove: [headers]}}
  newsgroups-no-headers-footers: {<<: *whole, options: {remove: [headers, footers]}}
  openi:
    reader: openi
    path: resource:openi
    sections: [findings, impression]
    scrub: true
    label_sample: 1000
    folds: 10
    vectors: trained
    batch: true
    repeats: {nbow: 3, nbow-gm-attention-all: 3}
    differences: >-
      1,000 Open-i chest X-ray reports, normal or abnormal, stand in for the private CT reports,
      and the other Open-i reports for the unlabelled ones. The word vectors start from skip-gram on
      both, where the paper trains them from random values.
    models:
      [nbow-fixed, nbow, dcnn, svm-unigram, svm-unigram+glove, svm-unigram+wordnet,
       svm-unigram+glove+wordnet, svm-unigram+metamap, svm-unigram+all, nbow-dm-fixed-glove,
       nbow-dm-fixed-wordnet, nbow-dm-fixed-glove+wordnet, nbow-dm-fixed-metamap,
       nbow-dm-fixed-all, nbow-gm-fixed-glove, nbow-gm-fixed-wordnet, nbow-gm-fixed-glove+wordnet,
       nbow-gm-fixed-metamap, nbow-gm-fixed-all, nbow-dm-fixed-attention-glove,
       nbow-dm-fixed-attention-wordnet, nbow-dm-fixed-attention-glove+wordnet,
       nbow-dm-fixed-attention-metamap, nbow-dm-fixed-attention-all, nbow-gm-fixed-attention-glove,
       nbow-gm-fixed-attention-wordnet, nbow-gm-fixed-attention-glove+wordnet,
       nbow-gm-fixed-attention-metamap, nbow-gm-fixed-attention-all, nbow-dm-glove,
       nbow-dm-wordnet, nbow-dm-glove+wordnet, nbow-dm-metamap, nbow-dm-all, nbow-gm-glove,
       nbow-gm-wordnet, nbow-gm-glove+wordnet, nbow-gm-metamap, nbow-gm-all,
       nbow-dm-attention-glove, nbow-dm-attention-wordnet, nbow-dm-attention-glove+wordnet,
       nbow-dm-attention-metamap, nbow-dm-attention-all, nbow-gm-attention-glove,
       nbow-gm-attention-wordnet, nbow-gm-attention-glove+wordnet, nbow-gm-attention-metamap,
       nbow-gm-attention-all, cnn-gm-all, rnn-gm-all]

concepts:
  glove:
    source: clusters
    vectors: glove
    k: [50, 70, 90, 120, 150, 170, 200]
  glove120: {source: clusters, vectors: glove, k: [120]}

# Two models sweep K on dev data, one for each mapping. All others take their K.
models:
  nbow-same-start: &nbow
    <<: &protocol
      {dropout: 0.3, batch_size: 32, optimiser: adagrad, learning_rate: 0.01, epochs: 10,
       keep_epoch: training-loss}
    family: nbow
    mapping: none
    pooling: mean
    attention_size: 32
    concepts: []
    # The paper leaves these open. They are chosen for the models with concepts, which all have
    # them: see the benchmark `gap`. This NBOW is no row of the paper's, but a control for those.
    output_gain: 10
    adagrad_start: 3.0e-6
  # The baselines have their own: see the benchmarks `nbow-settings` and `dcnn-settings`.
  nbow: &baseline {<<: *nbow, adagrad_start: 1.0e-20}
  nbow-fixed: {<<: *baseline, embeddings: fixed}
  dcnn: {<<: *protocol, family: dcnn, maps: [4], widths: [3], max_tokens: null}

  nbow-dm-attention-glove: &dm {<<: *nbow, mapping: direct, pooling: attention, concepts: [glove]}
  nbow-gm-attention-glove: &gm {<<: *nbow, mapping: gated, pooling: attention, concepts: [glove]}

  svm-unigram: &svm {family: svm, weighting: tfidf, ngrams: [1], drop_stop_words: true}
  svm-unigram+glove: &svm-k {<<: *svm, choices_from: nbow-gm-attention-glove, concepts: [glove]}
  svm-unigram+wordnet: {<<: *svm-k, concepts: [wordnet]}
  svm-unigram+glove+wordnet: {<<: *svm-k, concepts: [glove, wordnet]}
  svm-unigram+metamap: {<<: *svm-k, concepts: [umls]}
  svm-unigram+all: {<<: *svm-k, concepts: [glove, wordnet, umls]}

  nbow-gm-attention-wordnet: &gm-attention-k
    {<<: *gm, choices_from: nbow-gm-attention-glove, concepts: [wordnet]}
  nbow-gm-attention-glove+wordnet: {<<: *gm-attention-k, concepts: [glove, wordnet]}
  nbow-gm-attention-glove+wordnet+dev-stop:
    {<<: *gm-attention-k, concepts: [glove, wordnet], keep_epoch: dev, patience: 3}
  nbow-gm-attention-glove120+wordnet: {<<: *gm, concepts: [glove120, wordnet]}
  nbow-gm-attention-metamap: {<<: *gm-attention-k, concepts: [umls]}
  nbow-gm-attention-all: {<<: *gm-attention-k, concepts: [glove, wordnet, umls]}

  nbow-dm-attention-wordnet: &dm-attention-k
    {<<: *dm, choices_from: nbow-dm-attention-glove, concepts: [wordnet]}
  nbow-dm-attention-glove+wordnet: {<<: *dm-attention-k, concepts: [glove, wordnet]}
  nbow-dm-attention-metamap: {<<: *dm-attention-k, concepts: [umls]}
  nbow-dm-attention-all: {<<: *dm-attention-k, concepts: [glove, wordnet, umls]}

  nbow-gm-glove: &gm-k
    {<<: *gm-attention-k, pooling: mean, concepts: [glove]}
  nbow-gm-wordnet: {<<: *gm-k, concepts: [wordnet]}
  nbow-gm-glove+wordnet: {<<: *gm-k, concepts: [glove, wordnet]}
  nbow-gm-metamap: {<<: *gm-k, concepts: [umls]}
  nbow-gm-all: {<<: *gm-k, concepts: [glove, wordnet, umls]}

  nbow-dm-glove: &dm-k
    {<<: *dm-attention-k, pooling: mean, concepts: [glove]}
  nbow-dm-wordnet: {<<: *dm-k, concepts: [wordnet]}
  nbow-dm-glove+wordnet: {<<: *dm-k, concepts: [glove, wordnet]}
  nbow-dm-metamap: {<<: *dm-k, concepts: [umls]}
  nbow-dm-all: {<<: *dm-k, concepts: [glove, wordnet, umls]}

  nbow-gm-fixed-attention-glove: &gm-fixed-attention-k
    {<<: *gm-attention-k, embeddings: fixed, concepts: [glove]}
  nbow-gm-fixed-attention-wordnet: {<<: *gm-fixed-attention-k, concepts: [wordnet]}
  nbow-gm-fixed-attention-glove+wordnet: {<<: *gm-fixed-attention-k, concepts: [glove, wordnet]}
  nbow-gm-fixed-attention-metamap: {<<: *gm-fixed-attention-k, concepts: [umls]}
  nbow-gm-fixed-attention-all: {<<: *gm-fixed-attention-k, concepts: [glove, wordnet, umls]}

  nbow-dm-fixed-attention-glove: &dm-fixed-attention-k
    {<<: *dm-attention-k, embeddings: fixed, concepts: [glove]}
  nbow-dm-fixed-attention-wordnet: {<<: *dm-fixed-attention-k, concepts: [wordnet]}
  nbow-dm-fixed-attention-glove+wordnet: {<<: *dm-fixed-attention-k, concepts: [glove, wordnet]}
  nbow-dm-fixed-attention-metamap: {<<: *dm-fixed-attention-k, concepts: [umls]}
  nbow-dm-fixed-attention-all: {<<: *dm-fixed-attention-k, concepts: [glove, wordnet, umls]}

  nbow-gm-fixed-glove: &gm-fixed-k
    {<<: *gm-attention-k, embeddings: fixed, pooling: mean, concepts: [glove]}
  nbow-gm-fixed-wordnet: {<<: *gm-fixed-k, concepts: [wordnet]}
  nbow-gm-fixed-glove+wordnet: {<<: *gm-fixed-k, concepts: [glove, wordnet]}
  nbow-gm-fixed-metamap: {<<: *gm-fixed-k, concepts: [umls]}
  nbow-gm-fixed-all: {<<: *gm-fixed-k, concepts: [glove, wordnet, umls]}

  nbow-dm-fixed-glove: &dm-fixed-k
    {<<: *dm-attention-k, embeddings: fixed, pooling: mean, concepts: [glove]}
  nbow-dm-fixed-wordnet: {<<: *dm-fixed-k, concepts: [wordnet]}
  nbow-dm-fixed-glove+wordnet: {<<: *dm-fixed-k, concepts: [glove, wordnet]}
  nbow-dm-fixed-metamap: {<<: *dm-fixed-k, concepts: [umls]}
  nbow-dm-fixed-all: {<<: *dm-fixed-k, concepts: [glove, wordnet, umls]}

  cnn-gm-glove+wordnet: &cnn
    {<<: *gm-attention-k, context: convolution, context_size: 100, max_tokens: 400,
     concepts: [glove, wordnet]}
  cnn-gm-all: {<<: *cnn, concepts: [glove, wordnet, umls]}
  rnn-gm-glove+wordnet: &rnn {<<: *cnn, context: recurrence, max_tokens: 200}
  rnn-gm-all: {<<: *rnn, concepts: [glove, wordnet, umls]}

study:
  paper: liu2017
  published: bundled:published/liu2017.csv
  metric: accuracy
  differences:
    "*metamap": Semantic types come from a lexicon of MedMentions, not from MetaMap.
    "*[-+]all": Semantic types come from a lexicon of MedMentions, not from MetaMap.
    "svm-*": The SVM has TF-IDF weights, and is tuned on inner folds.
    "[ndcr][bcn]*": >-
      Dropout has one mask for all of a word's tokens in a batch. Negations are not among the stop
      words.
    "*glove": &clusters >-
      The clusters come from a fast form of global k-means, on the 30,000 commonest words. K is
      chosen on dev data among seven values.
    "*glove+*": *clusters
    "*[+-]all": *clusters
    "*glove120*": The clusters come from a fast form of global k-means, on the 30,000 commonest words.
    dcnn: The paper gives no shape. This one has a single layer of 4 feature maps, 3 wide.
    "cnn-*": Texts are cut after 400 words.
    "rnn-*": Texts are cut after 200 words.
  departures:
    nbow-gm-attention-glove+wordnet+dev-stop: The epoch is chosen on dev data, not by training loss.
    nbow-gm-attention-glove120+wordnet: K is not chosen, but is the paper's best for 20 Newsgroups.
    newsgroups: The posts are whole.
    newsgroups-no-headers: Only the headers are removed.
    newsgroups-no-headers-footers: Headers and footers are removed, and quotations stay.
  # A claim is judged by the mean over all pairs of models that differ in that one respect.
  claims:
    - claim: Concepts help
      averaged: true
      pairs:
        - ['nbow-[dg]m-fixed-(?!attention).*', nbow-fixed]
        - ['nbow-[dg]m-(?!attention|fixed).*', nbow]
    - claim: Concepts help updated embeddings
      averaged: true
      pairs: [['nbow-[dg]m-(?!attention|fixed).*', nbow]]
    - claim: The same, if NBOW starts as the others do
      averaged: true
      pairs: [['nbow-[dg]m-(?!attention|fixed).*', nbow-same-start]]
    - claim: Gated mapping beats direct mapping
      averaged: true
      pairs: [['nbow-gm-(.*)', 'nbow-dm-\1']]
    - claim: Attention helps
      averaged: true
      pairs: [['(.*)-attention-(.*)', '\1-\2']]
    - claim: Updating the embeddings helps
      averaged: true
      pairs: [['(nbow(?:-[dg]m)?)((?!-fixed).*)', '\1-fixed\2']]
    - claim: Context layers help
      pairs: [['[cr]nn-gm-(.*)', 'nbow-gm-attention-\1']]
