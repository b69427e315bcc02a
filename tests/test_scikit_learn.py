"""scikit-learn's contract."""

import inspect
import json
import pickle
import re

import numpy as np
import pytest
import sprocket_ts as st
from conftest import TRANSFORMERS, name_of, output, seeded, waves
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sprocket_ts import _core
from sprocket_ts._transformer_base import from_member, transformer_class

# Prototypes, biases and trees depend on which rows there are.
EXPECTED_FAILURES = {"check_sample_weight_equivalence_on_dense_data": "the transform depends on the rows"}
# The transformers that tell waves apart by speed with no other's help.
ACCURATE_ALONE = (st.Sprocket, st.Rocket, st.MiniRocket, st.MultiRocket, st.Hydra, st.Quant)
FORMS = ["2-D", "3-D", "list"]


@pytest.mark.filterwarnings("ignore")
def test_estimator_checks(estimator):
    results = estimator_checks.check_estimator(
        estimator, expected_failed_checks=EXPECTED_FAILURES, on_fail=None
    )
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    assert sum(r["status"] == "passed" for r in results) >= 40
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        "set_output_transform_pandas",
        "transformer_get_feature_names_out_pandas",
        "transformer_get_feature_names_out",
    ],
)
def test_output_checks(transformer, check):
    assert getattr(estimator_checks, f"check_{check}")(type(transformer).__name__, transformer) is None


def test_pickles(estimator):
    X, y = waves()
    estimator.fit(X, y)
    assert_array_equal(output(pickle.loads(pickle.dumps(estimator)), X), output(estimator, X))


def test_every_parameter_is_documented(estimator):
    assert [
        name for name in estimator.get_params(deep=False) if f"\n{name} : " not in estimator.__doc__
    ] == []


def waves_as(form):
    X, y = waves(45)
    if form == "2-D":
        return X[:, 0], y
    if form == "list":
        return [x[:, : 35 + case % 5] for case, x in enumerate(X)], y
    return X, y


def linear_head():
    return make_pipeline(StandardScaler(), LogisticRegression())


@pytest.mark.parametrize("form", FORMS)
def test_transformers_work_under_any_head(transformer, form):
    X, y = waves_as(form)
    pipeline = make_pipeline(clone(transformer), linear_head()).fit(X[:30], y[:30])
    head = linear_head().fit(transformer.fit_transform(X[:30], y[:30]), y[:30])
    assert_array_equal(pipeline.predict_proba(X[30:]), head.predict_proba(transformer.transform(X[30:])))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "transformer", [t for t in TRANSFORMERS if isinstance(t, ACCURATE_ALONE)], ids=name_of
)
def test_strong_transformers_are_accurate_under_another_head(transformer, form):
    pipeline = make_pipeline(seeded(transformer), linear_head())
    assert cross_val_score(pipeline, *waves_as(form), cv=3).mean() > 0.85


def test_members_can_be_searched():
    X, y = waves(30)
    grid = {"sprocket__n_kernels": [4, 9], "multirocket__n_kernels": [84]}
    search = GridSearchCV(st.EnsembleClassifier(random_state=0), grid, cv=2).fit(X, y)
    sizes = [member.n_kernels for member in search.best_estimator_.transforms_[::2]]
    assert sizes == [84, search.best_params_["sprocket__n_kernels"]]
    assert search.best_score_ > 0.9

    given = [st.Sprocket(), st.Sprocket(distance="dtw")]
    changed = st.EnsembleClassifier(given).set_params(**{"sprocket-2__window": 3})
    assert (changed.transforms[1].window, given[1].window) == (3, "sqrt")
    assert (
        clone(st.EnsembleClassifier(st.Hydra())).set_params(hydra__n_groups=2).get_params()["hydra__n_groups"]
        == 2
    )


def test_seeds_and_shares_of_members():
    X, y = waves()
    model = st.EnsembleClassifier(
        [st.Hydra(8), st.Hydra(8), st.Hydra(8, random_state=5)], [1, 1, 1e-9], random_state=5
    )
    first, second, third = (member.transform(X) for member in model.fit(X, y).transforms_)
    assert_array_equal(first, third)
    assert not np.array_equal(first, second)
    assert model.state_["2.factors"].max() < 1e-4 * model.state_["0.factors"].max()
    assert_array_equal(first, st.HydraClassifier(8, random_state=5).fit(X, y).transforms_[0].transform(X))


def test_each_estimator_has_its_own_init_and_documents_its_defaults(estimator):
    cls = type(estimator)
    assert "def __init__" in inspect.getsource(cls)
    for name, parameter in inspect.signature(cls).parameters.items():
        assert re.search(rf"^{name} : .+, default={parameter.default!r}\n    \S", cls.__doc__, re.MULTILINE)


def test_each_parameter_is_kept_under_its_own_name(estimator):
    given = {name: object() for name in estimator.get_params(deep=False)}
    assert vars(type(estimator)(**given)) == given


def test_each_transform_of_the_crate_is_a_public_transformer_with_its_defaults():
    for member in json.loads(_core.defaults())["members"]:
        [method] = member["method"]
        cls = transformer_class(method)
        assert getattr(st, cls.__name__) is cls
        assert from_member(member).get_params() == cls().get_params()


def test_a_subclass_may_add_parameters():
    class Noted(st.Hydra):
        def __init__(self, note="", n_groups=2):
            super().__init__(n_groups, random_state=0)
            self.note = note

    X, _ = waves()
    assert_array_equal(Noted("mine").fit_transform(X), st.Hydra(2, random_state=0).fit_transform(X))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "model", [st.HydraClassifier(8), st.QuantClassifier(), st.NearestNeighborClassifier()], ids=name_of
)
def test_calibration_and_conformal_sets_take_our_classifiers(model, form):
    from mapie.classification import CrossConformalClassifier, SplitConformalClassifier
    from sklearn.calibration import CalibratedClassifierCV

    X, y = waves(90, 1 if form == "2-D" else 2)
    X = {"2-D": X[:, 0], "3-D": X, "list": list(X)}[form]
    assert CalibratedClassifierCV(seeded(model), cv=3).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9

    split = SplitConformalClassifier(seeded(model).fit(X[:30], y[:30]), 0.9).conformalize(X[30:60], y[30:60])
    cross = CrossConformalClassifier(seeded(model), 0.9, cv=3, random_state=0).fit_conformalize(
        X[:60], y[:60]
    )
    for conformal in (split, cross):
        _, sets = conformal.predict_set(X[60:])
        assert sets[np.arange(30), y[60:], 0].mean() > 0.7


@pytest.mark.parametrize("form", FORMS)
def test_conformal_intervals_take_our_regressors(form):
    from mapie.regression import CrossConformalRegressor, SplitConformalRegressor

    X, y = waves(90, 1 if form == "2-D" else 2)
    X = {"2-D": X[:, 0], "3-D": X, "list": list(X)}[form]
    model = seeded(st.SprocketRegressor(32))
    cross = CrossConformalRegressor(model, 0.9, cv=3, random_state=0).fit_conformalize(X[:60], y[:60])
    split = SplitConformalRegressor(model.fit(X[:30], y[:30]), 0.9).conformalize(X[30:60], y[30:60])
    for conformal in (split, cross):
        _, intervals = conformal.predict_interval(X[60:])
        assert np.mean((intervals[:, 0, 0] <= y[60:]) & (y[60:] <= intervals[:, 1, 0])) > 0.7
