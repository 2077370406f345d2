"""What a small sample says about the sizes of the classes."""

import numpy as np

from fewlabel.models.calibration import softmax

# Classes are of very unequal size if the standard deviation of their sizes is over this times
# the mean, as it is for shares of 80, 15 and 5%.
VERY_UNEQUAL = 0.9


def imbalance(gold: np.ndarray) -> tuple[float, float]:
    """The variance of the classes' log sizes that is real, and the part that sampling explains."""
    counts = gold.sum(0) + 0.5
    noise = float(np.mean(1 / counts))
    return max(float(np.log(counts).var(ddof=int(len(counts) > 1))) - noise, 0), noise


def has_rare_classes(gold: np.ndarray) -> bool:
    """Whether there are over two classes, of more unequal size than chance explains."""
    counts = gold.sum(0)
    beyond_chance = counts.var() - counts.mean()
    return bool(len(counts) > 2 and beyond_chance > (VERY_UNEQUAL * counts.mean()) ** 2)


def class_shares(gold: np.ndarray) -> np.ndarray:
    """Each class's share, pulled towards the others only as far as chance explains their gaps."""
    real, noise = imbalance(gold)
    return softmax(np.log(gold.sum(0, keepdims=True) + 0.5) * real / (real + noise))[0]


def with_shares(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The softmax, with each class's column scaled until its mean is that class's share."""
    soft = softmax(logits).astype(np.float32)
    for _ in range(20):
        soft *= shares / (soft.mean(0) + 1e-9)
        soft /= soft.sum(1, keepdims=True)
    return soft
