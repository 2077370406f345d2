"""The shares of the classes, from a random sample of labels and a model's predictions."""
