"""Classifiers that are a neural network. Only the network modules import torch."""
