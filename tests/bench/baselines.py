"""Liu et al.'s baselines: their own settings, and what their word vectors can give."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from bench.data import first_fold, rows_of_test_split
from fewlabel.core import metrics
from fewlabel.evaluate.bootstrap import wilson
from fewlabel.models.neural.batches import pack
from support.stages import carve

# What the paper leaves open, as the study sets it for the models with concepts.
SHARED = {"output_gain": 10, "adagrad_start": 3e-6}
USUAL = {"output_gain": 1, "adagrad_start": 1e-20}


def _accuracy(model, rows):
    return metrics.score(model.task_, rows.targets["document"], model.predict(rows.corpus))


def _scores(dataset, name, changes):
    """A model's accuracy on a quarter of the training set, and on the rows that it learned from."""
    models, context = first_fold("liu2017", dataset)
    training, apart = carve(context.training)
    fitted = models[name].clone(**changes).fit(context.with_training(training), "document")
    return _accuracy(fitted, apart), _accuracy(fitted, training.train_and_dev()[0])


def dcnn_settings():
    """DCNN on a quarter of the 20 Newsgroups training set, and in brackets on its training rows."""
    small, wide = {"maps": (1, 1), "widths": (5, 3)}, {"maps": (4,), "widths": (3,)}
    for name, changes in {
        "two layers of one map, started as the bag of words is": small | SHARED,
        "two layers of one map": small | USUAL,
        "the same, at five times the paper's learning rate": small
        | USUAL
        | {"learning_rate": 0.05},
        "two layers of 2 and 4 maps, 3 wide": {"maps": (2, 4), "widths": (3, 3)} | USUAL,
        "one layer of 4 maps, 3 wide": wide | USUAL,
        "the same, on whole texts": wide | USUAL | {"max_tokens": None},
    }.items():
        changes = {"max_tokens": 200} | changes
        yield name, "{:.1f} ({:.1f})".format(*_scores("newsgroups-stripped", "dcnn", changes))


def nbow_settings():
    """NBOW on a quarter of each training set: 20 Newsgroups, IMDB, and their mean."""
    for name, gains in (("nbow-fixed", [1]), ("nbow", [1, 10, 30])):
        for gain in gains:
            for start in (1e-20, 3e-6):
                changes = {"output_gain": gain, "adagrad_start": start}
                news, imdb = (
                    _scores(dataset, name, changes)[0]
                    for dataset in ("newsgroups-stripped", "imdb")
                )
                yield (
                    f"{name}: scale {gain}, sum from {start:f}".rstrip("0").rstrip("."),
                    f"{news:.1f} and {imdb:.1f}, mean {(news + imdb) / 2:.1f}",
                )


def _converged(vocabulary, embeddings, parts):
    """Logistic regression on the mean vectors of the training, dev and test rows, with C chosen on
    dev. Gives its accuracy on the test rows and on its own."""
    data = []
    for rows in parts:
        texts = pack(vocabulary.transform(rows.corpus), [], rows.corpus.bounds("document"), None)[0]
        words, shape = texts.types[texts.tokens, 0], (len(texts), len(embeddings))
        counts = sparse.csr_array((np.ones(len(words)), words, texts.bounds), shape)
        means = counts @ embeddings / np.diff(texts.bounds)[:, None]
        data.append((means, rows.targets["document"].argmax(1)))
    train, dev, test = data
    fits = [
        LogisticRegression(C=c, tol=1e-5, max_iter=5000).fit(*train) for c in (0.3, 1, 3, 10, 30)
    ]
    assert all(fit.n_iter_.max() < fit.max_iter for fit in fits), "a fit has not converged"
    best = max(fits, key=lambda fit: fit.score(*dev))
    return _described(100 * best.score(*test), len(test[1]), 100 * best.score(*train))


def _described(accuracy, count, on_training):
    low, high = 100 * np.array(wilson(accuracy / 100, count))
    return f"{accuracy:.1f} ({low:.1f}–{high:.1f}); {on_training:.1f} on its training rows"


def fixed_vectors():
    """What fixed vectors can give on the test split of 20 Newsgroups, and the words they lack."""
    dataset = "newsgroups-stripped"
    models, context = first_fold("liu2017", dataset)
    nbow = models["nbow-fixed"].clone().fit(context, "document")
    parts = train, _, test = *context.training.train_and_dev(), rows_of_test_split(dataset)
    yield (
        "`nbow-fixed`",
        _described(_accuracy(nbow, test), len(test.corpus), _accuracy(nbow, train)),
    )
    vocabulary, words = nbow.vocabulary_, nbow.vocabulary_.index_.words
    yield "converged, on the same means", _converged(vocabulary, nbow.weights_["embeddings"], parts)

    stand_in = context.fitted(nbow.vectors)
    glove = first_fold("liu2017", dataset, "glove.6B.50d.txt.gz")[1].fitted(nbow.vectors)
    tokens = train.corpus.forms[~train.corpus.words.stop[train.corpus.forms]]
    for name, vectors in (("the stand-in", stand_in), ("GloVe 6B", glove)):
        lacking = (vectors.index_.find(train.corpus.words.forms) < 0)[tokens]
        yield (
            f"training tokens that {name} lacks, stop words aside",
            f"{lacking.sum():,} of {len(tokens):,} ({lacking.mean():.1%})",
        )
    yield (
        "converged, on GloVe 6B 50d",
        _converged(vocabulary, glove.initial_embeddings(words, 0), parts),
    )
    shared = np.where(stand_in.index_.find(words) < 0, "", words).tolist()
    yield (
        "the same, without the words that the stand-in lacks",
        _converged(vocabulary, glove.initial_embeddings(shared, 0), parts),
    )


BENCHMARKS = [dcnn_settings, nbow_settings, fixed_vectors]
