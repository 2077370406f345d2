"""The stages that turn texts into tokens, folds, concepts, vectors and features."""
