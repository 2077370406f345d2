"""What every stage builds on: errors, the corpus, tasks, training sets and the estimator base."""
