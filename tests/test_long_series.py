"""SPROCKET pools the activations of long series."""

from itertools import pairwise

import numpy as np
import pytest
import reference
import sprocket_ts as st
from numpy.testing import assert_allclose

POOLS = 512


def drift_and_hiss(cases, length):
    """A channel that changes slowly, and one of noise."""
    noise = np.random.default_rng(length).standard_normal((cases, 2, length))
    return np.stack([noise[:, 0].cumsum(axis=1), noise[:, 1]], axis=1)


def pooled(activation, by_size, gain=1.0):
    bounds = np.arange(POOLS + 1) * len(activation) // POOLS
    pools = [activation[start:end] for start, end in pairwise(bounds)]
    if by_size:
        return [gain * np.sqrt(np.mean(pool**2)) for pool in pools]
    return [pool.mean() for pool in pools]


def pooled_features(fitted, x, radius):
    state = fitted.state_
    features = []
    kernels = zip(reference.random_kernels(state), state["prototype_rows"], strict=True)
    for number, ((dilation, units), rows) in enumerate(kernels):
        by_size = state["pooled_by_size"][number]
        of_case = [pooled(reference.convolve(x[c], w, dilation), by_size) for c, w in units]
        for prototype, gains in zip(
            state["prototype_series"][rows], state["prototype_gains"][rows], strict=True
        ):
            of_prototype = [
                pooled(reference.convolve(prototype[c], w, dilation), by_size, gains[c]) for c, w in units
            ]
            features.append(st.distance(of_case, of_prototype, fitted.distance, radius))
    return features


@pytest.mark.parametrize(
    ("length", "metric", "window", "radius"),
    [(1025, "msm", "sqrt", 22), (5003, "dtw", 40, 5), (9000, "twe", 0.01, 5)],
)
def test_pooled_features_match_numpy(length, metric, window, radius):
    X = drift_and_hiss(10, length)
    fitted = st.Sprocket(14, metric, window=window, random_state=0).fit(X[:9])
    assert set(fitted.state_["pooled_by_size"]) == {0, 1}
    [x] = reference.prepare(X[:9], X[9:], normalize=False)
    assert_allclose(fitted.transform(X[9:])[0], pooled_features(fitted, x, radius), rtol=1e-2)


@pytest.mark.parametrize(("selection", "gain"), [("blend", 3**0.5), ("random", 1)])
def test_prototypes_regain_the_vibration_that_blending_cancelled(selection, gain):
    X = np.random.default_rng(0).standard_normal((9, 1, 4000))
    assert_allclose(st.Sprocket(30, selection=selection).fit(X).state_["prototype_gains"], gain, rtol=0.05)


@pytest.mark.parametrize("settings", [{"activation_std": None}, {"distance": "euclidean"}], ids=repr)
def test_these_are_left_whole_and_exact(settings):
    X = drift_and_hiss(10, 1500)
    fitted = st.Sprocket(4, selection="random", random_state=0, **settings).fit(X[:9])
    assert_allclose(fitted.transform(X[9:]), reference.transform(fitted, X[:9], X[9:]), rtol=2e-4)


def test_bursts_of_a_fast_carrier_are_told_apart():
    y = np.arange(60) % 2
    random = np.random.default_rng(0)
    periods = np.where(y, 300, 450)[:, None]
    since_burst = (np.arange(12_000) + random.uniform(0, periods)) % periods
    X = 2 * np.exp(-since_burst / 30) * np.sin(1.2 * since_burst) + random.standard_normal((60, 12_000))
    assert st.SprocketClassifier(64, random_state=0).fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9


def test_a_slow_bump_under_heavy_noise_is_found():
    y = np.arange(80) % 2
    bumps = np.exp(-(((np.arange(5_000) - np.where(y, 2_000, 2_600)[:, None]) / 200) ** 2))
    X = 0.4 * bumps + np.random.default_rng(0).standard_normal(bumps.shape)
    assert st.SprocketClassifier(64, random_state=0).fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.9
