"""Tables whose columns could be misread: each gives the right series, or is refused with the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sprocket_ts import read_table
from sprocket_ts._errors import InputError
from test_tables import as_csv, reading

V = np.random.default_rng(0).standard_normal((12, 20)).round(3)
STEPS = pd.DataFrame(V).add_prefix("X")
CLASSES = np.arange(12) % 3


def beside_steps(**columns):
    return as_csv(pd.concat([pd.DataFrame(columns), STEPS], axis=1))


@pytest.mark.parametrize(
    ("text", "rival"),
    [
        (beside_steps(patient_id=np.arange(12) // 2, diagnosis=CLASSES), "diagnosis"),
        (beside_steps(subject=np.arange(12) // 6, activity=np.array(list("abc"))[CLASSES]), "activity"),
        (as_csv(STEPS.assign(glucose=V.sum(axis=1))), "glucose"),
    ],
    ids=["id", "subject", "target"],
)
def test_any_column_beside_the_steps_may_be_the_label(text, rival):
    with pytest.raises(InputError, match=f"{rival}.* could be the label") as refusal:
        reading(text)
    assert refusal.value.remedy == "name_label_column"


def test_a_numbered_label_is_no_step():
    X, cases = reading(as_csv(STEPS.assign(Class1=CLASSES, Class2=1 - CLASSES, subject_1=7)), label="Class1")
    assert_allclose(X[:, 0], V)
    assert cases.attrs["unused"] == ["Class2", "subject_1"]


def test_a_long_table_is_not_read_as_a_wide_one():
    sensors = pd.DataFrame(V[:, :9], columns=[sensor + axis for sensor in "agm" for axis in "xyz"])
    with pytest.raises(InputError, match="do not look like the steps"):
        reading(as_csv(sensors.assign(label=CLASSES)), label="label")
    with pytest.raises(InputError, match="a column of times"):
        reading(beside_steps(id=CLASSES, t=np.arange(12) // 3, label=CLASSES), id="id", label="label")


@pytest.mark.parametrize(
    ("header", "width"),
    [([0, *range(20)], 20), (["class", *(900 + np.arange(20) ** 2)], 20), (range(7), 6)],
    ids=["two-counts", "wavelengths", "narrow"],
)
def test_a_header_of_numbers_is_no_case(header, width):
    frame = pd.DataFrame(V[:, :width])
    frame.insert(0, "label", np.array(list("abc"))[CLASSES] if header[0] == "class" else CLASSES)
    X, _ = reading(as_csv(frame.set_axis(list(header), axis=1)))
    assert_allclose(X[:, 0], V[:, :width])


def test_a_first_row_that_could_be_a_series_is_not_dropped():
    ramp = ",".join(["odd", *map(str, np.linspace(0.1, 1, 20))])
    with pytest.raises(InputError, match="could be a header or a series"):
        reading(
            f"{ramp}\n" + as_csv(pd.DataFrame(V, np.array(list("abc"))[CLASSES]), index=True, header=False)
        )


def test_the_header_of_a_joined_file_is_no_case():
    text = as_csv(pd.DataFrame(np.tile(V, (3, 1))).assign(label=np.tile(CLASSES, 3)))
    with pytest.raises(InputError, match=r"line 38.*header comes again"):
        reading(2 * text, label="label")


DAYS = pd.date_range("2021-01-05", periods=60)
MINUTES = pd.date_range("2021-01-05 09:40", periods=60, freq="min")
VALUES = V.ravel()[:60]


@pytest.mark.parametrize(
    "times",
    [
        *(
            DAYS.strftime(form)
            for form in ("%a %d/%m/%Y", "%H:%M %d/%m/%Y", "%d %m %Y", "%y/%m/%d", "%Y%m%d")
        ),
        MINUTES.strftime("%H%M"),
        pd.date_range("2021-01-05 09:59:40", periods=60, freq="s").strftime("%H%M%S"),
        (MINUTES - MINUTES[0]).map(str),
    ],
    ids=lambda times: times[0],
)
def test_times_in_other_forms_keep_their_order_and_spacing(times):
    frame = pd.DataFrame({"t": times, "a": VALUES})
    X, _ = reading(as_csv(frame.sample(frac=1, random_state=0)), time="t")
    assert_allclose(X[0, 0], VALUES)


def test_uneven_clocks_and_copies_of_the_label_are_no_channels():
    step = np.arange(60)
    frame = pd.DataFrame(
        {
            "t": step,
            "a": VALUES,
            "timestamp": np.exp(2 * VALUES).cumsum(),
            "counter": step % 16,
            "steps": (step % 20 == 7).astype(int),
            "activity": np.where(step < 30, "sit", "run"),
            "code": np.where(step < 30, 4, 2),
        }
    )
    _, cases = reading(as_csv(frame), time="t", label="activity", per_step=True)
    assert cases.attrs["channels"] == ["a", "steps"]


def folder_of(folder, names, table):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(table).to_csv(folder / name, index=False)
    return folder


def test_a_class_keeps_its_own_number(tmp_path):
    X, cases = read_table(folder_of(tmp_path, ["gesture1_1.csv", "gesture2_1.csv", "rest3.csv"], V[:3].T))
    assert cases["label"].tolist() == ["gesture1", "gesture2", "rest"]
    assert_allclose(X[0], V[:3])


@pytest.mark.parametrize(
    ("names", "table", "cause"),
    [
        (["train/walk/1.csv", "test/run/1.csv"], V[:3].T, "is a split"),
        (["walk/1.csv", "run/1.csv"], V[:3], "could be channels, steps or series"),
    ],
)
def test_an_unclear_folder_is_refused(tmp_path, names, table, cause):
    with pytest.raises(InputError, match=cause):
        read_table(folder_of(tmp_path, names, table))


def test_a_blank_label_leaves_the_ids_numbers():
    labels = pd.array([*[1] * 59, None], dtype="Int64")
    frame = pd.DataFrame({"person": np.arange(60) // 30, "a": VALUES, "label": labels})
    _, cases = reading(as_csv(frame), id="person", time="none", label="label", per_step=True)
    assert cases["person"].tolist() == [0, 1]
