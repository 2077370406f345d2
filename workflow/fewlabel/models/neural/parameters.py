"""The parameters that all neural families have."""

from typing import Literal

from fewlabel.core.estimator import Count, Positive, Share
from fewlabel.models.classifier import Classifier
from fewlabel.text.vectors.words import WordVectors


class NeuralParameters(Classifier):
    """How a network reads text, and how it is trained."""

    vectors: WordVectors
    """The word vectors that the embeddings start from, by name. By default, the dataset's."""
    embeddings: Literal["updated", "fixed"] = "updated"
    """Whether training changes the word vectors."""
    min_count: Count = 2
    """Rarer words become UNK."""
    max_tokens: Count | None = None
    """Cut texts after this many words, stop words aside. The fit counts the texts that it cuts."""
    drop_stop_words: bool = True
    """Leave out stop words and punctuation. Negations always stay."""
    dropout: Share = 0.3
    """The rate of dropout."""
    word_dropout: Share = 0.0
    """The share of the tokens that each epoch leaves out."""
    batch_size: Count = 32
    """Rows in a step."""
    optimiser: Literal["adagrad", "adam"] = "adagrad"
    """The update rule."""
    learning_rate: Positive = 0.1
    """Its learning rate."""
    adagrad_start: Positive = 1e-20
    """AdaGrad's sum of squared gradients before the first step. A larger one spares rare words."""
    output_gain: Positive = 1.0
    """Scales the output layer's initial weights on trained inputs, which then learn faster."""
    epochs: Count = 40
    """The most passes over the training rows."""
    min_steps: Count = 1
    """A small training set gets more passes, so that there are at least this many steps."""
    keep_epoch: Literal["dev", "training-loss", "average"] = "dev"
    """Keep the best epoch on dev data or by training loss, or the mean of the later weights.

    The mean needs no dev data. It is trained on all rows, and calibrated on inner folds.
    """
    patience: Count = 5
    """With `keep_epoch: dev`, stop after this many epochs without gain."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where to train. By default, the config's `device`."""
