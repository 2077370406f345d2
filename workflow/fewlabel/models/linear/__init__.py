"""Classifiers that are a linear SVM for each class, over some features."""
