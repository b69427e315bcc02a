"""Every feature on odd shapes, on one thread. Each cell is the fastest peer's time over ours."""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import sprocket_ts as st
from aeon.classification import convolution_based as aeon
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.classification.interval_based import QUANTClassifier
from aeon.datasets import load_from_ts_file
from distances import PEERS as DISTANCE_PEERS
from distances import part
from harness import row, table, times, walks, write_ts
from harness import seconds as any_seconds
from peer_distances import peer_seconds
from peer_transforms import PEERS
from sktime.datatypes import convert
from threadpoolctl import threadpool_limits

seconds = partial(any_seconds, budget=0.03)
# Cases, channels, length, classes and layout; the input is float32 unless the layout says otherwise.
SHAPES = {
    "1 case": (1, 1, 33, 2, ""),
    "7 cases": (7, 1, 33, 2, ""),
    "10,000 cases": (10_000, 1, 12, 2, ""),
    "length 9": (60, 1, 9, 2, ""),
    "length 777": (24, 1, 777, 2, ""),
    "length 10,000": (4, 1, 10_000, 2, ""),
    "3 channels": (60, 3, 33, 2, ""),
    "200 channels": (24, 200, 33, 2, ""),
    "60 classes": (120, 1, 33, 60, ""),
    "f64, strided": (60, 3, 33, 2, "strided"),
}
CLASSIFIERS = {
    st.EnsembleClassifier: aeon.MultiRocketHydraClassifier,
    st.RocketClassifier: aeon.RocketClassifier,
    st.MiniRocketClassifier: aeon.MiniRocketClassifier,
    st.MultiRocketClassifier: aeon.MultiRocketClassifier,
    st.HydraClassifier: aeon.HydraClassifier,
    st.QuantClassifier: QUANTClassifier,
    st.NearestNeighborClassifier: KNeighborsTimeSeriesClassifier,
}


def data(cases, channels, length, classes, layout):
    """Training series, their labels, and test series. Training takes from 4 to 200 cases."""
    count = min(max(cases, 4), 200)
    X = walks(count + cases, channels, length)
    X = X.repeat(2, axis=2)[:, :, ::2] if layout else X.astype(np.float32)
    return X[:count], np.arange(count) % classes, X[count:]


def ratio(ours, *theirs):
    """Each argument makes a job. A peer that refuses the shape is left out."""
    found = []
    for make in theirs:
        try:
            found.append(seconds(make()))
        except (ValueError, RuntimeError, IndexError, TypeError):
            continue
    return times(min(found) / seconds(ours())) if found else "peer fails"


def transform(cls, X, _, new):
    def job(make):
        return partial(make().fit(X).transform, new)

    return ratio(*(partial(job, make) for make in (partial(cls, n_jobs=1), *PEERS[cls].values())))


def classify(cls, X, y, new):
    if cls is st.NearestNeighborClassifier:  # all pairs of long series would take the peer minutes
        new = new[: max(1, int(1e9 / len(X) / X.shape[2] ** 2))]

    def job(make):
        return lambda: make().fit(X, y).predict(new)

    return ratio(partial(job, partial(cls, n_jobs=1)), partial(job, CLASSIFIERS[cls]))


def against_distances(X, new, radius, job, count):
    """Our `job`, which computes `count` one-channel MSM distances, beside as many from the fastest peer."""
    *few, _ = part(new[:, :1].astype(float), X[:, :1].astype(float), X.shape[2] * (2 * radius + 1) + 200, 3e6)
    each = (
        min(peer_seconds(peer, "msm", *few, radius, 0.02) for peer in DISTANCE_PEERS)
        / len(few[0])
        / len(few[1])
    )
    return times(each * count / seconds(job))


def sprocket(X, _, new):
    fitted = st.Sprocket(n_jobs=1).fit(X)
    count = len(new) * len(fitted.state_["channels"]) * fitted.state_["prototype_rows"].shape[1]
    return against_distances(X, new, int(X.shape[2] ** 0.5), partial(fitted.transform, new), count)


def pairwise(X, _, new):
    radius = int(X.shape[2] ** 0.5)
    return against_distances(
        X, new, radius, partial(st.pairwise_distances, new, X, "msm", radius, 1), len(new) * X[:, :, 0].size
    )


def written(folder, name, X, y):
    return write_ts(Path(folder, f"{name}.ts"), X, y.max() + 1)


def read(folder, _, y, new):
    path = written(folder, "test", new, y)
    return ratio(lambda: partial(st.read, path), lambda: partial(load_from_ts_file, path))


def from_long(_, __, new):
    frame = convert(np.ascontiguousarray(new), "numpy3D", "pd-multiindex")
    flat, (series, time) = frame.reset_index(), frame.index.names
    ours = partial(st.from_long, flat, id=series, time=time, channels=list(frame))
    return ratio(
        lambda: ours,
        lambda: (
            lambda: convert(
                flat.sort_values([series, time]).set_index([series, time]), "pd-multiindex", "numpy3D"
            )
        ),
    )


def load(folder, X, y, _):
    path = Path(folder, "model")
    st.EnsembleClassifier().fit(X, y).save(path)

    def theirs():
        path.with_suffix(".pickle").write_bytes(pickle.dumps(aeon.MultiRocketHydraClassifier().fit(X, y)))
        return lambda: pickle.loads(path.with_suffix(".pickle").read_bytes())

    return ratio(lambda: partial(st.load, path), theirs)


def from_files(folder, command, X, y, new):
    """Our programs, start-up included, beside aeon already imported and warm."""
    train, test = written(folder, "train", X, y), written(folder, "test", new, y)
    options = {"check": True, "stdout": subprocess.DEVNULL, "env": {**os.environ, "RAYON_NUM_THREADS": "1"}}

    def theirs():
        aeon.MultiRocketHydraClassifier().fit(*load_from_ts_file(train)).predict(load_from_ts_file(test)[0])

    return ratio(
        lambda: lambda: [subprocess.run(line, **options) for line in command(train, test, f"{folder}/model")],
        lambda: theirs,
    )


def rust(train, test, model):
    return [["target/release/examples/train", train, model], ["target/release/examples/predict", model, test]]


def main():
    subprocess.run(["cargo", "build", "--quiet", "--release", "--examples"], check=True)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        features = {"Sprocket": sprocket, **{cls.__name__: partial(transform, cls) for cls in PEERS}}
        features |= {cls.__name__: partial(classify, cls) for cls in CLASSIFIERS}
        features |= {"pairwise_distances": pairwise, "read": partial(read, folder), "from_long": from_long}
        features |= {"load": partial(load, folder), "Rust, from files": partial(from_files, folder, rust)}
        table("Odd shapes", "", *SHAPES)
        for name, measure in features.items():
            if not sys.argv[1:] or name in sys.argv:
                row(name, *(measure(*data(*shape)) for shape in SHAPES.values()))


if __name__ == "__main__":
    main()
