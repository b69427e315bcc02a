"""The wrappers, under aeon's and sktime's own checks."""

import pandas as pd
import pytest
import sprocket_ts as st
from conftest import waves
from numpy.testing import assert_array_equal

KINDS = {
    "Classifier": st.HydraClassifier(8),
    "Regressor": st.SprocketRegressor(16),
    "Transformer": st.MiniRocket(84),
}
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


@pytest.mark.parametrize("kind", KINDS)
def test_wrappers_give_the_estimators_own_results(kind):
    X, y = waves()
    cases, y = [x[:, : 30 + case % 9] for case, x in enumerate(X)], y / 2 if kind == "Regressor" else y
    method = {"Classifier": "predict_proba", "Regressor": "predict", "Transformer": "transform"}[kind]
    expected = getattr(
        type(KINDS[kind])(**{**KINDS[kind].get_params(), "random_state": 1}).fit(cases, y), method
    )(cases)
    for library, given in ((st.aeon, cases), (st.sktime, [pd.DataFrame(case.T) for case in cases])):
        wrapper = getattr(library, kind)(KINDS[kind], random_state=1).fit(given, y)
        assert_array_equal(getattr(wrapper, method)(given), expected)
