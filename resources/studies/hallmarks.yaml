# The two baselines and one model from each paper, on the 1,580 abstracts of Baker et al. 2016.
run: [hallmarks]
results_dir: results/hallmarks
work_dir: work/hallmarks
learning_curve: {seeds: 0}

datasets:
  hallmarks:
    reader: hallmarks
    path: resource:hallmarks
    unlabelled: [resource:pubmed-abstracts]
    concepts: [clusters, wordnet]
    models: [bow-svm, tfidf-svm, nbow-gm, multilevel]
