"""Clusters of word vectors, for a range of K."""
