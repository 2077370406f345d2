"""The families of classifiers, and the job that fits one and predicts its test set."""
