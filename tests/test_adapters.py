"""The wrappers, under aeon's and sktime's own checks."""

import pandas as pd
import pytest
import sprocket_ts as st
from conftest import name_of, waves
from numpy.testing import assert_array_equal
from sklearn.base import clone

KINDS = {
    "Classifier": st.HydraClassifier(8),
    "Regressor": st.SprocketRegressor(16),
    "Transformer": st.MiniRocket(84),
}
VOTERS = [st.Hydra(2), st.Quant()]
COMMITTEES = {"Classifier": st.CommitteeClassifier(VOTERS), "Regressor": st.CommitteeRegressor(VOTERS)}
pytestmark = pytest.mark.filterwarnings("ignore")


def assert_all_passed(results, least):
    assert {check: result for check, result in results.items() if result not in ("PASSED", "SKIPPED")} == {}
    assert list(results.values()).count("PASSED") >= least


@pytest.mark.parametrize("default", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_aeons_checks(kind, default):
    from aeon.testing.estimator_checking import check_estimator

    wrapper = getattr(st.aeon, kind)
    assert_all_passed(check_estimator(wrapper if default else wrapper(KINDS[kind])), 15)


@pytest.mark.parametrize("kind", KINDS)
def test_sktimes_checks(kind):
    from sktime.utils.estimator_checks import check_estimator

    assert_all_passed(check_estimator(getattr(st.sktime, kind), verbose=False), 40)


@pytest.mark.parametrize("kind", COMMITTEES)
def test_a_wrapped_committee_passes_both_libraries_checks(kind):
    from aeon.testing.estimator_checking import check_estimator as check_in_aeon
    from sktime.utils.estimator_checks import check_estimator as check_in_sktime

    assert_all_passed(check_in_aeon(getattr(st.aeon, kind)(COMMITTEES[kind])), 15)
    assert_all_passed(check_in_sktime(getattr(st.sktime, kind)(COMMITTEES[kind]), verbose=False), 30)


@pytest.mark.parametrize(("kind", "wrapped"), [*KINDS.items(), *COMMITTEES.items()], ids=name_of)
def test_wrappers_give_the_estimators_own_results(kind, wrapped):
    X, y = waves()
    cases = [x[:, : 30 + case % 9] for case, x in enumerate(X)]
    if kind == "Regressor":
        y = y / 2
    method = {"Classifier": "predict_proba", "Regressor": "predict", "Transformer": "transform"}[kind]
    alone = clone(wrapped).set_params(random_state=1).fit(cases, y)
    expected = getattr(alone, method)(cases)
    for library, given in ((st.aeon, cases), (st.sktime, [pd.DataFrame(case.T) for case in cases])):
        wrapper = getattr(library, kind)(wrapped, random_state=1).fit(given, y)
        assert_array_equal(getattr(wrapper, method)(given), expected)


@pytest.mark.parametrize("form", ["pd-multiindex", "nested_univ"])
def test_sktimes_transformer_keeps_the_names_of_the_cases(form):
    from sktime.datatypes import convert

    X, _ = waves(4)
    names = [40, 10, 30, 20]
    frames = [pd.DataFrame(case.T, columns=["a", "b"]) for case in X]
    given = convert(pd.concat(frames, keys=names), "pd-multiindex", form)
    features = st.sktime.Transformer(st.Quant()).fit_transform(given)
    assert_array_equal(features.loc[names], st.Quant().fit_transform(X))
