"""Frames and labels of every kind, given to the estimators."""

import datetime

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
import sprocket_ts as st
from numpy.testing import assert_array_equal
from small_models import fit_here, sines

MODEL = st.HydraClassifier(4)


def panel(X, names=("case", "time")):
    cases, channels, length = X.shape
    index = pd.MultiIndex.from_product([np.arange(cases)[::-1], range(length)], names=names)
    return pd.DataFrame(X.transpose(0, 2, 1).reshape(-1, channels), index, ["ax", "ay"][:channels])


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("model", [MODEL, st.NearestNeighborClassifier()], ids=["model", "nearest"])
def test_a_frame_indexed_by_case_and_time_is_its_series(model, channels):
    X, y = sines(12, channels=channels, noise=1)
    new, _ = sines(6, channels=channels, noise=1, seed=1)
    seed = {"random_state": 0} if model is MODEL else {}
    expected = model.set_params(**seed).fit(X, y).predict_proba(new)
    model.fit(panel(X, names=[None, None]), y)
    assert_array_equal(model.predict_proba(new), expected)
    assert_array_equal(model.predict_proba(panel(new).iloc[:, ::-1]), expected)


def test_transformers_and_distances_take_such_a_frame_too():
    X, _ = sines(6, channels=2)
    transformer = st.Hydra(2, random_state=0)
    assert_array_equal(transformer.fit_transform(panel(X)), transformer.fit_transform(X))
    assert_array_equal(st.pairwise_distances(panel(X), panel(X[:2])), st.pairwise_distances(X, X[:2]))


def test_a_wide_frame_with_two_levels_stays_wide():
    X, y = sines(12)
    index = pd.MultiIndex.from_product([range(3), range(4)], names=["person", "trial"])
    frame = pd.DataFrame(X[:, 0], index)
    assert_array_equal(fit_here(MODEL, frame, y).predict_proba(frame), fit_here(MODEL, X, y).predict_proba(X))
    assert len(st.Quant().fit_transform(frame)) == 12


CONVERSIONS = [
    lambda frame: frame,
    lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    polars.from_pandas,
    pyarrow.Table.from_pandas,
]


@pytest.mark.parametrize("convert", CONVERSIONS)
def test_a_wide_frame_of_any_library(convert):
    X, y = sines(12)
    frame = pd.DataFrame(X[:, 0]).add_prefix("s")
    found = fit_here(MODEL, convert(frame), y).predict_proba(convert(frame))
    assert_array_equal(found, fit_here(MODEL, X, y).predict_proba(X))
    with pytest.raises(ValueError, match="the column 'patient'"):
        fit_here(MODEL, convert(frame.assign(patient=list("abcdefghijkl"))), y)


DAYS = pd.date_range("2024-01-09", periods=3)


@pytest.mark.parametrize(
    "classes",
    [
        DAYS.date,
        DAYS.to_pydatetime(),
        DAYS.tz_localize("Europe/Paris"),
        DAYS.to_period("D"),
        [datetime.time(hour) for hour in (9, 10, 11)],
        [datetime.timedelta(hours=hour) for hour in (9, 10, 11)],
        pd.cut([5, 9.5, 20], [-np.inf, 9, 10, np.inf]),
        pd.interval_range(8, 11, closed="left"),
        pd.interval_range(DAYS[0], periods=3),
    ],
)
def test_labels_of_dates_and_intervals_come_back_as_given(classes, tmp_path):
    X, y = sines(12, noise=0.1)
    labels = [classes[index] for index in y]
    model = fit_here(st.HydraClassifier(4, class_weight={classes[0]: 2}), X, labels)
    model.save(tmp_path / "model")
    for fitted in (model, st.load(tmp_path / "model"), st.NearestNeighborClassifier().fit(X, labels)):
        predicted = fitted.predict(X)
        assert predicted.tolist() == labels
        assert list(map(str, predicted)) == list(map(str, labels))
        assert fitted.score(X, labels) == 1


@pytest.mark.parametrize("other", ["RUN ", "r un", "ｒun"])  # noqa: RUF001
def test_two_spellings_of_one_class_get_a_warning(other):
    X, y = sines(12)
    with pytest.warns(UserWarning, match="two classes; if they are one"):
        model = fit_here(MODEL, X, np.array(["run", other, "sit"])[y])
    assert other in model.classes_
