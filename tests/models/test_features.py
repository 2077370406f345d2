"""Features and solvers against small independent calculations."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from fewlabel.core.metrics import Task
from fewlabel.models.linear.svm import Mixed, fit_svms
from fewlabel.text.cluster.global_kmeans import grow, squared_distances
from fewlabel.text.features import class_similarity
from fewlabel.text.features.class_similarity import class_distances, class_word_lists
from fewlabel.text.features.negation import negated
from fewlabel.text.features.ngrams import Ngrams, Tfidf
from fewlabel.text.features.occurrences import ABSENT, count
from fewlabel.text.features.subwords import subword_keys
from fewlabel.text.vectors.words import unit_rows
from support import synthetic
from support.stages import corpus_of, prepare


def transport(source, target, costs):
    rows, columns = costs.shape
    sums = np.vstack([np.kron(np.eye(rows), np.ones(columns)), np.tile(np.eye(columns), rows)])
    return linprog(costs.ravel(), A_eq=sums, b_eq=[*source, *target]).fun


def test_exact_class_sim_is_the_optimal_transport():
    vectors = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    texts = sparse.csr_array(np.array([[2, 1, 0, 1, 0], [0, 0, 0, 0, 0]], np.float32))
    lists = [(np.array([1, 2, 4]), np.array([0.5, 0.25, 0.25], np.float32))]
    costs = np.linalg.norm(vectors[[0, 1, 3], None] - vectors[[1, 2, 4]], axis=2)
    expected = transport([0.5, 0.25, 0.25], [0.5, 0.25, 0.25], costs)
    assert class_distances(texts, vectors, lists, True)[:, 0] == pytest.approx([expected, 0], 1e-5)


@pytest.fixture
def problem():
    draw = np.random.default_rng(1)
    vectors = unit_rows(draw.normal(size=(200, 50)).astype(np.float32))
    texts = sparse.csr_array(draw.poisson(0.08, (40, 200)).astype(np.float32))
    return texts, vectors, class_word_lists(draw.poisson(0.5, (3, 200)), 60)


def test_fast_class_sim_ranks_as_the_exact_one(problem):
    fast, exact = (class_distances(*problem, exact) for exact in (False, True))
    assert spearmanr(fast.ravel(), exact.ravel()).statistic > 0.98


def test_an_unfinished_transport_is_an_error(problem, monkeypatch):
    monkeypatch.setattr(class_similarity, "MAX_SIMPLEX_STEPS", 1)
    with pytest.raises(UserWarning, match="numItermax"):
        class_distances(*problem, True)


def test_class_lists_leave_out_words_of_over_four_fifths_of_the_classes():
    counts = np.array([[9, 1, 3], [9, 1, 0], [9, 1, 0], [9, 1, 0], [9, 0, 2]])
    words, weights = class_word_lists(counts, 10)[0]
    assert (words.tolist(), weights.tolist()) == ([2, 1], [0.75, 0.25])


def test_word_dist_is_the_cosine_of_each_word_in_the_classs_dictionary(tmp_path):
    prepared = prepare(synthetic.save(synthetic.documents(120), tmp_path / "data.csv"), tmp_path)
    context, _ = prepared.fold()
    features = context.fitted(prepared.dataset.models["multilevel"].features_of())
    embedding, text = features.embedding_, "heartab voab heartab lungab unheard"
    for at, matrix in enumerate(features.word_distances(corpus_of(text), "document")):
        expected, centre = np.zeros(matrix.shape[1]), embedding.classes_[at]
        for word in ["voab", *{f"{synthetic.CLASSES[at]}ab"} & set(text.split())]:
            vector = embedding.words_[place := embedding.vocabulary_.index_.place(word)]
            seen = context.training.labelled.targets["document"][:, at]
            if word in " ".join(np.array(context.training.labelled.corpus.texts)[seen]).lower():
                expected[place] = vector @ centre / np.linalg.norm(vector) / np.linalg.norm(centre)
        assert expected.any()
        assert matrix.toarray()[0] == pytest.approx(expected, abs=1e-5)


def test_global_kmeans_gives_every_k_and_is_as_good_as_restarts():
    draw = np.random.default_rng(0)
    points = (draw.normal(size=(12, 5)).repeat(50, 0) * 3 + draw.normal(size=(600, 5))).astype("f")
    solutions = list(grow(points, 12, seed=0))
    errors = [squared_distances(points, centres).min(0).sum() for centres in solutions]
    assert [len(centres) for centres in solutions] == list(range(1, 13))
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1.01 * KMeans(12, n_init=10, random_state=0).fit(points).inertia_


def test_tfidf_agrees_with_scikit_learn():
    texts = ["red fish blue fish", "one fish two fish red fish", "blue whale"]
    corpus = corpus_of(*texts)
    ngrams = Ngrams(order=2, min_count=1).fit(corpus)
    counts = count(ngrams.occurrences(corpus, 2), corpus.bounds("document"), ngrams.width(2))
    ours = Tfidf().fit(counts).transform(counts)
    theirs = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-6)


@pytest.mark.parametrize("class_weight", ["none", "balanced"])
def test_the_dense_solver_agrees_with_liblinear(class_weight):
    draw = np.random.default_rng(0)
    matrix = draw.normal(size=(300, 12)) * (draw.random((300, 12)) < np.repeat([0.2, 1], 6))
    wanted = matrix @ draw.normal(size=12) + draw.normal(size=300) > 2
    design = Mixed(sparse.csr_array(matrix[:, :6]), matrix[:, 6:])
    ours = fit_svms([design], wanted[:, None], Task(["a"], True, None, ""), 0.1, "l2", class_weight)
    theirs = LinearSVC(C=0.1, class_weight={"none": None}.get(class_weight, class_weight)).fit(
        matrix, wanted
    )
    assert design @ ours.weights[0] + ours.biases[0] == pytest.approx(
        theirs.decision_function(matrix), abs=0.05
    )


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("No effusion, edema or mass. Heart enlarged.", "effusion , edema or mass"),
        ("It isn't large but round", "large"),
        ("Negative for masses; negative feedback", "for masses"),
        ("Nodule seen", ""),
    ],
)
def test_the_scope_of_negation(text, scope):
    corpus = corpus_of("certainly not", text)
    assert " ".join(corpus.words.forms[form] for form in corpus.forms[negated(corpus)]) == scope


def test_words_share_the_keys_of_the_character_ngrams_that_they_share():
    keys, bounds = subword_keys(["cardiac", "cardio", "a"])
    first, second, third = (set(own) - {ABSENT} for own in np.split(keys, bounds[1:-1]))
    assert (len(first), len(third)) == (6, 1)
    assert len(first & second) == len([" car", "card", "ardi"])
