"""Long tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sprocket_ts import from_long

TIMES = [10, 9, 100, 2, 1, 3]


def table(**changes):
    columns = {
        "id": list("bbbaaa"),
        "t": TIMES,
        "x": [2, 1, 3, 5, 4, 6],
        "y": [0.5] * 6,
        "label": list("uuuvvv"),
        "spare": range(6),
    }
    return pd.DataFrame({**columns, **changes}).iloc[[0, 3, 1, 4, 5, 2]]


def gather(frame, **options):
    return from_long(frame, **{"id": "id", "time": "t", "channels": ["y", "x"], **options})


@pytest.mark.parametrize(
    "times",
    [
        TIMES,
        [str(time) for time in TIMES],
        pd.to_datetime(TIMES, unit="h", utc=True),
        pd.to_datetime(TIMES, unit="h").astype(str),
        pd.to_datetime(TIMES, unit="D").date,
        [f"{time // 10}:0{time % 10}:00" for time in TIMES],
        pd.Categorical([str(time) for time in TIMES]),
    ],
)
def test_series_come_in_order_of_appearance_and_steps_in_order_of_time(times):
    X, cases = gather(table(t=times))
    assert_array_equal(X, [[[0.5] * 3, [1, 2, 3]], [[0.5] * 3, [4, 5, 6]]])
    assert cases.to_dict("list") == {"id": ["b", "a"], "label": ["u", "v"]}


def test_unequal_lengths_gaps_and_an_index():
    frame = table(x=pd.array([2, 1, None, 5, 4, 6], "Int64"), label=["u", None, None, "v", "v", "v"]).drop(
        index=5
    )
    X, cases = gather(frame.set_index(["id", "t"]), channels="x")
    assert_array_equal(X[0], [[1, 2, np.nan]])
    assert_array_equal(X[1], [[4, 5]])
    assert cases.label.tolist() == ["u", "v"]
    assert_array_equal(gather(table(), time=None, channels="x")[0][:, 0], [[2, 1, 3], [5, 4, 6]])


def test_naming_the_label_frees_the_other_columns():
    assert list(gather(table(battery=[90, 90, 90, 90, 90, 89]), label="label")[1]) == ["id", "label"]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table(t=[1, 2, 3, 4, 5, 5]), {}, "series 'a' has the time 5 twice"),
        (table(label=list("uuuvwv")), {}, "series 'a' has 2 values of 'label'"),
        (table(label=list("uwuvwv")), {"label": "label"}, "series 'b' has 2 values of 'label'"),
        (table(label=[*"uuu", None, None, None]), {"label": "label"}, "series 'a' has 0 values"),
        (table(t=[1, 2, 3, 4, None, 6]), {}, "series 'a' has a row with no 't'"),
        (table(t=["01/02/2024"] * 6), {}, "cannot be put in order"),
        (table(t=["23:59:58", "23:59:59", "00:00:00"] * 2), {}, "series 'b' .* midnight"),
        (table(t=["2024-01-01 10:00", "2024-01-01 10:01+02:00", "2024-01-01 10:02"] * 2), {}, "time zone"),
        (table(id=[*"bbbaa", None]), {}, "has no 'id'"),
        (table(x=["1", "2", "3", "4,5", "5", "6"]), {}, "'4,5' in series 'a'.*decimal"),
        (table(), {"channels": ["z"]}, "no column 'z'"),
        (table(), {"channels": ["x", "x"]}, "twice"),
        (table().iloc[:0], {}, "no rows"),
    ],
)
def test_errors(frame, options, message):
    with pytest.raises(ValueError, match=message):
        gather(frame, **options)
