"""What the words transform learns, and how it counts series of other lengths."""

import numpy as np
import pytest
import reference
import sprocket_ts as st
from numpy.testing import assert_allclose
from reference_words import coefficients


def walks(cases, length):
    return np.random.default_rng(0).standard_normal((cases, 1, length)).cumsum(axis=2)


def test_bits_split_the_coefficients_that_vary_most():
    X = walks(20, 80)
    state = st.Words(20, random_state=0).fit(X).state_
    prepared = reference.prepare(X, X, False)[:, 0]
    for index, bits in enumerate(state["bits"].tolist()):
        window = int(state["points"][index]), int(state["dilations"][index])
        for view, series in enumerate([prepared, np.diff(prepared)]):
            every = np.concatenate([coefficients(x, *window) for x in series])
            chosen = every[:, state["coefficients"][index, view, :bits]]
            assert chosen.var(axis=0).min() > 0.7 * np.sort(every.var(axis=0))[-bits]
            thresholds = state["thresholds"][index, view, :bits]
            if index % 2 == 0:
                assert_allclose((chosen > thresholds).mean(axis=0), 0.5, atol=0.1)
            else:
                middles = (chosen.min(axis=0) + chosen.max(axis=0)) / 2
                assert np.median(abs(thresholds - middles) / np.ptp(chosen, axis=0)) < 0.1


@pytest.mark.parametrize(
    ("cases", "length", "most"), [(9, 2, 4), (9, 10, 10), (249, 100, 24), (250, 99, 44), (250, 100, 84)]
)
def test_windows_grow_with_the_training_set(cases, length, most):
    points = st.Words(600, random_state=0).fit(walks(cases, length)).state_["points"]
    assert (points.min(), points.max()) == (4, most)


@pytest.mark.parametrize("length", [1, 7, 50, 333])
def test_counts_are_scaled_to_the_fitted_length(length):
    fitted = st.Words(5, lengths="own", random_state=0).fit(walks(6, 50))
    assert_allclose(fitted.transform(walks(2, length)).sum(axis=1), 5 * (50 + 49), rtol=1e-5)
