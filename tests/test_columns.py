"""A wide table's columns must keep their order, whatever their names and however many there are."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from conftest import output, waves
from numpy.testing import assert_array_equal

NAMES = {
    "text": [f"s{step}" for step in range(60)],
    "integers": pd.RangeIndex(60),
    "floats": np.arange(60) / 7,
    "times": pd.date_range("2024-01-01", periods=60, freq="min"),
    "pairs": pd.MultiIndex.from_product([range(6), range(10)]),
}


def table(names):
    X, y = waves(12, 1, 60)
    return pd.DataFrame(X[:, 0], columns=names), y


def swapped(frame):
    order = np.arange(frame.shape[1])
    order[[3, 17]] = 17, 3
    return frame.iloc[:, order]


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
@pytest.mark.parametrize("is_padded", [False, True])
def test_reordered_columns_are_refused(estimator, names, is_padded, tmp_path):
    frame, y = table(names)
    if is_padded:
        frame.iloc[0, 30:] = np.nan
    copies = [estimator.fit(frame, y), pickle.loads(pickle.dumps(estimator))]
    if hasattr(estimator, "save"):
        estimator.save(tmp_path / "model")
        copies.append(st.load(tmp_path / "model"))
    for copy in copies:
        assert_array_equal(output(copy, frame), output(estimator, frame))
        with pytest.raises(ValueError, match="same order"):
            output(copy, swapped(frame))


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
def test_more_or_fewer_columns_are_taken_if_they_are_in_order(names):
    frame, y = table(names)
    model = st.HydraClassifier(4, lengths="pad").fit(frame.iloc[:, :40], y)
    for other in (frame, frame.iloc[:, :30], frame.iloc[:, 20:]):
        assert_array_equal(output(model, other), output(model, other.to_numpy()))
        with pytest.raises(ValueError, match="same order"):
            output(model, swapped(other))


def test_names_that_come_round_again_are_no_reordering():
    frame, y = table(range(60))
    model = st.HydraClassifier(4, lengths="pad").fit(frame, y)
    twice = pd.concat([frame, frame], axis=1)
    assert_array_equal(output(model, twice), output(model, twice.to_numpy()))


def test_a_new_fit_forgets_the_columns():
    frame, y = table(range(60))
    model = st.HydraClassifier(4).fit(frame, y).fit(frame.to_numpy(), y)
    assert_array_equal(output(model, swapped(frame)), output(model, swapped(frame).to_numpy()))
