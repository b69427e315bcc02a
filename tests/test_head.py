"""The ridge head, alone and within a model."""

import numpy as np
import pytest
import reference
import sprocket_ts as st
from conftest import name_of, seeded, waves
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.linear_model import Ridge, RidgeClassifierCV, RidgeCV
from sklearn.metrics import log_loss, recall_score
from sprocket_ts import _core

ALPHAS = np.logspace(-4, 2, 13)


def ridge(X, Y, weights=None, alphas=ALPHAS, threads=2):
    return _core.ridge(
        X.astype("f4"), Y, np.ones(len(X)) if weights is None else weights, alphas, (threads, None)
    )


def problem(cases, features):
    random = np.random.default_rng(cases)
    X = (random.standard_normal((cases, features)) / features**0.5 + 0.1).astype("f4").astype(float)
    return (
        X,
        X @ random.standard_normal((features, 3)) + 0.3 * random.standard_normal((cases, 3)),
        random.uniform(0.2, 3, cases),
    )


def refits(X, Y, weights, alpha, cases):
    fits = (Ridge(alpha).fit(*(np.delete(part, case, axis=0) for part in (X, Y, weights))) for case in cases)
    return np.array([fit.predict(X[[case]])[0] for fit, case in zip(fits, cases, strict=True)])


@pytest.mark.parametrize(
    "shape", [(2, 5), (3, 1), (30, 30), (48, 90), (49, 48), (97, 300), (260, 145), (500, 1100), (2200, 60)]
)
def test_matches_scikit_learn_and_explicit_refits(shape):
    X, Y, weights = problem(*shape)
    coefficients, intercepts, alpha, left_out = ridge(X, Y, weights)
    theirs = RidgeCV(ALPHAS if len(X) > 2 else [alpha]).fit(X, Y, weights)
    assert alpha == theirs.alpha_
    assert_allclose(np.c_[coefficients, intercepts], np.c_[theirs.coef_, theirs.intercept_], atol=1e-8)
    cases = [0, len(X) // 2, len(X) - 1]
    assert_allclose(left_out[cases], refits(X, Y, weights, alpha, cases), atol=1e-7)
    assert_array_equal(ridge(X, Y, weights, threads=1)[0], coefficients)


@pytest.mark.parametrize(
    "X",
    [
        np.eye(150),
        np.tile(np.eye(60), (3, 4)),
        np.tile(np.eye(50), (6, 3)),
        np.ones((120, 130)),
        np.outer(range(200), np.ones(160)) / 256,
    ],
    ids=["equal eigenvalues", "repeated rows, wide", "repeated rows, tall", "constant", "rank one"],
)
def test_structured_features(X):
    _, Y, weights = problem(len(X), 2)
    for alpha in (1e-4, 1.0):
        assert_allclose(
            ridge(X, Y, weights, [alpha])[3][[0, 77]], refits(X, Y, weights, alpha, [0, 77]), atol=1e-5
        )


@pytest.mark.parametrize("shape", [(1500, 10_000), (6000, 2000)])
def test_large_problems_lose_nothing_to_single_precision_products(shape):
    X, Y, weights = problem(*shape)
    fast, exact = ridge(X, Y, weights), ridge(X, Y, weights, [1e-30, *ALPHAS])  # a tiny alpha forces f64
    assert fast[2] == exact[2]
    assert 0 < np.abs(fast[3] - exact[3]).max() < 1e-3


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_weight_two_fits_like_a_repeated_row(shape):
    X, Y, _ = problem(*shape)
    rows, weights = [0, *range(len(X))], np.r_[2, np.ones(len(X) - 1)]
    assert_allclose(ridge(X, Y, weights, [0.1])[0], ridge(X[rows], Y[rows], alphas=[0.1])[0], atol=1e-12)


def head_inputs(model, train, X):
    shares = np.array([2 if isinstance(member, st.MultiRocket) else 1 for member in model.transforms_])
    blocks = [
        reference.scaled_features(member, train, X, not hasattr(model, "classes_"))
        for member in model.transforms_
    ]
    return [
        np.hstack(
            [block[side] * share**0.5 for block, share in zip(blocks, shares / shares.sum(), strict=True)]
        )
        for side in (0, 1)
    ]


@pytest.mark.parametrize("classes", [2, 3])
def test_classifiers_are_their_features_under_scikit_learns_ridge(ridge_classifier, classes):
    X, y = waves(70, noise=1.2)
    y, weights = y % classes, np.linspace(0.5, 1.5, 50)
    model = ridge_classifier.fit(X[:50], y[:50], weights)
    known, new = head_inputs(model, X[:50], X[50:])
    theirs = RidgeClassifierCV(ALPHAS, store_cv_results=True).fit(known, y[:50], weights)
    assert model.alpha_ == pytest.approx(theirs.alpha_)
    assert_allclose(model.decision_function(X[50:]), theirs.decision_function(new), atol=2e-3)

    def per_class(scores):
        return np.c_[-scores, scores] if classes == 2 else scores

    aims = 2 * np.eye(classes)[y[:50]][:, classes == 2 :] - 1
    left_out = per_class(refits(known, aims, weights, model.alpha_, range(50)))
    smoothed = np.where(np.eye(classes)[y[:50]], 1 - 1 / 52, 1 / 52 / (classes - 1))
    best = minimize_scalar(
        lambda f: -weights @ (smoothed * log_softmax(f * left_out, axis=1)).sum(axis=1), bounds=(0.01, 100)
    )
    assert_allclose(
        model.predict_proba(X[50:]),
        softmax(best.x * per_class(theirs.decision_function(new)), axis=1),
        atol=3e-3,
    )


@pytest.mark.parametrize(
    "model", [st.SprocketRegressor(64), st.EnsembleRegressor([st.Hydra(8), st.Quant()])], ids=["one", "two"]
)
def test_regressors_are_their_features_under_scikit_learns_ridge(model):
    X, y = waves(70)
    Y = np.c_[y, X[:, 0].max(axis=1)]
    model = seeded(model).fit(X[:50], Y[:50])
    known, new = head_inputs(model, X[:50], X[50:])
    assert_allclose(model.predict(X[50:]), RidgeCV(ALPHAS).fit(known, Y[:50]).predict(new), atol=2e-3)
    in_a_tiny_unit = seeded(model).fit(X[:50], Y[:50] * 1e-200).predict(X[50:])
    assert_allclose(in_a_tiny_unit * 1e200, model.predict(X[50:]), atol=1e-6)


@pytest.mark.parametrize("member", [st.KGMTP(1860), st.Words(8), st.Shapelets(70)], ids=name_of)
def test_each_scaling_gives_the_head_what_its_twin_does(member):
    X, y = waves(70, noise=1.2)
    X[60:] *= 2  # so that many features are past the limit of clipping
    model = seeded(st.EnsembleClassifier(member, alphas=[0.1])).fit(X[:50], y[:50])
    known, new = head_inputs(model, X[:50], X[50:])
    theirs = RidgeClassifierCV([0.1]).fit(known, y[:50])
    assert_allclose(model._plain_scores(X[50:]), theirs.decision_function(new), atol=1e-4)


def test_repeats_and_the_unit_of_weights_change_nothing(ridge_classifier):
    X, y = waves(40, noise=1)
    expected = ridge_classifier.fit(X[:30], y[:30]).predict_proba(X[30:])
    assert_allclose(
        ridge_classifier.fit(X[:30].repeat(2, axis=0), y[:30].repeat(2)).predict_proba(X[30:]), expected
    )
    assert_allclose(ridge_classifier.fit(X[:30], y[:30], np.full(30, 1e-6)).predict_proba(X[30:]), expected)
    odd = [*X[:30], *(1e6 * X[30:, :, :9])]
    assert_allclose(ridge_classifier.fit(odd, y, np.arange(40) < 30).predict_proba(X[30:]), expected)


def test_weights_rescue_a_rare_class():
    X, y = waves(3000, 1, noise=1.6)
    train = np.r_[np.flatnonzero(y == 0)[:190], np.flatnonzero(y == 1)[:10]]

    def fit(weights=None, **params):
        return st.MiniRocketClassifier(840, random_state=0, alphas=[10], **params).fit(
            X[train], y[train], weights
        )

    rare = X[y == 1][10:]
    balanced, by_hand = fit(class_weight="balanced"), fit(np.where(y[train], 19, 1))
    assert_allclose(balanced.predict_proba(rare), by_hand.predict_proba(rare))
    assert_allclose(fit(class_weight={1: 19}).predict_proba(rare), by_hand.predict_proba(rare))
    assert (
        recall_score(np.ones(len(rare)), balanced.predict(rare))
        > recall_score(np.ones(len(rare)), fit().predict(rare)) + 0.2
    )


def test_noise_gives_even_probabilities_that_agree_with_the_scores(ridge_classifier):
    X, y = np.random.default_rng(0).standard_normal((400, 30)), np.arange(400) % 2
    model = ridge_classifier.fit(X[:200], y[:200])
    assert log_loss(y[200:], model.predict_proba(X[200:])) < np.log(2) + 0.04
    assert_array_equal(model.predict(X[200:]), model.decision_function(X[200:]) > 0)
