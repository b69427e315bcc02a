"""Stores what the installed release makes, for `test_released.py`: `python tests/store_release.py`.

The files stand for those that users have saved, so a release's folder is written once and never again.
"""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
import sprocket_ts as st
from conftest import output

DATA = Path(__file__).parent / "data"


def estimators():
    """One small estimator of each kind that takes both forms of input."""
    members = [st.MultiRocket(84), st.Hydra(2), st.Sprocket(6)]
    return [
        st.Sprocket(6, {"twe": 3, "euclidean": 3}, {"twe": {"nu": 0.5}}),
        st.Rocket(20, "circular"),
        st.MiniRocket(84),
        st.MultiRocket(84),
        st.KGMTP(930),
        st.Hydra(2),
        st.Quant(),
        st.Words(2),
        st.Shapelets(20),
        st.SprocketClassifier(8, selection="stratified", class_weight={"a": 2.0}),
        st.RocketClassifier(20, alphas=[0.1, 1.0]),
        st.MiniRocketClassifier(84, lengths="resample"),
        st.MultiRocketClassifier(84),
        st.HydraClassifier(2, class_weight="balanced"),
        st.EnsembleClassifier(members, [2.0, 1.0, 3.0]),
        st.SprocketRegressor(8, "wdtw"),
        st.EnsembleRegressor([st.Hydra(2), st.Quant(normalize=True)]),
        st.QuantClassifier(),
        st.NearestNeighborClassifier("msm", 2, 3, {"c": 0.5}),
        st.CommitteeClassifier([st.Hydra(2), st.Quant()]),
        st.CommitteeRegressor([st.Hydra(2), st.Quant()]),
        st.NoveltyDetector([st.Hydra(2)]),
    ]


def inputs(form):
    """The series to fit, their labels, and other series to predict."""
    cases, labels = st.read(DATA / "format1.ts")
    if form == "unequal":
        return cases, labels, [case[:, ::-1] + 0.1 for case in cases]
    table = pd.DataFrame([case[0, :11] for case in cases]).add_prefix("t")
    return table, labels, 0.9 * table + 0.1


def store(estimator, form, folder):
    """Fits and writes one estimator, and returns what it says of the other series."""
    X, labels, new = inputs(form)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    is_regressor = type(estimator).__name__.endswith("Regressor")
    estimator.fit(X, np.arange(len(labels)) % 3 * 1.5 if is_regressor else labels)

    name = f"{type(estimator).__name__}-{form}"
    (folder / f"{name}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(estimator), mtime=0))
    if hasattr(estimator, "save"):
        estimator.save(folder / f"{name}.safetensors")
    said = {"repr": " ".join(repr(estimator).split()), "output": output(estimator, new)[:3].tolist()}
    for method in ("predict", "predict_proba"):
        if hasattr(estimator, method):
            said[method] = getattr(estimator, method)(new).tolist()
    return name, said


def main():
    folder = DATA / f"release-{st.__version__}"
    folder.mkdir()
    said = dict(store(estimator, form, folder) for form in ("unequal", "table") for estimator in estimators())
    said.update([store(st.WindowedClassifier(st.HydraClassifier(2), width=6), "unequal", folder)])
    expected = {"scikit-learn": sklearn.__version__, "estimators": said}
    (folder / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))


if __name__ == "__main__":
    main()
