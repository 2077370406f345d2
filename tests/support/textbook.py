"""NBOW-GM-Attention as the paper writes it: padded rows, and a matrix for each token."""

import numpy as np
import torch
from torch import nn


class PaddedNbow(nn.Module):
    """Takes its weights from a fast network with gated mapping and attention."""

    def __init__(self, fast):
        super().__init__()
        self.rate = fast.dropout_rate
        self.embeddings = nn.Parameter(fast.embeddings.detach().clone())
        self.gates = nn.ParameterList(own.weight.detach().clone() for own in fast.mappings)
        self.biases = nn.ParameterList(own.bias.detach()[:, 0].clone() for own in fast.mappings)
        self.query = nn.Parameter(fast.attention.query.detach().clone())
        self.project, self.output = (
            nn.Linear(own.in_features, own.out_features)
            for own in (fast.attention.project, fast.output)
        )
        self.project.load_state_dict(fast.attention.project.state_dict())
        self.output.load_state_dict(fast.output.state_dict())

    def forward(self, batch):
        grid = batch.padded()
        real = torch.from_numpy(grid < len(batch.types))
        tokens = torch.from_numpy(batch.types[np.minimum(grid, len(batch.types) - 1)])
        words = nn.functional.embedding(tokens[..., 0], self.embeddings)
        words = nn.functional.dropout(words, self.rate, self.training)
        vectors = [words]
        for at, (gates, biases) in enumerate(zip(self.gates, self.biases, strict=True), 1):
            matrices = nn.functional.embedding(tokens[..., at], gates.flatten(1))
            product = words.unsqueeze(2) @ matrices.unflatten(2, gates.shape[1:])
            vectors.append(torch.tanh(product.squeeze(2) + biases[tokens[..., at]]))
        hidden = torch.cat(vectors, 2)
        scores = torch.tanh(self.project(hidden)) @ self.query
        weights = scores.masked_fill(~real, -torch.inf).softmax(1)
        return self.output((weights.unsqueeze(2) * hidden).sum(1))
