"""The committee's vote, beside its members fitted one at a time."""

import numpy as np
import pytest
import sprocket_ts as st
from conftest import name_of
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from small_models import STREAMED_CASES, answers, fit_here, fit_on_dask, sines

# The default's kinds of member, with few features.
SIX = [st.KGMTP(930), st.Shapelets(48), st.Words(4), st.Hydra(2), st.Sprocket(8), st.Quant()]
each_model_with_trees = pytest.mark.parametrize(
    "model",
    [st.CommitteeClassifier(SIX), st.CommitteeRegressor(SIX), st.QuantClassifier()],
    ids=name_of,
)


def members():
    return [st.Hydra(8, random_state=1), st.MiniRocket(420, random_state=2)]


def test_a_regressor_gives_the_weighted_mean_of_its_members():
    X, y = sines(45)
    new, _ = sines(20, seed=1)
    committee = fit_here(st.CommitteeRegressor(members()), X, y)
    alone = [fit_here(st.EnsembleRegressor(member), X, y).predict(new) for member in members()]
    assert_allclose(committee.predict(new), committee.weights_ @ alone, atol=1e-5)


def test_a_classifier_ranks_classes_by_the_weighted_mean_of_its_members():
    X, y = sines(45, noise=2)
    new, _ = sines(60, noise=1.8, seed=1)
    committee = fit_here(st.CommitteeClassifier(members()), X, y)
    alone = [fit_here(st.EnsembleClassifier(member), X, y).predict_proba(new) for member in members()]
    mean = np.tensordot(committee.weights_, alone, axes=1)
    assert_array_equal(committee.predict(new), mean.argmax(axis=1))


def test_a_member_that_cannot_see_the_classes_has_little_say():
    y = np.arange(120) % 2
    X = np.random.default_rng(0).standard_normal((120, 32)) + 3 * y[:, None]
    blind_to_level = st.Hydra(8, normalize=True)
    committee = fit_here(st.CommitteeClassifier([blind_to_level, st.Quant()]), X, y)
    assert committee.weights_.sum() == pytest.approx(1)
    assert committee.weights_[0] < 0.2


@pytest.mark.parametrize("kind", [st.CommitteeClassifier, st.CommitteeRegressor])
@pytest.mark.parametrize("transforms", [None, st.Quant(), st.Hydra(2)], ids=repr)
def test_a_file_gives_the_committee_back(kind, transforms, tmp_path):
    X, y = sines(18)
    committee = fit_here(kind(transforms), X, y)
    committee.save(tmp_path / "model")
    loaded = st.load(tmp_path / "model")
    assert type(loaded) is kind
    assert_array_equal(loaded.weights_, committee.weights_)
    assert_array_equal(loaded.predict(X), committee.predict(X))


def test_the_default_committee_has_six_members_and_a_small_file(tmp_path):
    X, y = sines(50, length=150)
    committee = fit_here(st.CommitteeClassifier(), X, y % 2)
    names = [type(member).__name__ for member in committee.transforms_]
    assert names == ["KGMTP", "Shapelets", "Words", "Hydra", "Sprocket", "Quant"]
    committee.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 5e6


@each_model_with_trees
def test_repeats_weightless_cases_and_the_unit_of_weights_change_nothing(model):
    X, y = sines(30, noise=1)
    new, _ = sines(12, noise=1, seed=1)
    expected = answers(fit_here(model, X, y), new)

    doubled = fit_here(model, X.repeat(2, axis=0), y.repeat(2))
    assert_allclose(answers(doubled, new), expected)
    light = fit_here(model, X, y, sample_weight=np.full(30, 1e-6))
    assert_allclose(answers(light, new), expected)
    with_odd_cases = [*X, *(1e6 * new[:, :, :9])]
    weightless = fit_here(model, with_odd_cases, np.arange(42) % 3, sample_weight=np.arange(42) < 30)
    assert_allclose(answers(weightless, new), expected)


@pytest.mark.parametrize("model", [st.CommitteeClassifier(SIX), st.QuantClassifier()], ids=name_of)
def test_balanced_classes_rescue_a_rare_one(model):
    X, y = sines(900, noise=1)
    train = np.r_[np.flatnonzero(y == 0)[:190], np.flatnonzero(y == 1)[:10]]
    rare = X[y == 1][10:]
    plain = fit_here(model, X[train], y[train])
    balanced = fit_here(clone(model).set_params(class_weight="balanced"), X[train], y[train])
    assert balanced.predict(rare).mean() > plain.predict(rare).mean() + 0.2


def test_confidence_matches_accuracy_on_new_cases():
    committee = fit_here(st.CommitteeClassifier(SIX), *sines(300, noise=1.6))
    new, truth = sines(900, noise=1.6, seed=1)
    accuracy = committee.score(new, truth)
    assert 0.6 < accuracy < 0.95
    assert committee.predict_proba(new).max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)


@each_model_with_trees
def test_channels_gaps_and_unequal_lengths_together(model):
    def untidy(seed):
        X, y = sines(45, channels=2, seed=seed)
        X[::2, 1, 5:8] = np.nan
        return [x[:, : 30 + case % 19] for case, x in enumerate(X)], y

    assert fit_here(model, *untidy(0)).score(*untidy(1)) > 0.85


@pytest.mark.parametrize("model", [st.CommitteeClassifier(SIX), st.QuantClassifier()], ids=name_of)
@pytest.mark.parametrize("length", [1, 2, 3, 11])
def test_one_very_short_case_a_class_is_learnt(model, length):
    X, y = sines(3, length)
    assert_array_equal(fit_here(model, X, y).predict(X), y)


@pytest.mark.parametrize("kind", [st.CommitteeClassifier, st.CommitteeRegressor])
def test_a_streamed_fit_of_a_memory_map_is_the_same_on_dask(kind, tmp_path):
    X, y = sines(STREAMED_CASES, length=12)
    np.save(tmp_path / "cases.npy", X)
    mapped = np.load(tmp_path / "cases.npy", mmap_mode="r")
    model = kind([st.Shapelets(16), st.Words(1), st.Quant()], max_memory=130e6)
    here = fit_here(model, mapped, y)
    new, truth = sines(200, length=12, seed=1)
    assert here.score(new, truth) > 0.9
    assert_allclose(answers(fit_on_dask(model, X, y), new), answers(here, new), atol=1e-5)


def test_the_default_committee_shrinks_to_its_budget():
    committee = fit_here(st.CommitteeClassifier(max_memory=8e6), *sines(45, channels=2))
    assert committee.transforms_[0].n_features < st.KGMTP().n_features / 2
    assert committee.score(*sines(30, channels=2, seed=1)) == 1


@pytest.mark.parametrize(
    ("member", "size"),
    [(st.KGMTP(), "n_features"), (st.Shapelets(), "n_shapelets"), (st.Words(), "n_configurations")],
)
def test_a_member_that_is_too_large_is_refused_with_what_to_lower(member, size):
    assert size in member.get_params()
    with pytest.raises(ValueError, match=f"raise max_memory .* lower .*{size}"):
        st.CommitteeClassifier(member, max_memory=1e6).fit(*sines(45))
