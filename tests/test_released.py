"""What users stored with a release opens whole, and predicts as it did. `store_release.py` wrote it."""

import gzip
import json
import pickle
from pathlib import Path

import pytest
import sklearn
import sprocket_ts as st
from conftest import output
from numpy.testing import assert_allclose
from sklearn.base import clone
from store_release import inputs

STORED = sorted(Path(__file__).parent.glob("data/release-*/*-*"))


def expected_of(path):
    """The release's scikit-learn, and what the estimator stored at `path` said."""
    expected = json.loads(gzip.decompress(path.with_name("expected.json.gz").read_bytes()))
    return expected["scikit-learn"], expected["estimators"][path.name.split(".")[0]]


def open_stored(path):
    if path.suffix == ".safetensors":
        return st.load(path)
    if path.name.startswith("QuantClassifier") and expected_of(path)[0] != sklearn.__version__:
        pytest.skip("it holds the trees of another scikit-learn")
    return pickle.loads(gzip.decompress(path.read_bytes()))


def assert_says(estimator, new, said):
    # `QuantClassifier` had nothing finer than its probabilities.
    finest = (
        estimator.predict_proba(new) if isinstance(estimator, st.QuantClassifier) else output(estimator, new)
    )
    assert_allclose(finest[:3], said["output"], rtol=1e-4, atol=1e-4)
    if "predict_proba" in said:
        assert_allclose(estimator.predict_proba(new), said["predict_proba"], atol=1e-4)
        assert estimator.predict(new).tolist() == said["predict"]
    elif "predict" in said:
        assert_allclose(estimator.predict(new), said["predict"], atol=1e-4)


def test_every_kind_of_estimator_is_stored():
    assert len([path for path in STORED if path.parent.name == "release-0.1.0"]) == 2 * (16 + 14)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_it_opens_and_predicts_as_it_did(path, tmp_path):
    kind, form = path.name.split(".")[0].split("-")
    _, said = expected_of(path)
    X, labels, new = inputs(form)
    estimator = open_stored(path)
    assert type(estimator) is getattr(st, kind)
    assert_says(estimator, new, said)

    assert_says(pickle.loads(pickle.dumps(estimator)), new, said)
    if kind not in ("QuantClassifier", "NearestNeighborClassifier"):
        estimator.save(tmp_path / "again")
        assert_says(st.load(tmp_path / "again"), new, said)

    targets = range(len(labels)) if kind.endswith("Regressor") else labels
    assert len(output(clone(estimator).fit(X, targets), new)) == len(new)
