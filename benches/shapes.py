"""Every feature on odd shapes, on one thread. Each cell is the fastest peer's time over ours."""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sprocket_ts as st
from aeon.classification import convolution_based as aeon
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.classification.interval_based import QUANTClassifier
from aeon.datasets import load_from_ts_file
from committee import TRANSFORMS, matching
from distances import PAIR_OVERHEAD, corner, count_cells
from harness import keep_freed_memory, row, seconds, table, times, walks, write_ts
from peer_distances import PEERS as DISTANCE_PEERS
from peer_distances import fastest_peer_seconds, installed
from peer_transforms import PEERS as TRANSFORM_PEERS
from sktime.datatypes import convert
from sprocket import count_distances
from threadpoolctl import threadpool_limits

# Seconds for the runs of one job.
BUDGET = 0.03


class Shape(NamedTuple):
    cases: int
    channels: int
    length: int
    classes: int = 2
    strided_f64: bool = False  # or else contiguous float32


SHAPES = {
    "1 case": Shape(1, 1, 33),
    "7 cases": Shape(7, 1, 33),
    "10,000 cases": Shape(10_000, 1, 12),
    "length 9": Shape(60, 1, 9),
    "length 777": Shape(24, 1, 777),
    "length 10,000": Shape(4, 1, 10_000),
    "3 channels": Shape(60, 3, 33),
    "200 channels": Shape(24, 200, 33),
    "60 classes": Shape(120, 1, 33, classes=60),
    "f64, strided": Shape(60, 3, 33, strided_f64=True),
}
CLASSIFIERS = {
    st.CommitteeClassifier: aeon.MultiRocketHydraClassifier,
    st.EnsembleClassifier: aeon.MultiRocketHydraClassifier,
    st.RocketClassifier: aeon.RocketClassifier,
    st.MiniRocketClassifier: aeon.MiniRocketClassifier,
    st.MultiRocketClassifier: aeon.MultiRocketClassifier,
    st.HydraClassifier: aeon.HydraClassifier,
    st.QuantClassifier: QUANTClassifier,
    st.NearestNeighborClassifier: KNeighborsTimeSeriesClassifier,
}


class Data(NamedTuple):
    train: np.ndarray
    labels: np.ndarray
    test: np.ndarray


def make_data(shape):
    """The test series have the given shape. Training takes from 4 to 200 cases."""
    train_cases = min(max(shape.cases, 4), 200)
    X = walks(train_cases + shape.cases, shape.channels, shape.length)
    X = X.repeat(2, axis=2)[:, :, ::2] if shape.strided_f64 else X.astype(np.float32)
    labels = np.arange(train_cases) % shape.classes
    return Data(X[:train_cases], labels, X[train_cases:])


def ratio(our_job, *their_makers):
    """Each of `their_makers` prepares a peer's job. A peer that refuses the shape is left out."""
    theirs = []
    for make_job in their_makers:
        try:
            theirs.append(seconds(make_job(), BUDGET))
        except ValueError, RuntimeError, IndexError, TypeError:
            continue
    if not theirs:
        return "peer fails"
    return times(min(theirs) / seconds(our_job, BUDGET))


def compare_transform(cls, data):
    def make_job(make_transformer):
        fitted = make_transformer().fit(data.train)
        return partial(fitted.transform, data.test)

    our_job = make_job(partial(cls, n_jobs=1))
    their_makers = [partial(make_job, peer) for peer in TRANSFORM_PEERS[cls].values()]
    return ratio(our_job, *their_makers)


def compare_newer_transform(cls, data):
    _, make_peer = TRANSFORMS[cls]
    # The peers take seconds a series on the largest shapes.
    test = np.ascontiguousarray(data.test[:500], dtype=float)
    try:
        peer = make_peer()
        peer.fit_transform(np.ascontiguousarray(data.train, dtype=float), data.labels)
        ours = matching(cls, peer, test).fit(data.train, data.labels)
    except ValueError, RuntimeError, IndexError, TypeError:
        return "peer fails"
    return ratio(partial(ours.transform, data.test[:500]), lambda: partial(peer.transform, test))


def compare_classifier(cls, data):
    test = data.test
    if cls is st.NearestNeighborClassifier:  # all pairs of long series would take the peer minutes
        cases, _, length = data.train.shape
        affordable = int(1e9 / cases / length**2)
        test = test[: max(1, affordable)]

    def our_job():
        cls(n_jobs=1).fit(data.train, data.labels).predict(test)

    def their_job():
        CLASSIFIERS[cls]().fit(data.train, data.labels).predict(test)

    return ratio(our_job, lambda: their_job)


def radius_of(data):
    return int(data.train.shape[2] ** 0.5)


def against_distances(data, our_job, distances):
    """Our job, which computes so many one-channel MSM `distances`, beside as many from the fastest peer."""
    radius = radius_of(data)
    cells = count_cells("msm", data.train.shape[2], radius)
    X = data.test[:, :1].astype(float)
    Y = data.train[:, :1].astype(float)
    timed_part = corner(X, Y, cells + PAIR_OVERHEAD, budget=3e6)
    pairs = len(timed_part.X) * len(timed_part.Y)
    seconds_a_pair = fastest_peer_seconds("msm", timed_part.X, timed_part.Y, radius) / pairs
    return times(seconds_a_pair * distances / seconds(our_job, BUDGET))


def compare_sprocket(data):
    """Long activations are left whole, so that the peer does the same work."""
    fitted = st.Sprocket(activation_std=3.0 if data.train.shape[2] <= 1024 else None, n_jobs=1).fit(
        data.train
    )
    distances = len(data.test) * count_distances(fitted)
    return against_distances(data, partial(fitted.transform, data.test), distances)


def compare_pairwise(data):
    cases, channels, _ = data.train.shape
    our_job = partial(st.pairwise_distances, data.test, data.train, "msm", radius_of(data), n_jobs=1)
    return against_distances(data, our_job, distances=len(data.test) * cases * channels)


def compare_read(folder, data):
    path = write_ts(folder / "test.ts", data.test, classes=data.labels.max() + 1)
    return ratio(partial(st.read, path), lambda: partial(load_from_ts_file, path))


def compare_from_long(data):
    indexed = convert(np.ascontiguousarray(data.test), "numpy3D", "pd-multiindex")
    series, time = indexed.index.names
    frame = indexed.reset_index()
    our_job = partial(st.from_long, frame, id=series, time=time, channels=list(indexed.columns))

    def their_job():
        ordered = frame.sort_values([series, time]).set_index([series, time])
        convert(ordered, "pd-multiindex", "numpy3D")

    return ratio(our_job, lambda: their_job)


def compare_load(folder, data):
    our_path = folder / "model"
    st.EnsembleClassifier().fit(data.train, data.labels).save(our_path)

    def make_their_job():
        model = aeon.MultiRocketHydraClassifier().fit(data.train, data.labels)
        their_path = folder / "model.pickle"
        their_path.write_bytes(pickle.dumps(model))
        return lambda: pickle.loads(their_path.read_bytes())

    return ratio(partial(st.load, our_path), make_their_job)


def run_example(name, *arguments):
    command = [f"target/release/examples/{name}", *arguments]
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, env={**os.environ, "RAYON_NUM_THREADS": "1"}
    )


def compare_rust_programs(folder, data):
    """Our programs, start-up included, beside aeon already imported and warm."""
    classes = data.labels.max() + 1
    train = write_ts(folder / "train.ts", data.train, classes)
    test = write_ts(folder / "test.ts", data.test, classes)

    def our_job():
        run_example("train", train, folder / "model")
        run_example("predict", folder / "model", test)

    def their_job():
        model = aeon.MultiRocketHydraClassifier().fit(*load_from_ts_file(train))
        X, _ = load_from_ts_file(test)
        model.predict(X)

    return ratio(our_job, lambda: their_job)


def comparisons(folder):
    """For each row of the table, what makes a cell from `Data`."""
    rows = {"Sprocket": compare_sprocket}
    for cls in TRANSFORM_PEERS:
        rows[cls.__name__] = partial(compare_transform, cls)
    for cls in TRANSFORMS:
        rows[cls.__name__] = partial(compare_newer_transform, cls)
    for cls in CLASSIFIERS:
        rows[cls.__name__] = partial(compare_classifier, cls)
    rows["pairwise_distances"] = compare_pairwise
    rows["read"] = partial(compare_read, folder)
    rows["from_long"] = compare_from_long
    rows["load"] = partial(compare_load, folder)
    rows["Rust, from files"] = partial(compare_rust_programs, folder)
    return rows


def main():
    wanted = sys.argv[1:]
    keep_freed_memory()
    subprocess.run(["cargo", "build", "--quiet", "--release", "--examples"], check=True)
    print("Peers for distances:", ", ".join(installed(*DISTANCE_PEERS)))
    table("Odd shapes", "", *SHAPES)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for name, compare in comparisons(Path(folder)).items():
            if wanted and name not in wanted:
                continue
            cells = [compare(make_data(shape)) for shape in SHAPES.values()]
            row(name, *cells)


if __name__ == "__main__":
    main()
