"""Dask, on its local scheduler and on a real cluster."""

import json
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import sprocket_ts as st
from conftest import output, waves
from numpy.testing import assert_allclose, assert_array_equal


@pytest.mark.parametrize("chunks", [-1, (999, 1, 5), ((1, 0, 8999), 2, 12)])
def test_any_chunking_matches_one_machine(chunks):
    X, y = waves(9_000, 2, 12, noise=1)
    X[8000:, :, 9:], X[100:200], y[100:200] = np.nan, X[:100], y[:100]
    labels, weights = np.array(["a", "b", "c"])[y], np.arange(9_000) % 50
    model = st.EnsembleClassifier([st.Sprocket(8), st.Hydra(4)], class_weight="balanced", random_state=0)
    fitted = st.dask.fit(model, da.from_array(X, chunks), da.from_array(labels, 500), weights)
    assert not hasattr(model, "classes_")
    assert_allclose(
        fitted.predict_proba(X[::9]), model.fit(X, labels, weights).predict_proba(X[::9]), atol=1e-7
    )


@pytest.mark.parametrize("flat", [False, True])
def test_small_fits_and_lazy_outputs(savable_estimator, flat):
    X, y = waves(30)
    X = X[:, 0] if flat else X
    lazy = da.from_array(X, chunks=7)
    fitted = st.dask.fit(savable_estimator, lazy, y)
    assert_array_equal(output(fitted, X), output(savable_estimator.fit(X, y), X))
    for method in ("predict", "predict_proba", "transform"):
        if hasattr(fitted, method):
            found, expected = getattr(st.dask, method)(fitted, lazy), getattr(fitted, method)(X)
            assert (type(found), found.shape, found.dtype) == (da.Array, expected.shape, expected.dtype)
            assert_allclose(found.compute(), expected, atol=1e-12)


def test_a_transformer_fitted_on_a_sample_knows_the_whole_set():
    X = waves(9_000, 1, 12)[0]
    state = st.dask.fit(st.Sprocket(8, selection="random"), da.from_array(X, 2_000)).state_
    assert state["prototype_rows"].shape == (8, 7)
    series = state["prototype_series"] * state["channel_divisors"] + state["channel_means"]
    assert_allclose(series, X[state["prototype_cases"]], atol=1e-5)


def test_errors():
    X, y = waves(30)
    model = st.HydraClassifier(2).fit(X, y)
    X[20, 1, 3] = np.inf
    with pytest.raises(ValueError, match=r"^case 20, channel 1"):
        st.dask.predict(model, da.from_array(X, chunks=7)).compute()
    with pytest.raises(ValueError, match=r"^case 20, channel 1"):
        st.dask.fit(st.HydraClassifier(), da.from_array(X, chunks=7), y)
    with pytest.raises(TypeError, match="NearestNeighborClassifier"):
        st.dask.fit(st.NearestNeighborClassifier(), X, y)


def test_two_worker_processes_and_the_loss_of_one():
    script = Path(__file__).with_name("dask_cluster.py")
    found = json.loads(
        subprocess.run([sys.executable, script], stdout=subprocess.PIPE, timeout=600, check=True).stdout
    )
    assert found["workers left"] == 1
    assert max(found["fit"], found["after a loss"]) < 1e-3


def test_a_transformer_sees_the_lengths_of_cases_outside_its_sample():
    X = waves(5_000, 1, 12)[0]
    X[5, :, 6:] = np.nan  # The sample skips this case.
    spread = st.dask.fit(st.Hydra(2, random_state=0), da.from_array(X, 1_000))
    local = st.Hydra(2, random_state=0).fit(X)
    assert spread.transform([X[0, :, :9]]).shape == (1, local.n_features_out_)
    assert_array_equal(spread.transform(X[5:6]), spread.transform([X[5, :, :6]]))
