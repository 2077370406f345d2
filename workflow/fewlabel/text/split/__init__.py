"""Divide labelled documents into training sets and test sets."""
