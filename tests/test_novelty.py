"""Series unlike any in training: `novelty`, and the doubt that follows from it."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import sprocket_ts as st
from numpy.testing import assert_allclose, assert_array_equal
from small_models import (
    STREAMED_CASES,
    answers,
    each_classifier,
    each_model,
    each_regressor,
    fit_here,
    here_and_on_dask,
    sines,
    with_warnings,
)

RELEASED = Path(__file__).parent / "data" / "release-0.1.0"


def odd_series(length=48):
    """Ordinary series of the classes 0, 1, 2, 0, ..., spoilt in each of the usual ways."""
    X, _ = sines(30, length, seed=1)
    filled = X.copy()
    filled[:, :, length // 2] = -9999
    gaps = X.copy()
    gaps[:, :, 2:-1] = np.nan
    return {
        "a larger unit": 57 * X,
        "a smaller unit": X / 10,
        "a higher rate": np.apply_along_axis(four_times_the_rate, 2, X),
        "a dead sensor": np.zeros_like(X),
        "a fill value": filled,
        "nearly all gaps": gaps,
    }


def four_times_the_rate(series):
    steps = np.arange(len(series))
    return np.interp(steps / 4, steps, series)


def assert_right_or_unsure(fitted, length=48):
    truth = np.arange(30) % 3
    for name, series in odd_series(length).items():
        probabilities = fitted.predict_proba(series)
        is_wrong = probabilities.argmax(axis=1) != truth
        assert np.sum(is_wrong & (probabilities.max(axis=1) > 0.9)) <= 1, name
        assert_array_equal(fitted.predict(series), probabilities.argmax(axis=1), name)


@each_classifier
def test_a_classifier_is_unsure_of_odd_series_and_sure_of_ordinary_ones(model):
    fitted = fit_here(model, *sines(60))
    assert_right_or_unsure(fitted)
    assert np.median(fitted.predict_proba(sines(60, seed=1)[0]).max(axis=1)) > 0.9


def test_doubt_shrinks_all_scores_alike_and_so_keeps_the_class():
    fitted = fit_here(st.MiniRocketClassifier(420), *sines(60))
    odd = odd_series()["a smaller unit"]
    state = fitted.state_
    features = (fitted.transforms_[0].transform(odd) - state["0.centres"]) * state["0.factors"]
    plain_scores = features @ state["coefficients"].reshape(3, -1).T + state["intercepts"].ravel()
    scores = fitted.decision_function(odd)
    trust = np.ptp(scores, axis=1) / np.ptp(plain_scores, axis=1)
    assert trust.max() < 0.1
    assert_allclose(scores / trust[:, None], plain_scores, atol=1e-4)


@each_regressor
def test_a_regressor_warns_of_odd_series_and_not_of_ordinary_ones(model):
    fitted = fit_here(model, *sines(90))
    ordinary, _ = sines(90, seed=2)
    assert with_warnings(fitted.predict, ordinary)[1] == []
    for name, series in odd_series().items():
        _, causes = with_warnings(fitted.predict, np.concatenate([ordinary[:4], series]))
        assert [cause.case for cause in causes] == [4], name


@each_model
def test_novelty_is_even_on_ordinary_series_and_high_on_odd_ones(model):
    fitted = fit_here(model, *sines(150))
    novelty = fitted.novelty(sines(300, seed=2)[0])
    assert_allclose(np.quantile(novelty, [0.25, 0.5, 0.75]), [0.25, 0.5, 0.75], atol=0.15)
    for name, series in odd_series().items():
        if "unit" in name and isinstance(model, st.RocketClassifier):
            continue  # It z-normalises each series, so any unit is ordinary.
        novelty = fitted.novelty(series)
        assert 0.95 < np.median(novelty) <= novelty.max() <= 1, name


@each_model
def test_novelty_is_saved_and_is_the_same_in_any_batch(model, tmp_path):
    fitted = fit_here(model, *sines(30))
    new = np.concatenate([sines(5, seed=1)[0], odd_series()["a fill value"][:2]])
    expected = fitted.novelty(new)
    fitted.save(tmp_path / "model")
    assert_array_equal(st.load(tmp_path / "model").novelty(new), expected)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).novelty(new), expected)
    assert_array_equal([fitted.novelty(case[None])[0] for case in new], expected)


@here_and_on_dask
def test_a_streamed_fit_knows_what_is_odd(fit):
    fitted = fit(st.MiniRocketClassifier(168), *sines(STREAMED_CASES))
    assert_right_or_unsure(fitted)
    assert abs(fitted.novelty(sines(300, seed=2)[0]).mean() - 0.5) < 0.1


@pytest.mark.parametrize("name", ["EnsembleClassifier", "SprocketRegressor"])
def test_a_model_from_an_old_file_has_no_novelty(name):
    old = st.load(RELEASED / f"{name}-unequal.safetensors")
    with pytest.raises(ValueError, match=r"fit .*again"):
        old.novelty(np.ones((2, old.n_channels_, old.length_)))


@each_model
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "X",
    [sines(2)[0], sines(12, length=1)[0], np.ones((12, 2, 9)), 1e-150 * sines(12)[0], 1e150 * sines(12)[0]],
    ids=["two cases", "one point", "flat", "tiny unit", "huge unit"],
)
def test_degenerate_training_sets_give_finite_answers(model, X):
    fitted = fit_here(model, X, np.arange(len(X)) % 2)
    new = np.concatenate([X, -3 * X, np.zeros_like(X), np.full_like(X, 1e300)])
    assert np.isfinite(answers(fitted, new)).all()
    novelty = fitted.novelty(new)
    assert np.all((novelty >= 0) & (novelty <= 1))
