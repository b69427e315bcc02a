"""Cases that must be left out together, and classes of one case."""

import numpy as np
import pytest
import sprocket_ts as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import log_loss
from small_models import (
    CLASSIFIERS,
    answers,
    each_classifier,
    each_model,
    each_regressor,
    fit_here,
    here_and_on_dask,
    mean_confidence,
    sines,
)

# The most confidence that is near even, between two labels that cannot be predicted.
NEAR_EVEN = 0.7


def shuffled(*arrays):
    order = np.random.default_rng(0).permutation(len(arrays[0]))
    return [array[order] for array in arrays]


def noise(cases, length=32):
    return np.random.default_rng(1).standard_normal((cases, 1, length))


def overlapping_windows():
    """Windows of one recording of noise, whose label changes every 20 windows."""
    recording = np.random.default_rng(0).standard_normal(512)
    X = sliding_window_view(recording, 32)[:480:2, None]
    return X, np.arange(len(X)) // 20 % 2


def recordings(count, windows, seed=0, length=32):
    """Consecutive windows of recordings that each have a pitch of their own, and an arbitrary label."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), windows)
    pitches = random.uniform(0.2, 2.8, count)[groups, None, None]
    X = np.sin(pitches * np.arange(length) + random.uniform(0, 2 * np.pi, pitches.shape))
    return X + 0.1 * random.standard_normal(X.shape), groups % 2, groups


def jittered(X, y, copies):
    X = np.repeat(X, copies, axis=0)
    return shuffled(X + 0.01 * np.random.default_rng(2).standard_normal(X.shape), np.repeat(y, copies))


@each_classifier
@pytest.mark.parametrize("in_order", [True, False], ids=["in order", "shuffled"])
def test_overlapping_windows_of_noise_give_no_confidence(model, in_order):
    X, y = overlapping_windows() if in_order else shuffled(*overlapping_windows())
    assert mean_confidence(fit_here(model, X, y), noise(100)) < NEAR_EVEN


@each_classifier
def test_runs_of_recordings_with_arbitrary_labels_give_no_confidence(model):
    X, y, _ = recordings(24, 8)
    assert mean_confidence(fit_here(model, X, y), recordings(100, 1, seed=1)[0]) < NEAR_EVEN


@each_classifier
def test_jittered_copies_of_noise_give_no_confidence(model):
    X = np.random.default_rng(0).standard_normal((60, 1, 32))
    fitted = fit_here(model, *jittered(X, np.arange(60) % 2, copies=3))
    assert mean_confidence(fitted, noise(100)) < NEAR_EVEN


@each_classifier
def test_jittered_copies_cost_no_log_loss(model):
    X, y = sines(60, length=24, noise=0.9)
    new, truth = sines(300, length=24, noise=0.9, seed=1)
    plain = log_loss(truth, fit_here(model, X, y).predict_proba(new))
    copied = log_loss(truth, fit_here(model, *jittered(X, y, copies=2)).predict_proba(new))
    assert copied < plain + 0.1


@each_regressor
def test_a_regressor_does_not_learn_jittered_noise_by_heart(model):
    random = np.random.default_rng(0)
    fitted = fit_here(model, *jittered(random.standard_normal((60, 1, 32)), random.standard_normal(60), 3))
    assert fitted.predict(noise(100)).std() < 0.5


@each_classifier
def test_named_groups_hold_in_any_order(model):
    X, y, groups = shuffled(*recordings(24, 8))
    fitted = fit_here(model, X, y, groups=groups)
    assert mean_confidence(fitted, recordings(100, 1, seed=1)[0]) < NEAR_EVEN


@here_and_on_dask
@pytest.mark.parametrize("named", [False, True], ids=["found", "named"])
def test_a_streamed_fit_leaves_out_whole_recordings(fit, named):
    X, y, groups = recordings(30, 300)
    if named:
        X, y, groups = shuffled(X, y, groups)
    fitted = fit(st.MiniRocketClassifier(168), X, y, groups=groups if named else None)
    assert mean_confidence(fitted, recordings(200, 1, seed=1)[0]) < NEAR_EVEN


@each_model
def test_groups_mean_the_same_as_text_and_on_dask(model):
    X, y = sines(36, noise=1)
    groups = np.arange(36) // 6
    expected = answers(fit_here(model, X, y, groups=groups), X)
    names = [f"person {group}" for group in groups]
    assert_array_equal(answers(fit_here(model, X, y, groups=names), X), expected)
    on_dask = st.dask.fit(clone(model).set_params(random_state=0), X, y, groups=names)
    assert_allclose(answers(on_dask, X), expected, atol=1e-9)


@each_model
@pytest.mark.parametrize("count", [1, 2])
def test_too_few_groups_still_give_a_good_model(model, count):
    fitted = fit_here(model, *sines(45), groups=np.arange(45) % count)
    assert fitted.score(*sines(60, seed=1)) > 0.85


@here_and_on_dask
@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (np.arange(11), r"11.*12|12.*11"),
        (["a"] * 5 + [None] + ["b"] * 6, "case 5.*missing"),
        ([1.0] * 5 + [np.nan] + [2.0] * 6, "case 5.*missing"),
        (np.zeros((12, 2)), r"\(12, 2\)"),
    ],
)
def test_unusable_groups_are_refused(fit, groups, message):
    with pytest.raises(ValueError, match=message):
        fit(st.HydraClassifier(2), *sines(12), groups=groups)


@each_classifier
def test_cases_of_no_weight_count_for_nothing_even_as_a_whole_class_or_group(model):
    X, y = sines(45)
    groups = np.arange(45) // 5
    fitted = fit_here(model, X, y, sample_weight=(y != 1) & (groups != 0), groups=groups)
    new, truth = sines(60, seed=1)
    assert fitted.score(new[truth != 1], truth[truth != 1]) > 0.9
    assert 1 not in fitted.predict(new)


def shapes(labels, seed):
    """Noisy copies of a smooth shape for each label."""
    templates = np.random.default_rng(0).standard_normal((12, 1, 48)).cumsum(axis=2)
    return templates[labels] + 0.3 * np.random.default_rng(seed).standard_normal((len(labels), 1, 48))


@pytest.mark.parametrize(
    "model", [model for model in CLASSIFIERS if "alphas" in model.get_params()], ids=repr
)
def test_classes_of_one_case_do_not_choose_the_penalty(model):
    y = np.r_[np.zeros(9, int), np.arange(12)]
    truth = np.arange(120) % 12
    small_penalty = fit_here(clone(model).set_params(alphas=[0.01]), shapes(y, 1), y)
    expected = small_penalty.score(shapes(truth, 2), truth)
    assert expected > 0.5
    assert fit_here(model, shapes(y, 1), y).score(shapes(truth, 2), truth) >= expected - 0.03
