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
    with pytest.raises(InputError, match="do not look like the steps"):
        reading(
            as_csv(pd.DataFrame(np.c_[CLASSES, V[:, :9]], columns="y ax ay az gx gy gz mx my mz".split()))
        )
    with pytest.raises(InputError, match="a column of times"):
        reading(beside_steps(id=CLASSES, t=np.arange(12) // 3, label=CLASSES), id="id", label="label")
