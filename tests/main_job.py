"""What any install must be able to do. It needs nothing beyond the package's own dependencies."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
import sprocket_ts as st
from sklearn.model_selection import cross_val_score
from sprocket_ts._cli import main

DATA = Path(__file__).parent / "data"

X, y = st.datasets.make_cbf(60, 64, random_state=0)
assert cross_val_score(st.EnsembleClassifier(random_state=0), X, y, cv=2).mean() > 0.9

found = st.load(DATA / "format1.safetensors").decision_function(st.read(DATA / "format1.ts")[0])
np.testing.assert_allclose(found, json.loads((DATA / "format1.json").read_text()), atol=1e-4)

with tempfile.TemporaryDirectory() as folder:
    table, model = Path(folder, "long.csv"), Path(folder, "model")
    columns = {
        "id": np.arange(60).repeat(64),
        "t": np.tile(np.arange(64), 60),
        "x": X.ravel(),
        "y": y.repeat(64),
    }
    pd.DataFrame(columns).to_csv(table, index=False)
    assert main(["fit", str(table), "-o", str(model), "--id", "id", "--time", "t", "--label", "y"]) == 0
    assert st.load(model).score(X, y) > 0.95

print(f"ok on {st.simd_level()}, with NumPy {np.__version__} and scikit-learn {sklearn.__version__}")
