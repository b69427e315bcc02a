"""How shapelets are drawn, and their features on series that strain f32."""

import numpy as np
import pytest
import reference
import sprocket_ts as st
from numpy.testing import assert_allclose
from reference_shapelets import blend_members, squared_distances


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape)


@pytest.mark.parametrize(("channels", "length"), [(1, 5), (1, 60), (4, 45)])
def test_shapelets_are_cut_from_blends(channels, length):
    X = noise(12, channels, length)
    state = st.Shapelets(150, random_state=0).fit(X).state_
    train = reference.prepare(X, X, False)
    blends = [reference.blend(train[cases]) for cases in blend_members(state)]
    assert state["blend_sizes"].min() >= 3
    for shapelet, blend in enumerate(state["blends"]):
        assert squared_distances(state, shapelet, blends[blend]).min() < 1e-8


def test_thresholds_are_low_quantiles_of_an_example():
    X = noise(3, 2, 200)
    state = st.Shapelets(96, random_state=0).fit(X).state_
    train = reference.prepare(X, X, False)
    for shapelet, threshold in enumerate(state["thresholds"].flat):
        bounds = [np.quantile(squared_distances(state, shapelet, x), [0.05, 0.1]) for x in train]
        assert any(low - 1e-3 <= threshold <= high + 1e-4 for low, high in bounds)


def test_groups_are_drawn_as_defined():
    state = st.Shapelets(32_000, random_state=0).fit(noise(3, 1, 165)).state_
    assert state["normalized"].mean() == pytest.approx(0.8, abs=0.03)
    assert np.mean(state["dilations"] == 1) == pytest.approx(1 / np.log2(16.4), abs=0.03)
    assert state["dilations"].max() == 16


@pytest.mark.parametrize("ripple", [0, 0.01])
def test_distances_are_precise_on_plateaus(ripple):
    X = np.repeat(noise(12, 1, 4), 30, axis=2) + ripple * noise(12, 1, 120)
    fitted = st.Shapelets(200, random_state=0).fit(X[:10])
    expected = reference.transform(fitted, X[:10], X[10:])
    assert_allclose(fitted.transform(X[10:])[:, ::3], expected[:, ::3], atol=1e-3)


def test_a_short_series_is_compared_as_it_is():
    X = noise(12, 1, 90).cumsum(axis=2)
    fitted = st.Shapelets(100, lengths="own", random_state=0).fit(X)
    short = X[:2, :, :25]
    assert_allclose(fitted.transform(short), reference.transform(fitted, X, short), atol=2e-4)
