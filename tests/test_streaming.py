"""Fits that do not hold all the features, and the memory budget."""

import subprocess
import sys

import numpy as np
import pytest
import sprocket_ts as st
from conftest import waves
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import balanced_accuracy_score, log_loss


def data(cases, seed):
    X, y = waves(cases, 1, 16, seed, noise=1)
    order = np.argsort(y, kind="stable")
    return X[order], y[order]


def test_the_streamed_head_is_exact_ridge_on_all_cases():
    X, y = data(12_000, 0)
    weights = np.linspace(0.1, 1.9, len(y))
    model = st.MiniRocketClassifier(168, random_state=0).fit(X, y, weights)
    features = (model.transforms_[0].transform(X) - model.state_["0.centres"]) * model.state_["0.factors"]
    assert np.abs(features.mean(axis=0)).max() > 1e-4  # it was centred on a sample
    exact = Ridge(model.alpha_).fit(features.astype(float), 2 * np.eye(3)[y] - 1, weights)
    assert_allclose(model._plain_scores(X[::50]), exact.predict(features[::50]), atol=1e-6)


def test_leaving_out_a_sample_of_a_large_set_gives_as_good_a_penalty_and_true_confidence():
    X, y = data(6_000, 0)
    model = st.MiniRocketClassifier(168, random_state=0).fit(X, y)
    features = (model.transforms_[0].transform(X) - model.state_["0.centres"]) * model.state_["0.factors"]
    alphas = np.logspace(-4, 2, 13)
    every_case = RidgeCV(alphas, store_cv_results=True).fit(features.astype(float), 2 * np.eye(3)[y] - 1)
    errors = every_case.cv_results_.mean(axis=(0, 1))
    assert errors[np.abs(alphas - model.alpha_).argmin()] < 1.005 * errors.min()

    new, truth = data(6_000, 1)
    assert model.predict_proba(new).max(axis=1).mean() == pytest.approx(model.score(new, truth), abs=0.02)


@pytest.mark.parametrize("rare", [False, True])
def test_streaming_is_as_good_as_holding_everything(rare):
    (X, y), (new, truth) = data(12_000 if rare else 8_100, 0), data(6_000, 1)
    keep = (y < 2) | (np.arange(len(y)) % (100 if rare else 1) == 0)

    def fit(seed, max_memory):
        model = st.SprocketClassifier(48, class_weight="balanced", random_state=seed, max_memory=max_memory)
        model.fit(X[keep], y[keep])
        centre = model.state_["0.channel_means"][0]
        assert np.isclose(centre, X[keep].mean(), rtol=1e-9) == (
            max_memory == 1e9
        )  # or else it is a sample's
        return balanced_accuracy_score(truth, model.predict(new)), log_loss(truth, model.predict_proba(new))

    held, streamed = (np.mean([fit(seed, memory) for seed in range(10)], axis=0) for memory in (1e9, 33e6))
    assert streamed[0] > held[0] - 0.005
    assert streamed[1] < 1.05 * held[1]


def test_a_glitch_outside_the_sample_does_not_drown_the_other_cases():
    (X, y), test = data(24_000, 0), data(3_000, 1)
    model = st.MultiRocketClassifier(168, random_state=0)
    clean, centre = model.fit(X, y).score(*test), model.state_["0.channel_means"]
    for glitch in (1e6, 1e9):
        X[7, 0, 5] = glitch
        with pytest.warns(UserWarning, match="case 7, channel 0"):
            model.fit(X, y)
        assert model.score(*test) > clean - 0.01
        assert model.state_["0.channel_means"] == centre


def test_streamed_stratified_prototypes_follow_all_the_cases():
    X, y = data(20_000, 0)[0], np.arange(20_000) % 20 == 0
    state = st.SprocketClassifier(100, selection="stratified", random_state=0).fit(X, y).transforms_[0].state_
    assert y[state["prototype_cases"][state["prototype_rows"]]].mean() == pytest.approx(0.05, abs=0.02)


def test_the_budget_counts_what_a_task_holds():
    with pytest.raises(ValueError, match="max_memory"):
        st.SprocketClassifier(32, window=2, max_memory=70e6).fit(*waves(6, 1, 500_000))
    with pytest.raises(ValueError, match="max_memory"):
        st.HydraClassifier(max_memory=1e6).fit(np.broadcast_to(np.inf, (10**4, 9)), np.arange(10**4) % 2)


def test_streamed_prototypes_keep_their_training_index():
    X, y = data(9_000, 0)
    state = st.SprocketClassifier(8, selection="random", random_state=0).fit(X, y).transforms_[0].state_
    assert state["prototype_rows"].shape == (8, 7)
    assert_allclose(
        state["prototype_series"] * state["channel_divisors"] + state["channel_means"],
        X[state["prototype_cases"]],
        atol=1e-5,
    )


def test_the_default_ensemble_shrinks_and_others_are_refused():
    X, y = waves(300)
    model = st.EnsembleClassifier(max_memory=30e6, random_state=0).fit(X, y)
    multirocket, hydra, sprocket = model.transforms_
    assert 84 < multirocket.n_kernels < 6250
    assert (hydra.n_groups / 64, sprocket.n_kernels / 512) == pytest.approx(
        [multirocket.n_kernels / 6250] * 2, abs=0.04
    )
    assert model.score(*waves(seed=1)) == 1
    with pytest.raises(ValueError, match=r"needs \d+ MB, but the budget is 30 MB.*n_kernels"):
        st.MultiRocketClassifier(max_memory=30e6).fit(X, y)


# Prints how far a fit and a prediction raise the resident memory, as a share of one copy of the windows.
# VmHWM counts Rust's memory too, and unlike ru_maxrss it does not start from the parent's peak.
MEASURE_WINDOWS = """
import re, sys
from pathlib import Path
import numpy as np, sprocket_ts as st

def resident_bytes(field):
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.search(field + r":\\s*(\\d+) kB", status)[1])

recording = np.load(sys.argv[1], mmap_mode="r")
windows = np.lib.stride_tricks.sliding_window_view(recording, 64, axis=0)
y = windows[:, 0, 32] > 0
before = resident_bytes("VmRSS")
st.HydraClassifier(2, n_jobs=2).fit(windows, y).predict(windows)
print((resident_bytes("VmHWM") - before) / windows.nbytes)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_windows_of_a_memory_map_are_not_copied(tmp_path):
    path = tmp_path / "long.npy"
    np.save(path, np.random.default_rng(0).integers(-99, 99, (100_000, 12), dtype=np.int16))
    command = [sys.executable, "-c", MEASURE_WINDOWS, path]
    printed = subprocess.run(command, stdout=subprocess.PIPE, timeout=300, check=True).stdout
    assert float(printed) < 0.7  # the training sample and the outputs take about 0.3
