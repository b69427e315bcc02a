"""The ROCKET family and QUANT on one thread, beside the faster of aeon (warm) and sktime-cython."""

from functools import partial

import numpy as np
import sprocket_ts as st
from aeon.classification.convolution_based import MultiRocketHydraClassifier
from harness import row, seconds, table, times, walks
from peer_transforms import PEERS

SHAPES = [(1, 50), (1, 150), (1, 500), (1, 2000), (6, 100), (3, 500)]


def measure(transformer, X, cases):
    """Seconds to fit, and to transform each of `cases` series."""
    return seconds(partial(transformer.fit, X)), seconds(partial(transformer.transform, X[:cases])) / cases


def check_quant():
    for channels, length in [*SHAPES, (1, 9), (2, 33)]:
        X = walks(8, channels, length)
        prepared = (X - X.mean(axis=(0, 2), keepdims=True)) / X.std(axis=(0, 2), keepdims=True)
        expected = PEERS[st.Quant]["aeon"]().fit_transform(prepared)
        np.testing.assert_allclose(st.Quant().fit_transform(X), expected, rtol=1e-4, atol=1e-3)
    print("Quant's features match aeon's.")


def main():
    check_quant()
    table("Transforms", "transform", "channels x length", "ms a series", "fastest peer", "transform", "fit")
    for ours, peers in PEERS.items():
        for channels, length in SHAPES:
            X = walks(128, channels, length)
            cases = 128 if ours in (st.MiniRocket, st.Quant) else 64 if length <= 150 else 16
            fit, transform = measure(ours(n_jobs=1, random_state=0), X, cases)
            theirs = {name: measure(peer(), X, cases) for name, peer in peers.items()}
            fastest = min(theirs, key=lambda name: theirs[name][1])
            ratios = times(theirs[fastest][1] / transform), times(min(t[0] for t in theirs.values()) / fit)
            row(ours.__name__, f"{channels} x {length}", 1e3 * transform, fastest, *ratios)

    table(
        "Default ensemble predicting one series, beside aeon's MR-Hydra", "channels x length", "ms", "ratio"
    )
    for channels, length in SHAPES:
        X = walks(100 if length <= 500 else 30, channels, length)
        models = st.EnsembleClassifier(n_jobs=1), MultiRocketHydraClassifier()
        mine, theirs = (seconds(partial(m.fit(X, np.arange(len(X)) % 2).predict, X[:1])) for m in models)
        row(f"{channels} x {length}", 1e3 * mine, times(theirs / mine))


if __name__ == "__main__":
    main()
