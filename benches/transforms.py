"""The ROCKET family and QUANT on one thread, beside the faster of aeon (warm) and sktime-cython."""

from functools import partial
from typing import NamedTuple

import numpy as np
import sprocket_ts as st
from aeon.classification.convolution_based import MultiRocketHydraClassifier
from harness import row, seconds, table, times, walks
from peer_transforms import PEERS

# Channels and length.
SHAPES = [(1, 50), (1, 150), (1, 500), (1, 2000), (6, 100), (3, 500)]


class Seconds(NamedTuple):
    """The time to fit, and to transform one series of a batch."""

    fit: float
    transform: float


def measure(transformer, X, batch):
    fit = seconds(partial(transformer.fit, X))
    transform = seconds(partial(transformer.transform, X[:batch])) / batch
    return Seconds(fit, transform)


def batch_size(cls, length):
    """Fewer series where the peers are slow."""
    if cls in (st.MiniRocket, st.Quant):
        return 128
    return 64 if length <= 150 else 16


def check_quant():
    for channels, length in [*SHAPES, (1, 9), (2, 33)]:
        X = walks(8, channels, length)
        prepared = (X - X.mean(axis=(0, 2), keepdims=True)) / X.std(axis=(0, 2), keepdims=True)
        expected = PEERS[st.Quant]["aeon"]().fit_transform(prepared)
        np.testing.assert_allclose(st.Quant().fit_transform(X), expected, rtol=1e-4, atol=1e-3)
    print("Quant's features match aeon's.")


def compare_transforms():
    table("Transforms", "transform", "channels x length", "ms a series", "fastest peer", "transform", "fit")
    for cls, peers in PEERS.items():
        for channels, length in SHAPES:
            X = walks(128, channels, length)
            batch = batch_size(cls, length)
            ours = measure(cls(n_jobs=1, random_state=0), X, batch)
            theirs = {name: measure(make(), X, batch) for name, make in peers.items()}
            fastest = min(theirs, key=lambda name: theirs[name].transform)
            transform_ratio = times(theirs[fastest].transform / ours.transform)
            fit_ratio = times(min(peer.fit for peer in theirs.values()) / ours.fit)
            shape = f"{channels} x {length}"
            row(cls.__name__, shape, 1e3 * ours.transform, fastest, transform_ratio, fit_ratio)


def seconds_to_predict_one(model, X):
    model.fit(X, np.arange(len(X)) % 2)
    return seconds(partial(model.predict, X[:1]))


def compare_one_prediction():
    title = "Default ensemble predicting one series, beside aeon's MR-Hydra"
    table(title, "channels x length", "ms", "ratio")
    for channels, length in SHAPES:
        X = walks(100 if length <= 500 else 30, channels, length)
        ours = seconds_to_predict_one(st.EnsembleClassifier(n_jobs=1), X)
        theirs = seconds_to_predict_one(MultiRocketHydraClassifier(), X)
        row(f"{channels} x {length}", 1e3 * ours, times(theirs / ours))


def main():
    check_quant()
    compare_transforms()
    compare_one_prediction()


if __name__ == "__main__":
    main()
