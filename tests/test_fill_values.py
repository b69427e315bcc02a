"""Fill values, glitches, real spikes, and channels that are flat but for rounding."""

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
from sprocket_ts._cli import main

FILL_VALUES = [-9999, 1e6, 3.4e38]


@each_model
@pytest.mark.parametrize("value", FILL_VALUES)
def test_a_fill_value_in_one_case_is_named_and_does_no_harm(model, value):
    X, y = sines(45, channels=2)
    new, truth = sines(90, channels=2, seed=1)
    clean, causes = with_warnings(fit_here, model, X, y)
    assert causes == []

    X[7, 1, 20] = value
    fitted, causes = with_warnings(fit_here, model, X, y)
    assert [(cause.case, cause.channel) for cause in causes] == [(7, 1)]
    assert fitted.score(new, truth) >= clean.score(new, truth) - 0.02


@each_model
def test_a_fill_value_in_many_cases_is_a_gap(model):
    X, y = sines(45)
    X[::2, 0, 20:23] = np.nan
    X[0, 0, 20:23] = 0
    expected = fit_here(model, X, y)
    filled = np.nan_to_num(X, nan=-9999)
    fitted, causes = with_warnings(fit_here, model, filled, y)
    assert "gap" in str(causes[0])
    assert filled[causes[0].case].min() == -9999
    assert_allclose(answers(fitted, filled), answers(expected, X), atol=1e-4)


@each_model
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("others", [slice(1, 2), slice(1, None, 4)], ids=["one", "many"])
def test_a_farther_fill_value_does_not_hide_a_common_one(model, others, sign):
    X, y = sines(60)
    X[::4, 0, 5] = sign * 1e6
    X[others, 0, 7] = sign * 3.4e38
    fitted, causes = with_warnings(fit_here, model, X, y)
    assert "gap" in str(causes[0])
    assert fitted.score(*sines(60, seed=1)) > 0.9


@pytest.mark.parametrize("cases", [3, 6, 12, 40])
@pytest.mark.parametrize("shape", [np.sin, np.cos, lambda phase: np.tanh(9 * np.sin(phase))])
def test_the_peaks_of_clean_waves_are_no_fill_values(cases, shape):
    X = shape(np.arange(1, cases + 1)[:, None] * np.arange(40) / 7)
    _, causes = with_warnings(st.Quant().fit, X)
    assert causes == []


@each_model
def test_different_glitches_are_each_named(model):
    X, y = sines(60)
    new, truth = sines(90, seed=1)
    clean = fit_here(model, X, y)
    X[[4, 17, 30], 0, 9] = [5e4, 7e4, -1e9]
    fitted, causes = with_warnings(fit_here, model, X, y)
    assert {cause.case for cause in causes} == {4, 17, 30}
    assert fitted.score(new, truth) >= clean.score(new, truth) - 0.04


@each_model
def test_different_glitches_in_many_cases_do_not_drown_the_signal(model):
    X, y = sines(60)
    X[::4, 0, 5] = np.random.default_rng(0).uniform(1e6, 2e6, 15)
    fitted, causes = with_warnings(fit_here, model, X, y)
    assert causes[0].case == X[:, 0, 5].argmax()
    assert fitted.score(*sines(90, seed=1)) > 0.9


@here_and_on_dask
def test_a_fill_value_outside_a_streamed_sample_is_named_and_does_no_harm(fit):
    X, y = sines(STREAMED_CASES, length=16)
    new, truth = sines(300, length=16, seed=1)
    model = st.SprocketClassifier(16)
    clean = fit_here(model, X, y)
    limits = clean.state_["0.channel_limits"]

    # A value is known for a fill value only if it is in the sample. Elsewhere it is clipped.
    for case in range(5_000, 5_020):
        spoilt = X.copy()
        spoilt[case, 0, 8] = 3.4e38
        fitted, causes = with_warnings(fit, model, spoilt, y)
        assert [cause.case for cause in causes] == [case]
        assert fitted.score(new, truth) >= clean.score(new, truth) - 0.02
        if np.array_equal(fitted.state_["0.channel_limits"], limits):
            return
    pytest.fail("every case was in the sample")


@here_and_on_dask
def test_a_warning_counts_the_cases_that_have_no_weight(fit):
    X, y = sines(45)
    X[30, 0, 5] = -9999
    weights = np.where(np.arange(45) < 6, 0, 1)
    _, causes = with_warnings(lambda: fit(st.HydraClassifier(4), X, y, sample_weight=weights))
    assert [cause.case for cause in causes] == [30]


def test_the_command_line_names_the_case(tmp_path, capsys):
    X, y = sines(30)
    X[7, 0, 20] = -9999
    np.savetxt(tmp_path / "train.tsv", np.c_[y, X[:, 0]], delimiter="\t")
    assert main(["fit", str(tmp_path / "train.tsv"), "-o", str(tmp_path / "model")]) == 0
    printed = capsys.readouterr().err
    assert "case 7" in printed
    assert "-9999" in printed


def noise_with_spikes(seed, every, heights):
    """Noise, and a spike in one case of `every`, which is class 1."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((120, 1, 40))
    spiked = np.arange(0, 120, every)
    X[spiked, 0, random.integers(5, 35, len(spiked))] = random.uniform(*heights, len(spiked))
    return X, np.isin(np.arange(120), spiked).astype(int)


@each_classifier
@pytest.mark.filterwarnings("ignore:.*far beyond", "ignore:.*such values")
@pytest.mark.parametrize(
    ("every", "heights"),
    [(2, (500, 1000)), (2, (1000, 1000)), (15, (500, 1000))],
    ids=["common", "saturated", "rare"],
)
def test_spikes_that_are_the_signal_still_count(model, every, heights):
    fitted = fit_here(model, *noise_with_spikes(0, every, heights))
    new, truth = noise_with_spikes(1, every, heights)
    predicted = fitted.predict(new)
    assert predicted[truth == 1].mean() >= 0.85
    assert predicted[truth == 0].mean() <= 0.05


@each_regressor
@pytest.mark.filterwarnings("ignore:.*far beyond", "ignore:.*such values")
@pytest.mark.parametrize("heights", [(500, 1000), (1000, 1000)], ids=["varied", "saturated"])
def test_spikes_that_set_a_target_still_count(model, heights):
    fitted = fit_here(model, *noise_with_spikes(0, 2, heights))
    assert fitted.score(*noise_with_spikes(1, 2, heights)) > 0.9


def with_flat_channel(X, level, rounding):
    """`X` in f32, with one more channel that is at `level` or, with `rounding`, at the next f32 as well."""
    flat = np.full(X.shape, level, np.float32)
    if rounding:
        raised = np.random.default_rng(0).random(X.shape) < 0.3
        flat[raised] = np.nextafter(np.float32(level), np.float32(np.inf))
    return np.concatenate([X.astype(np.float32), flat], axis=1)


@each_model
@pytest.mark.filterwarnings("ignore:.*the model ignores it")
def test_a_channel_that_is_flat_but_for_rounding_is_flat(model):
    X, y = sines(36)
    new, truth = sines(36, seed=1)
    fitted = fit_here(model, with_flat_channel(X, 0.3, rounding=True), y)
    expected = answers(fitted, with_flat_channel(new, 0.3, rounding=False))
    assert_array_equal(answers(fitted, with_flat_channel(new, 0.3001, rounding=True)), expected)
    assert fitted.score(with_flat_channel(new, 0.3001, rounding=False), truth) > 0.85


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("kind", [st.Sprocket, st.Rocket])
def test_rounding_does_not_reach_the_features(kind, normalize):
    X, _ = sines(12)
    features = []
    for rounding in (False, True):
        series = with_flat_channel(X, 0.3, rounding)
        features.append(kind(30, normalize=normalize, random_state=0).fit(series).transform(series))
    assert_allclose(*features, atol=1e-5)


def test_normalising_leaves_one_series_of_rounding_flat():
    X, _ = sines(12)
    fitted = st.Rocket(30, normalize=True, random_state=0).fit(X)
    rounded = with_flat_channel(X, 0.3, rounding=True)[:, 1:]
    assert_array_equal(fitted.transform(rounded), fitted.transform(np.zeros_like(X)))
