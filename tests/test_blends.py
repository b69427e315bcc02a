"""Prototypes are blends, so that a saved model holds no recording."""

import pickle

import numpy as np
import pytest
import sprocket_ts as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import lsqr
from small_models import STREAMED_CASES, each_model, fit_here, here_and_on_dask, sines

LENGTH = 48
# A blend of three series of noise has a correlation of about 0.6 with each.
RECOGNISABLE = 0.95


def noise(cases, length=LENGTH):
    return np.random.default_rng(0).standard_normal((cases, 1, length))


def unit_rows(rows):
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-30)


def best_correlation(stored, X):
    """The most that any run of f32 or f64 values in the `stored` bytes resembles a series of `X`."""
    series = unit_rows(X[:, 0])
    best = 0.0
    for dtype in (np.dtype("f4"), np.dtype("f8")):
        for offset in range(dtype.itemsize):
            values = np.frombuffer(stored, dtype, (len(stored) - offset) // dtype.itemsize, offset)
            with np.errstate(invalid="ignore"):
                is_plausible = (np.abs(values) < 1e3) & (np.abs(values) > 1e-9)
            plausible = values[is_plausible].astype(float)
            if len(plausible) >= X.shape[2]:
                runs = unit_rows(sliding_window_view(plausible, X.shape[2]))
                best = max(best, np.abs(runs @ series.T).max())
    return best


def blends_of(sprocket):
    """The training cases in each blend."""
    state = sprocket.state_
    return np.split(state["prototype_cases"], np.cumsum(state["blend_sizes"])[:-1])


def prototypes_of(sprocket):
    """The blends, in the unit of the training series."""
    state = sprocket.state_
    return state["prototype_series"] * state["channel_divisors"][:, None] + state["channel_means"][:, None]


def near_copies(copies):
    X = np.repeat(noise(9), copies, axis=0)
    return X + 0.01 * np.random.default_rng(1).standard_normal(X.shape), np.repeat(np.arange(9) % 3, copies)


def windows(step, cases=120):
    recording = noise(1, cases * step + LENGTH)[0, 0]
    return sliding_window_view(recording, LENGTH)[::step, None][:cases]


@each_model
def test_no_series_is_in_a_file_or_a_pickle(model, tmp_path):
    X = noise(12)
    fitted = fit_here(model, X, np.arange(12) % 2)
    fitted.save(tmp_path / "model")
    assert best_correlation((tmp_path / "model").read_bytes(), X) < RECOGNISABLE
    assert best_correlation(pickle.dumps(fitted), X) < RECOGNISABLE


def test_no_series_is_in_the_file_of_the_default_committee(tmp_path):
    X = noise(12)
    fit_here(st.CommitteeClassifier(), X, np.arange(12) % 2).save(tmp_path / "model")
    assert best_correlation((tmp_path / "model").read_bytes(), X) < RECOGNISABLE


@pytest.mark.parametrize("y", [[0, 1], [0] * 9 + [1, 1, 2]], ids=["two cases", "tiny classes"])
def test_no_shapelet_is_a_stretch_of_a_training_series(y):
    X = noise(len(y))
    state = fit_here(st.CommitteeClassifier(st.Shapelets(200)), X, y).transforms_[0].state_
    for dilation, points in zip(state["dilations"].tolist(), state["points"], strict=True):
        stretches = sliding_window_view(X[:, 0], 10 * dilation + 1, axis=1)[..., ::dilation]
        correlations = unit_rows(points.T) @ unit_rows(stretches.reshape(-1, 11)).T
        assert correlations.max() < 0.999


def test_random_selection_keeps_series_that_this_search_finds():
    X = noise(12)
    fitted = st.Sprocket(20, selection="random", random_state=0).fit(X)
    assert best_correlation(pickle.dumps(fitted), X) > 0.9999


@pytest.mark.parametrize(
    ("X", "y"),
    [
        pytest.param(noise(2), [0, 1], id="two cases"),
        pytest.param(noise(7), np.arange(7), id="classes of one"),
        pytest.param(noise(12), [0] * 9 + [1, 1, 2], id="tiny classes"),
        pytest.param(np.tile(noise(2), (5, 1, 1)), [0, 1] * 5, id="exact copies"),
        pytest.param(*near_copies(4), id="near-copies"),
        pytest.param(*near_copies(30), id="many near-copies"),
        pytest.param(*near_copies(60), id="crowds of near-copies"),
        pytest.param(windows(step=1), np.arange(120) // 60, id="windows"),
    ],
)
def test_awkward_training_sets_are_not_kept_either(X, y):
    assert best_correlation(pickle.dumps(fit_here(st.SprocketClassifier(24), X, y)), X) < RECOGNISABLE
    assert best_correlation(pickle.dumps(st.Sprocket(24, random_state=0).fit(X)), X) < RECOGNISABLE


@pytest.mark.parametrize("step", [2, 4, 12])
def test_blends_of_overlapping_windows_cannot_be_unmixed(step):
    """Each blend gives an equation for each of its points. Together they must not fix the recording."""
    X = windows(step)
    fitted = st.Sprocket(200, random_state=0).fit(X)
    points = len(X) * step + LENGTH
    equations = []
    for blend in blends_of(fitted):
        equations.append(sum(sparse.eye(LENGTH, points, int(case) * step) for case in blend) / len(blend))
    solved, *_ = lsqr(sparse.vstack(equations), prototypes_of(fitted).ravel())
    guesses = sliding_window_view(solved, LENGTH)[::step][: len(X)]
    assert np.sum(unit_rows(guesses) * unit_rows(X[:, 0]), axis=1).max() < RECOGNISABLE


def assert_disjoint_means_of_one_class(sprocket, X, y):
    blends = blends_of(sprocket)
    members = np.concatenate(blends)
    assert len(set(members)) == len(members)
    for blend, prototype in zip(blends, prototypes_of(sprocket), strict=True):
        assert len(blend) >= 3
        assert len(set(y[blend])) == 1
        assert_allclose(prototype, X[blend].mean(axis=0), atol=1e-5)


@here_and_on_dask
@pytest.mark.parametrize("cases", [40, STREAMED_CASES], ids=["held", "streamed"])
def test_blends_are_disjoint_means_of_three_or_more_of_a_class(fit, cases):
    X, y = sines(cases, length=16, channels=2, noise=0.6)
    fitted = fit(st.SprocketClassifier(16), X, y)
    assert_disjoint_means_of_one_class(fitted.transforms_[0], X, y)


def test_nearest_prototypes_names_cases_of_the_same_class():
    X, y = sines(60)
    fitted = fit_here(st.SprocketClassifier(100), X, y)
    for case, label in zip(*sines(6, seed=1), strict=True):
        assert list(y[st.inspection.nearest_prototypes(fitted, case, 3)]) == [label] * 3


def test_a_loud_case_does_not_show_through_its_blend():
    X = noise(30)
    X[7] *= 6
    fitted = st.Sprocket(60, random_state=0).fit(X)
    assert 7 in fitted.state_["prototype_cases"]
    assert best_correlation(pickle.dumps(fitted), X) < 0.9
