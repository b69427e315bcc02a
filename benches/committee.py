"""The committee and its newer members on one thread, beside aeon (warm)."""

from functools import partial

import numpy as np
import sprocket_ts as st
import torch
from aeon.classification.convolution_based import MultiRocketHydraClassifier
from aeon.classification.dictionary_based._weasel_v2 import WEASELTransformerV2
from aeon.classification.interval_based import QUANTClassifier
from aeon.transformations.collection.shapelet_based import RandomDilatedShapeletTransform
from harness import row, seconds, table, times, walks

torch.set_num_threads(1)

CASES = 40
LENGTHS = [60, 300]

# Our transformer, and what it is measured against.
TRANSFORMS = {
    st.Shapelets: ("aeon's RDST", partial(RandomDilatedShapeletTransform, max_shapelets=5000)),
    st.Words: ("aeon's WEASEL 2", WEASELTransformerV2),
    st.KGMTP: ("our MultiRocket", partial(st.MultiRocket, n_jobs=1)),
}
CLASSIFIERS = {
    st.CommitteeClassifier: ("aeon's MR-Hydra", MultiRocketHydraClassifier),
    st.QuantClassifier: ("aeon's QUANT", QUANTClassifier),
}


def transformer_seconds(transformer, X, y):
    """To fit and transform, and to transform alone."""
    whole = seconds(partial(transformer.fit_transform, X, y))
    return np.array([whole, seconds(partial(transformer.transform, X))])


def matching(cls, peer, X):
    """Our transformer, with as many shapelets as a fitted RDST has.

    On few or short series, RDST makes fewer than it is asked for.
    """
    if cls is st.Shapelets:
        return cls(n_shapelets=peer.transform(X[:1]).shape[1] // 3, n_jobs=1)
    return cls(n_jobs=1)


def classifier_seconds(model, X, y):
    """To fit and predict, and to predict one series."""
    whole = seconds(lambda: model.fit(X, y).predict(X))
    return np.array([whole, seconds(partial(model.predict, X[:1]))])


def main():
    y = np.arange(CASES) % 2
    columns = ["transform", "length", "ms a series", "beside", "fit and transform", "transform alone"]
    table(f"Transforming {CASES} series", *columns)
    for cls, (peer_name, make_peer) in TRANSFORMS.items():
        for length in LENGTHS:
            X = walks(CASES, 1, length)
            peer = make_peer()
            theirs = transformer_seconds(peer, X, y)
            ours = transformer_seconds(matching(cls, peer, X), X, y)
            row(cls.__name__, length, 1e3 * ours[1] / CASES, peer_name, *map(times, theirs / ours))

    table(f"Classifying {CASES} series", "model", "length", "beside", "fit and predict", "one series")
    for cls, (peer_name, peer) in CLASSIFIERS.items():
        for length in LENGTHS:
            X = walks(CASES, 1, length)
            ratios = classifier_seconds(peer(), X, y) / classifier_seconds(cls(n_jobs=1), X, y)
            row(cls.__name__, length, peer_name, *map(times, ratios))


if __name__ == "__main__":
    main()
