"""Arrays of any kind, and lists of them, are read where they lie."""

import subprocess
import sys

import numpy as np
import pytest
import sprocket_ts as st
from conftest import output, seeded, waves
from numpy.testing import assert_array_equal
from sprocket_ts import _core
from sprocket_ts._input import for_model
from sprocket_ts._runtime import ONE_THREAD


def as_read(X):
    """The values that the crate reads, with the gaps filled."""
    cases, _ = _core.fill_gaps(for_model(X), False, ONE_THREAD)
    return np.array(cases)


def in_records(X):
    """The same values, unaligned, and with strides that are no multiple of their size."""
    records = np.zeros(X.shape, [("flag", "u1"), ("value", X.dtype)])
    records["value"] = X
    return records["value"]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "?bBhHiIqQefdg")
def test_every_type_and_layout_is_read_exactly(code, order):
    X = (40 * waves(5, 3, 9)[0]).astype(np.longdouble) / 3
    if code in "BHIQ":
        X += 100
    X = X.astype(np.dtype(code).newbyteorder(order))
    repeated = np.broadcast_to(X[:1], X.shape)
    for form in (X, in_records(X), in_records(X)[::-1, :, ::-2], X.transpose(1, 0, 2), repeated):
        expected = form.astype(np.float64)
        assert_array_equal(as_read(form), expected)
        mask = np.arange(form.size).reshape(form.shape) % 7 == 2
        masked = np.ma.array(form, mask=mask)[:, ::-1]
        assert_array_equal(as_read(masked), as_read(np.where(mask, np.nan, expected)[:, ::-1]))


def test_long_doubles_at_the_ends_of_the_range():
    limits = np.finfo(np.float64)
    values = np.array([[0, limits.max, -limits.max, limits.tiny, limits.smallest_subnormal, 1, np.nan, 3]])
    assert_array_equal(as_read(values.astype(np.longdouble)), as_read(values))
    with pytest.raises(ValueError, match="infinity"):
        as_read(np.array([[1, -np.inf]], np.longdouble))


def test_a_list_that_is_read_in_place_is_the_same_as_its_copy(estimator, monkeypatch):
    X, y = waves()
    X = (10 * X).round()
    kinds = [
        np.asarray,
        np.float32,
        np.int16,
        in_records,
        lambda x: np.ma.masked_equal(x, 3),
        np.ndarray.tolist,
    ]
    cases = [kinds[case % 6](x[:, : 30 + case % 5]) for case, x in enumerate(X)]
    expected = output(seeded(estimator).fit(cases, y), cases)
    monkeypatch.setattr("sprocket_ts._input._SMALL_LIST_BYTES", 0)
    monkeypatch.setattr("sprocket_ts._input._SMALL_CASE_BYTES", 0)
    assert_array_equal(output(seeded(estimator).fit(cases, y), cases), expected)


def test_nested_lists_of_unequal_lengths():
    X, _ = waves()
    cases = [x[:, : 30 + case % 5] for case, x in enumerate(X)]
    nested = [case.tolist() for case in cases]
    assert_array_equal(st.pairwise_distances(nested), st.pairwise_distances(cases))
    assert_array_equal(*(st.Hydra(2, random_state=0).fit_transform(form) for form in (nested, cases)))


# For each form, prints how far a fit and a prediction raise the resident memory, as a share of one float64
# copy of the series. Writing 5 to clear_refs makes VmHWM start again from the present size.
MEASURE = """
import re
from pathlib import Path
import numpy as np, sprocket_ts as st

def resident_bytes(field):
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.search(field + r":\\s*(\\d+) kB", status)[1])

X = np.random.default_rng(0).random((3000, 16, 256))
y = np.arange(len(X)) % 2
given = {form}
model = st.SprocketClassifier(4, "euclidean", n_prototypes=1, n_jobs=2, max_memory=60e6)
model.fit(X[:10], y[:10])
Path("/proc/self/clear_refs").write_text("5")
before = resident_bytes("VmRSS")
model.fit(given, y).predict(given)
print((resident_bytes("VmHWM") - before) / X.nbytes)
"""


def share_of_a_copy(form):
    command = [sys.executable, "-c", MEASURE.format(form=form)]
    return float(subprocess.run(command, stdout=subprocess.PIPE, timeout=300, check=True).stdout)


linux = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")


@linux
@pytest.mark.parametrize(
    "form",
    [
        "X.astype('>f8')",
        "X.astype(np.longdouble)",
        "np.frombuffer(b'0' + X.tobytes(), offset=1).reshape(X.shape)",
        "np.ma.masked_less(X, 0.01)",
        "np.ma.array(X > 0.5, mask=X < 0.01)",
        "list(X)",
        "[x[:, case % 9 :].astype(np.int64) for case, x in enumerate(1000 * X)]",
        "list(np.ma.masked_less(X, 0.01))",
    ],
)
def test_the_series_are_not_copied(form):
    assert share_of_a_copy(form) < 0.6


@linux
def test_nested_lists_are_copied_only_once():
    assert share_of_a_copy("[X[0].tolist(), X[1].tolist()] * 1500") < 1.6
