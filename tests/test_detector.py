"""Finding novel series after learning from normal ones."""

import pickle

import numpy as np
import pytest
import sprocket_ts as st
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file
from sklearn.base import clone
from sklearn.utils import estimator_checks
from small_models import sines


def split(cases, seed):
    """Two kinds of normal series, and a third kind whose speed lies between theirs."""
    X, y = sines(cases, channels=2, seed=seed)
    return X[y != 1], X[y == 1]


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    results = estimator_checks.check_estimator(st.NoveltyDetector(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    assert "check_outliers_train" in [r["check_name"] for r in results if r["status"] == "passed"]


@pytest.mark.parametrize("transforms", [None, [st.Hydra(8), st.Sprocket(24)]], ids=["default", "two"])
def test_it_flags_what_is_novel_and_its_share_of_the_normal(transforms):
    normal, _ = split(900, 0)
    new, novel = split(900, 1)
    detector = st.NoveltyDetector(transforms, contamination=0.05, random_state=0).fit(normal)
    assert detector.offset_ == pytest.approx(np.quantile(detector.score_samples(normal), 0.05))
    assert np.mean(detector.predict(new) == -1) < 0.13
    for odd in (novel, 20 * new, np.zeros_like(new[:2])):
        assert np.mean(detector.predict(odd) == -1) > 0.95


def test_gaps_unequal_lengths_and_threads():
    normal, novel = split(150, 0)
    normal[::3, 0, 10:14] = np.nan
    cases = [x[:, : 36 + case % 13] for case, x in enumerate(normal)]
    detector = st.NoveltyDetector(random_state=0, n_jobs=1).fit(cases)
    assert np.median(detector.score_samples(novel)) < detector.offset_
    assert_array_equal(
        clone(detector).set_params(n_jobs=3).fit(cases).score_samples(novel), detector.score_samples(novel)
    )


def test_a_file_and_a_pickle_give_it_back(tmp_path):
    normal, novel = split(90, 0)
    detector = st.NoveltyDetector(contamination=0.1, random_state=3).fit(normal)
    detector.save(tmp_path / "detector")
    loaded = st.load(tmp_path / "detector")
    assert loaded.get_params(deep=False) == detector.get_params(deep=False)
    for copy in (loaded, pickle.loads(pickle.dumps(detector))):
        assert_array_equal(copy.decision_function(novel), detector.decision_function(novel))


@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_no_centre_is_one_case_or_its_copies(tmp_path, jitter):
    normal, _ = split(150, 0)
    normal[0] *= 3
    copies = normal[:1] + jitter * np.random.default_rng(0).standard_normal((30, 2, 48))
    member = st.MiniRocket(504, random_state=0)
    training = np.concatenate([normal, copies])
    st.NoveltyDetector(member).fit(training).save(tmp_path / "detector")
    arrays = load_file(tmp_path / "detector")
    standardised = (member.fit_transform(training) - arrays["novelty.means"]) * arrays["novelty.factors"]
    assert_allclose(standardised.mean(axis=0), 0, atol=1e-3)
    sketches = standardised.clip(-3, 3) / np.sqrt(504)
    distances = ((sketches[:, None] - arrays["novelty.centres"]) ** 2).sum(axis=2).min(axis=1)
    assert distances.min() > 0.2 * np.median(distances)


@pytest.mark.parametrize(
    ("params", "cases", "message"),
    [
        ({"contamination": 0}, range(9), "contamination must be above 0"),
        ({"contamination": "auto"}, range(9), "contamination must be"),
        ({"transforms": "rocket"}, range(9), "transforms must be"),
        ({}, [0, 1, 0, 1], "at least 3 normal cases"),
    ],
)
def test_a_fit_says_what_is_wrong(params, cases, message):
    with pytest.raises(ValueError, match=message):
        st.NoveltyDetector(**params).fit(sines(9)[0][list(cases)])
