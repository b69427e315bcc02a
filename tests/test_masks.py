"""Masked values, wherever they lie, are gaps in series and errors anywhere else."""

from collections import deque

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from conftest import output, seeded, waves
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("error:.*converting a masked element")


class Variable:
    """Like a netCDF variable, it is no array, but converts to a masked one."""

    def __init__(self, values):
        self.values = values

    def __len__(self):
        return len(self.values)

    def __array__(self, dtype=None, copy=None):
        return self.values


def in_cells(items, shape):
    cells = np.empty(len(items), dtype=object)
    for place, item in enumerate(items):
        cells[place] = item
    return cells.reshape(shape)


FORMS = {
    "cases": list,
    "deque of cases": deque,
    "rows": lambda X: [list(case) for case in X],
    "elements": lambda X: [[list(row) for row in case] for case in X],
    "cells of cases": lambda X: pd.Series(in_cells(list(X), len(X))),
    "cells of rows": lambda X: in_cells([row for case in X for row in case], X.shape[:2]),
    "cells of elements": lambda X: in_cells(list(X.ravel()), X.shape),
    "masked objects": lambda X: X.astype(object),
    "variable": Variable,
    "variables": lambda X: [Variable(case) for case in X],
}


def masked_waves():
    """Whole numbers with a few masked fill values, the same with NaN, and the labels."""
    X, y = waves(12)
    X = (10 * X).astype(int)
    X[0, 0, 0] = X[3, 1, 10:14] = -999
    return np.ma.masked_equal(X, -999), np.where(X == -999, np.nan, X), y


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    "model", [st.HydraClassifier(4), st.QuantClassifier(), st.NearestNeighborClassifier()], ids=str
)
def test_a_mask_is_a_gap_in_any_container(model, form):
    masked, gaps, y = masked_waves()
    expected = output(seeded(model).fit(gaps, y), gaps)
    assert_array_equal(output(seeded(model).fit(form(masked), y), form(masked)), expected)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_distances_refuse_a_mask_as_they_do_a_gap(form):
    masked, _, _ = masked_waves()
    with pytest.raises(ValueError, match="case 2, channel 1 of X has NaN at step 10"):
        st.pairwise_distances(form(masked[1:]))


def test_dask_keeps_masks():
    masked, gaps, y = masked_waves()
    model = st.HydraClassifier(4, random_state=0)
    expected = output(model.fit(gaps, y), gaps)
    for X in (masked, list(masked), da.from_array(masked, 5)):
        assert_array_equal(output(st.dask.fit(model, X, y), gaps), expected)


def test_a_case_that_is_dropped_leaves_the_masks_of_the_others():
    masked, gaps, y = masked_waves()
    model = st.QuantClassifier(random_state=0)
    weights = np.arange(12) != 7
    expected = output(model.fit(gaps, y, weights), gaps)
    assert_array_equal(output(model.fit(masked, y, weights), gaps), expected)


@pytest.mark.parametrize("form", [np.ma.array, list, lambda values: in_cells(list(values), -1)])
def test_masked_targets_and_weights_are_refused(classifier, form):
    X, y = waves(12)
    is_fifth = np.arange(12) == 5
    for labels in (y, y.astype(str)):
        with pytest.raises(ValueError, match="case 5 has a masked label"):
            classifier.fit(X, form(np.ma.array(labels, mask=is_fifth)))
    with pytest.raises(ValueError, match="case 5 has a masked target"):
        st.SprocketRegressor(4).fit(X, form(np.ma.array(y, mask=is_fifth)))
    with pytest.raises(ValueError, match="case 5 has a masked weight"):
        st.HydraClassifier(4).fit(X, y, form(np.ma.array(y + 1, mask=is_fifth)))


def test_a_mask_that_hides_nothing_is_no_error():
    X, y = waves(12)
    fitted = st.HydraClassifier(8).fit(X, np.ma.array(y, mask=False), np.ma.array(y + 1, mask=False))
    assert fitted.classes_.tolist() == [0, 1, 2]
