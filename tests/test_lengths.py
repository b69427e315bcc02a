"""Unequal lengths, each pooled over its own, and very long series."""

import numpy as np
import pytest
import reference
import sprocket_ts as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from small_models import STREAMED_CASES, answers, each_model, fit_here, here_and_on_dask, sines

TRANSFORMERS = [
    st.Sprocket(20),
    st.Rocket(60),
    st.MiniRocket(168),
    st.MultiRocket(168),
    st.Hydra(4),
    st.Quant(),
]


def cut(X, shortest):
    """The cases at lengths from `shortest` up, which say nothing of their classes."""
    lengths = np.random.default_rng(0).integers(shortest, X.shape[2] + 1, len(X))
    return [case[:, :length] for case, length in zip(X, lengths, strict=True)]


def padded(cases):
    X = np.full((len(cases), len(cases[0]), max(case.shape[1] for case in cases)), np.nan)
    for row, case in zip(X, cases, strict=True):
        row[:, : case.shape[1]] = case
    return X


def steady(cases, length, seed=0):
    return np.random.default_rng(seed).standard_normal((cases, 2, length))


def drifting(cases, length, seed=0):
    return steady(cases, length, seed) + np.linspace(-2, 2, length)


def scaled(train, case):
    """`case` in the deviations of the training series' own points, from their mean."""
    points = np.concatenate(train, axis=1)
    return (case - points.mean(axis=1, keepdims=True)) / points.std(axis=1, keepdims=True)


@pytest.mark.parametrize("length", [25, 40, 131])
@pytest.mark.parametrize(
    ("transformer", "twin"),
    [
        (st.MiniRocket(168), reference.minirocket),
        (st.Rocket(60, "circular", normalize=False), reference.rocket),
    ],
    ids=["MiniRocket", "Rocket"],
)
def test_kernels_pool_over_the_own_length(transformer, twin, length):
    train = cut(drifting(12, 24), 20)
    fitted = clone(transformer).set_params(random_state=0).fit(train)
    case = drifting(1, length, seed=1)[0]
    close = np.isclose(fitted.transform([case])[0], twin(fitted, scaled(train, case), None), atol=1e-4)
    # A count jumps where an activation equals its bias but for rounding.
    assert close.mean() > 0.99


def windows_of(case, length, extension):
    """The fewest evenly spaced windows that cover `case`, which is first extended if it is short."""
    case = np.pad(case, [(0, 0), (0, max(0, length - case.shape[1]))], extension)
    count = -(-case.shape[1] // length)
    starts = np.linspace(0, case.shape[1] - length, count).astype(int)
    return [case[:, start : start + length] for start in starts]


@pytest.mark.parametrize("length", [5, 59, 97, 200])
@pytest.mark.parametrize(("series", "extension"), [(steady, "wrap"), (drifting, "constant")])
def test_quant_extends_a_short_series_and_averages_a_long_one(series, extension, length):
    train = cut(series(12, 70), 60)
    fitted = st.Quant().fit(train)
    case = series(1, length, seed=1)[0]
    windows = windows_of(scaled(train, case), fitted.length_, extension)
    expected = np.mean([reference.quant(fitted, window, None) for window in windows], axis=0)
    assert_allclose(fitted.transform([case])[0], expected, atol=2e-4)


def test_sprocket_averages_a_long_series_over_windows():
    fitted = st.Sprocket(20, random_state=0).fit(cut(drifting(12, 40), 30))
    case = steady(1, 101, seed=1)[0]
    windows = windows_of(case, fitted.length_, "constant")
    assert_allclose(fitted.transform([case])[0], fitted.transform(windows).mean(axis=0), rtol=1e-5)


@pytest.mark.parametrize("series", [steady, drifting])
@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
def test_features_are_the_same_alone_in_a_list_and_padded(transformer, series):
    fitted = clone(transformer).fit(cut(series(12, 70), 50))
    cases = [series(1, length, seed)[0] for seed, length in enumerate([300, 1, 2, 9, 60, 9, 61])]
    alone = np.concatenate([fitted.transform([case]) for case in cases])
    assert np.isfinite(alone).all()
    assert_array_equal(fitted.transform(cases), alone)
    assert_array_equal(fitted.transform(padded(cases)), alone)


@each_model
@pytest.mark.filterwarnings("ignore:.*unlike")
def test_much_shorter_and_longer_recordings_are_still_recognised(model):
    X, y = sines(45, length=120)
    fitted = fit_here(model, cut(X, 100), y)
    for length in (60, 400):
        assert fitted.score(*sines(45, length, seed=1)) > 0.85, length


def test_the_length_of_steady_series_is_no_feature_if_it_only_hints_at_the_class():
    X, y = sines(60, length=120)
    lengths = np.random.default_rng(0).integers(80, 110, 60) + 5 * y
    cases = [case[:, :length] for case, length in zip(X, lengths, strict=True)]
    assert not any("length_feature" in name for name in fit_here(st.HydraClassifier(4), cases, y).state_)


@each_model
@pytest.mark.filterwarnings("ignore:.*unlike", "ignore:.*the model ignores it")
def test_a_length_that_tells_the_class_is_used(model):
    def cases(seed):
        return [case[:, : 30 + 30 * (number % 2)] for number, case in enumerate(steady(60, 60, seed))]

    y = np.arange(60) % 2
    assert fit_here(model, cases(0), y).score(cases(1), y) > 0.7


@each_model
def test_one_short_series_fails_no_fold(model):
    X, y = sines(30)
    cases = list(X)
    cases[5] = cases[5][:, :40]
    scores = cross_val_score(clone(model).set_params(random_state=0), cases, y, cv=3, error_score="raise")
    assert scores.mean() > 0.8


@each_model
def test_a_wrong_window_size_is_refused_after_a_fit_on_one_length(model):
    fitted = fit_here(model, *sines(12))
    with pytest.raises(ValueError, match=r"96.*48|48.*96"):
        answers(fitted, sines(6, length=96)[0])


@here_and_on_dask
def test_a_streamed_fit_pools_over_own_lengths(fit):
    X, y = sines(STREAMED_CASES, length=40)
    fitted = fit(st.MiniRocketClassifier(168), padded(cut(X, 30)), y)
    assert fitted.score(*sines(90, length=200, seed=1)) > 0.95


@pytest.mark.parametrize("activation_std", [3.0, None])
def test_wdtw_features_do_not_vanish_on_long_series(tmp_path, activation_std):
    X, y = sines(18, length=5_000)
    model = st.SprocketClassifier(48, "wdtw", window=3, activation_std=activation_std)
    fitted = fit_here(model, X[:12], y[:12])
    assert fitted.transforms_[0].transform(X[12:]).min() > 1e-9
    assert fitted.score(X[12:], y[12:]) > 0.8
    fitted.save(tmp_path / "model")
    assert_array_equal(st.load(tmp_path / "model").predict_proba(X[12:]), fitted.predict_proba(X[12:]))
