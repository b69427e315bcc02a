"""The committee's vote, beside its members fitted one at a time."""

import numpy as np
import pytest
import sprocket_ts as st
from numpy.testing import assert_allclose, assert_array_equal
from small_models import fit_here, sines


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
