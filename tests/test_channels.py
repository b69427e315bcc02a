"""Channels that are only noise."""

import numpy as np
import pytest
import sprocket_ts as st
from numpy.testing import assert_array_equal
from small_models import (
    STREAMED_CASES,
    answers,
    each_model,
    fit_here,
    here_and_on_dask,
    sines,
    with_warnings,
)

SIGNAL = 4
NOISE = [0, 1, 2, 3, 5, 6, 7, 8, 9]


def among_noise(X, seed):
    """The channel of `X` as channel `SIGNAL`, among nine of white noise and random walks."""
    channels = np.random.default_rng(100 + seed).standard_normal((len(X), 10, X.shape[2]))
    channels[:, ::2] = channels[:, ::2].cumsum(axis=2)
    channels[:, SIGNAL] = X[:, 0]
    return channels


@each_model
def test_nine_channels_of_noise_are_named_and_cost_nothing(model):
    X, y = sines(60, noise=0.6)
    new, truth = sines(150, noise=0.6, seed=1)
    fitted, causes = with_warnings(fit_here, model, among_noise(X, 0), y)
    assert list(fitted.ignored_channels_) == NOISE
    assert [cause.channel for cause in causes] == [0]
    assert fitted.score(among_noise(new, 1), truth) >= fit_here(model, X, y).score(new, truth) - 0.02


@each_model
@pytest.mark.filterwarnings("ignore:.*the model ignores it")
def test_ignored_channels_change_no_answer_even_after_saving(model, tmp_path):
    X, y = sines(45)
    fitted = fit_here(model, among_noise(X, 0), y)
    fitted.save(tmp_path / "model")
    loaded = st.load(tmp_path / "model")
    assert list(loaded.ignored_channels_) == NOISE

    other_noise = among_noise(X, 1)
    other_noise[:, NOISE] *= 1e6
    assert_array_equal(answers(loaded, other_noise), answers(fitted, among_noise(X, 0)))
    with pytest.raises(ValueError, match="10"):
        answers(loaded, X)


@here_and_on_dask
def test_a_streamed_fit_ignores_noise(fit):
    X, y = sines(STREAMED_CASES, length=20)
    new, truth = sines(150, length=20, seed=1)
    fitted, causes = with_warnings(fit, st.MiniRocketClassifier(168), among_noise(X, 0), y)
    assert list(fitted.ignored_channels_) == NOISE
    assert len(causes) == 1
    assert fitted.score(among_noise(new, 1), truth) > 0.95


@each_model
def test_channels_that_all_predict_are_all_kept(model):
    assert len(fit_here(model, *sines(45, channels=6)).ignored_channels_) == 0


def pair_that_matters_together(seed, with_hint):
    """Two channels of noise that are equal in class 0 and opposite in class 1, and perhaps a weak third."""
    random = np.random.default_rng(seed)
    y = np.arange(150) % 2
    X = random.standard_normal((150, 3, 32))
    X[:, 1] = X[:, 0] * (1 - 2 * y[:, None])
    if with_hint:
        X[:, 2] += 0.3 * y[:, None]
    return X, y


@pytest.mark.parametrize("with_hint", [False, True])
def test_channels_that_matter_only_together_are_kept(with_hint):
    fitted = fit_here(st.MiniRocketClassifier(840), *pair_that_matters_together(0, with_hint))
    assert not {0, 1} & set(fitted.ignored_channels_)
    assert fitted.score(*pair_that_matters_together(1, with_hint)) > 0.95
