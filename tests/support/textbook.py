"""Networks as their papers write them, slow and obvious."""

import math

import numpy as np
import torch
from torch import nn


class PaddedNbow(nn.Module):
    """NBOW-GM-Attention, with padded rows and a matrix for each token, from a fast one."""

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
        lengths = np.diff(batch.bounds)
        grid = np.full((len(batch), lengths.max()), len(batch.types))
        grid[np.arange(lengths.max()) < lengths[:, None]] = batch.tokens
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


def wide_convolution(weights, values):
    """Equation 1 of Kalchbrenner et al. 2014: c_j = m · s_(j−m+1 : j), with zeros outside s."""
    width = len(weights)
    padded = nn.functional.pad(values, (width - 1, width - 1))
    return torch.stack([weights @ padded[j : j + width] for j in range(len(values) + width - 1)])


def k_max(values, k):
    """The k largest values in their order. A row that is too short is filled up with zeros."""
    places = sorted(sorted(range(len(values)), key=lambda place: -values[place].item())[:k])
    return nn.functional.pad(values[places], (0, k - len(places)))


def dcnn_logits(fast, words):
    """Section 3 of that paper, for one text and a row at a time, with a fast network's weights."""
    rows = [*fast.embeddings[words].T, *torch.zeros(fast.filling, len(words))]
    maps, layers = [rows], len(fast.convolutions)
    for number, layer in enumerate(fast.convolutions, 1):
        k = max(fast.top, math.ceil((layers - number) / layers * len(words)))
        height, following = len(maps[0]), []
        filters = layer.weight.unflatten(0, (height, -1))
        biases = layer.bias.unflatten(0, (height, -1))
        for output in range(filters.shape[1]):
            convolved = [
                biases[row, output]
                + sum(
                    wide_convolution(filters[row, output, given], earlier[row])
                    for given, earlier in enumerate(maps)
                )
                for row in range(height)
            ]
            folded = [convolved[row] + convolved[row + 1] for row in range(0, height, 2)]
            following.append([k_max(row, k).tanh() for row in folded])
        maps = following
    return fast.output(torch.cat([one[row] for row in range(len(maps[0])) for one in maps]))
