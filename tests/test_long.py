"""Long tables."""

import numpy as np
import pandas as pd
import polars
import pyarrow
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
        pd.Categorical(TIMES, categories=[100, 3, 9, 1, 10, 2]),
        pd.Categorical(list("bacyxz"), categories=list("abcxyz"), ordered=True),
        pd.to_datetime(TIMES, unit="D").to_period("D"),
        pd.to_timedelta(TIMES, unit="s"),
        ["12:00:00 PM", "11:00:00 AM", "1:30:00 PM", "1:00 am", "12:10 am", "3:00 am"],
        ["09:41", "9:40", "10:02", "09:41", "09:40", "09:42"],
        ["1 Feb 2024", "31 Jan 2024", "May 5, 2024", "2 March 2024", "1 March 2024", "3 March 2024"],
        ["01/02/2024", "31/01/2024", "05/03/2024", "02.02.2024", "01.02.2024", "03.02.2024"],
        ["2/1/24 1:00 PM", "2/1/24 11:00 AM", "2/13/24 9:00 AM", "1/2/24", "1/1/24", "1/3/24"],
        ["01/02/2024 10:00:0" + second for second in "219213"],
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
        (table(t=["01/02/2024", "02/01/2024", "03/01/2024"] * 2), {}, "cannot be put in order"),
        (table(t=["13/01/2024", "01/14/2024", "03/01/2024"] * 2), {}, "'01/14/2024', which cannot be put"),
        (table(t=["30 Dec", "31 Dec", "1 Jan"] * 2), {}, "cannot be put in order"),
        (table(t=["59:58.5", "59:59.5", "00:00.5"] * 2), {}, "series 'b' .* midnight"),
        (table(x=pd.array(list("1234x6"), pd.ArrowDtype(pyarrow.string()))), {}, "'x' in series 'a'"),
        (table().melt(["id", "t", "label"], var_name="kind"), {"channels": "value"}, "each 'kind'.*pivot"),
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


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.convert_dtypes(),
        lambda frame: pyarrow.Table.from_pandas(frame, preserve_index=False),
        polars.from_pandas,
        lambda frame: frame.rename(columns=lambda name: f" {name.upper()}"),
    ],
)
def test_any_frame_and_any_letter_case(convert):
    X, cases = gather(convert(table(t=pd.to_datetime(TIMES, unit="h", utc=True))), label="label")
    assert_array_equal(X[:, 1], [[1, 2, 3], [4, 5, 6]])
    assert cases.to_dict("list") == {"id": ["b", "a"], "label": ["u", "v"]}


def one_series(times, **options):
    frame = pd.DataFrame({"t": times, "x": np.arange(len(times))})
    return from_long(frame, id=None, time="t", channels="x", **options)[0][0, 0]


PRESENT = np.delete(np.arange(40), [11, 12, 30])


@pytest.mark.parametrize(
    "times",
    [
        PRESENT * 20,
        1.7e9 + PRESENT * 0.02,
        (PRESENT / 30).round(4),
        pd.to_datetime(PRESENT, unit="m").astype(str),
        pd.to_datetime(PRESENT, unit="m").strftime("%H:%M"),
        (pd.Timestamp("2021-01-01") + pd.to_timedelta(PRESENT, unit="D")).strftime("%d/%m/%Y"),
    ],
)
def test_rows_absent_from_a_regular_clock_are_gaps(times):
    expected = np.full(40, np.nan)
    expected[PRESENT] = np.arange(37)
    assert_array_equal(one_series(times), expected)


@pytest.mark.parametrize(
    "times",
    [
        np.r_[np.arange(20), 2.5 + np.arange(19, 39)],
        pd.bdate_range("2024-01-01", periods=40),
        pd.date_range("2024-01-01", periods=40, freq="MS"),
        np.random.default_rng(0).exponential(size=40).cumsum(),
    ],
)
def test_any_other_clock_gives_only_the_order(times):
    assert_array_equal(one_series(times), np.arange(40))


def test_a_long_pause_is_refused_with_its_time():
    with pytest.raises(ValueError, match="pause from the time 19 to 1000000000000,"):
        one_series(np.r_[np.arange(20), 10**12 + np.arange(20)])


def recordings(count=12, length=40):
    case, step = np.divmod(np.arange(count * length), length)
    noise = np.random.default_rng(0).standard_normal(len(case))
    return pd.DataFrame({"id": case, "t": step, "x": noise})


@pytest.mark.parametrize("jitter", [0, 0.1])
def test_other_sampling_rates_get_a_warning(jitter):
    frame = recordings()
    frame["t"] = (frame.t + jitter * frame.x.clip(-2, 2)) * np.where(frame.id == 3, 2, 1)
    with pytest.warns(UserWarning, match="sampling rates differ: .* series 3,"):
        gather(frame, channels="x")


@pytest.mark.parametrize("shuffled", [False, True])
def test_clocks_and_counters_are_no_channels_unless_named(shuffled):
    frame = recordings()
    seconds = 60 * frame.id + frame.t / 50
    frame = frame.assign(
        epoch_ms=1.7e12 + 1000 * seconds + frame.x.clip(-2, 2),
        whole_seconds=(seconds * 2).astype(int),
        packet=frame.index % 256,
        stamp=pd.to_datetime(seconds, unit="s"),
        written=pd.to_datetime(seconds, unit="s").astype(str),
        meter=frame.x.abs().groupby(frame.id).cumsum(),
        valve=(frame.t > frame.id + 5).astype(int),
    )
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    frame["row"] = range(len(frame))
    assert gather(frame, channels=None)[1].attrs["channels"] == ["x", "meter", "valve"]
    assert gather(frame, channels=["packet", "row"])[0].shape == (12, 2, 40)
