"""Fast paths against their obvious peers."""

import numpy as np
import torch
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.svm import LinearSVC

from bench.data import first_fold, gated, timed
from fewlabel import TextClassifier
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.models.linear.svm import fit_svms, margins
from fewlabel.models.neural import optimise
from fewlabel.models.neural.batches import Examples
from fewlabel.models.saved.model import fit_model
from fewlabel.pipeline.memory import build_model
from fewlabel.text.cluster.global_kmeans import grow, squared_distances
from fewlabel.text.features.class_similarity import (
    class_distances,
    class_word_lists,
    discriminating,
)
from fewlabel.text.features.occurrences import count
from fewlabel.text.vectors.words import unit_rows
from support.textbook import PaddedNbow

GLOVE_50 = "glove.6B.50d.txt.gz"


def class_sim():
    """Default CLASS-SIM on a Hallmarks training set, both levels, against a loop over `ot.emd2`,
    which is timed on every 100th row."""
    models, context = first_fold("hallmarks", "hallmarks")
    features = context.fitted(models["multilevel"].features_of())
    lists = class_word_lists(features.class_counts_, features.max_class_words)
    vectors, levels = unit_rows(features.embedding_.words_), []
    for level in ("document", "sentence"):
        counts = features.word_counts(context.training.labelled.corpus, level)
        levels.append(sparse.csr_array(counts * discriminating(features.class_counts_)))
        levels[-1].eliminate_zeros()
    for exact in (False, True):  # compile and import
        class_distances(levels[0][:1], vectors, lists, exact)
    # Both levels at once, as the `features` stage has it.
    both = sparse.vstack(levels, "csr")
    found, ours = timed(class_distances, both, vectors, lists, False, features.iterations)
    theirs = 0
    for name, texts, fast in zip(
        ("documents", "sentences"), levels, np.split(found, [levels[0].shape[0]]), strict=True
    ):
        sample = np.flatnonzero(np.diff(texts.indptr))[::100]
        slow, seconds = timed(class_distances, texts[sample], vectors, lists, True)
        theirs += 100 * seconds
        yield (
            f"Spearman with exact, {name}",
            f"{spearmanr(fast[sample].ravel(), slow.ravel()).statistic:.4f}",
        )
    yield "times faster", f"{theirs / ours:.0f}"


def k_means():
    """Global k-means for every K up to 200 on 30,000 GloVe words, against `KMeans(n_init=10)` at
    K = 50, 60, ..., 200, whose time is scaled up from K = 50, 120 and 200."""
    models, context = first_fold("liu2017", "newsgroups-stripped", GLOVE_50)
    points, sample = (
        unit_rows(context.fitted(models["nbow"].vectors).matrix_[:30_000]),
        (50, 120, 200),
    )
    solutions, ours = timed(lambda: list(grow(points, 200, seed=0)))
    times = []
    for k in sample:
        peer, seconds = timed(KMeans(k, n_init=10, random_state=0).fit, points)
        error = squared_distances(points, solutions[k - 1]).min(0).sum(dtype=float)
        times.append(seconds)
        yield f"error above the peer's at K = {k}", f"{error / peer.inertia_ - 1:.2%}"
    yield "times faster", f"{np.interp(range(50, 201, 10), sample, times).sum() / ours:.1f}"


def nbow():
    """An epoch of NBOW-GM-Attention with 120 clusters, against the padded textbook form, which is
    timed on 10 random batches. The vectors are GloVe's of 50 dimensions: with 300, one padded batch
    takes over 20 GB."""
    for dataset in ("newsgroups-stripped", "imdb"):
        model, context = gated(dataset, GLOVE_50, epochs=2)
        fitted, labelled = model.fit(context, "document"), context.training.train_and_dev()[0]
        examples = Examples(fitted._pack(labelled.corpus)[0], labelled.targets["document"])
        padded = PaddedNbow(fitted._network)
        rows = np.random.default_rng(0).permutation(len(labelled))[: 10 * model.batch_size]
        batch = examples.texts.take(rows[:8])
        gap = (padded.eval()(batch) - fitted._network.eval()(batch)).abs().max().item()
        optimiser = torch.optim.Adagrad(padded.parameters(), model.learning_rate)
        epochs = optimise.TorchEpochs(padded, [optimiser], False)
        _, seconds = timed(epochs.run, examples, rows, model.batch_size, None)
        ratio = seconds * len(labelled) / len(rows) / fitted.facts_["epoch_seconds"][-1]
        yield f"times faster, {dataset}", f"{ratio:.0f}"
        yield f"largest difference in a logit, {dataset}", f"{gap:.0e}"


def stack():
    """`stack` on a Hallmarks training set: its fit on both levels, and its predictions of whole
    abstracts against those of the default encoder with a linear head, timed on 100."""
    models, context = first_fold("benchmarks", "hallmarks")
    model, fit = timed(fit_model, "stack", models["stack"], context, {}, Cleaning())
    _, baseline = timed(fit_model, "tfidf-svm", models["tfidf-svm"], context, {}, Cleaning())
    yield "fit, in times that of tfidf-svm", f"{fit / baseline:.1f} ({fit:.0f} s)"
    few = context.with_training(context.training.restricted(np.arange(0, 1000, 50)))
    encoder = fit_model(
        "encoder", build_model("encoder-svm", {}, None, "quick"), few, {}, Cleaning()
    )
    texts = context.training.unlabelled.texts[:4000]
    ours, theirs = (
        len(own) / timed(each.predict, own)[1]
        for each, own in ((model, texts), (encoder, texts[::40]))
    )
    yield "times as many abstracts a second", f"{ours / theirs:.0f}"


def refit():
    """`TextClassifier("stack")` on 2,200 abstracts of Hallmarks and PubMed: a fit with 190 labels,
    against a refit once 10 more of them have labels."""
    training = first_fold("benchmarks", "hallmarks")[1].training
    texts = [*training.labelled.corpus.texts[:200], *training.unlabelled.texts[:2000]]
    labels = training.labelled.targets["document"][:200, -2]
    model = TextClassifier("stack").fit(texts[:40], labels[:40])  # imports
    first, second = (timed(model.fit, texts[:n], labels[:n], texts[n:])[1] for n in (190, 200))
    yield "times faster than the first fit", f"{first / second:.1f} ({second:.2f} s)"


def dense_svm():
    """The SVM for dense rows against `LinearSVC` with the same loss and tolerance, on the mean
    GloVe vectors of stripped 20 Newsgroups, one class against the rest."""
    models, context = first_fold("liu2017", "newsgroups-stripped", GLOVE_50)
    vectors, labelled = context.fitted(models["nbow"].vectors), context.training.labelled
    words = count(
        [vectors.index_.find_tokens(labelled.corpus)],
        labelled.corpus.bounds("document"),
        len(vectors.index_),
    )
    rows, gold = words @ vectors.matrix_, labelled.targets["document"]
    rows, task = (
        unit_rows(unit_rows(rows) - unit_rows(rows).mean(0)),
        context.training.tasks["document"],
    )
    fit_svms([rows[::50]], gold[::50], task, 1.0, "l2", "none")  # compile
    planes, ours = timed(fit_svms, [rows], gold, task, 1.0, "l2", "none")
    for dual in (True, False):
        peer = LinearSVC(dual=dual, tol=0.1 if dual else 0.01, max_iter=100, random_state=0)
        peer, theirs = timed(peer.fit, rows, gold.argmax(1))
        same = peer.predict(rows) == margins([rows], planes.weights, planes.biases).argmax(1)
        solver = "dual" if dual else "primal"
        yield (
            f"times faster than its {solver} solver",
            f"{theirs / ours:.1f} ({same.mean():.1%} same)",
        )


BENCHMARKS = [class_sim, k_means, nbow, stack, refit, dense_svm]
