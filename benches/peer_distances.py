"""The same distances from other libraries, each on one thread.

Each peer has a function that makes its job for the matrix from X to Y, or None if it cannot compute that.
"""

from functools import cache, partial
from importlib.util import find_spec

import numpy as np
from harness import seconds

ELASTIC = ["msm", "twe", "erp", "dtw", "wdtw", "adtw"]
PEERS = ["wildboar", "aeon", "dtaidistance", "tsdistances"]


@cache
def installed(*peers):
    """Those of `peers` that are installed. The output names the others, since the ratios leave them out."""
    found = []
    for peer in peers:
        if find_spec(peer) is not None:
            found.append(peer)
        else:
            print(f"{peer} is not installed, so it is left out.")
    return found


def _window(X, radius):
    """The band as most peers take it: a share of the length."""
    if radius is None:
        return 1.0
    return min(1.0, (radius + 0.5) / X[0].shape[-1])


def _has_equal_lengths(X):
    return isinstance(X, np.ndarray)


def _is_univariate(X):
    return len(X[0]) == 1


def _is_one_pair(X, Y):
    return len(X) == 1 and len(Y) == 1


def _without_channel_axis(X):
    if _has_equal_lengths(X):
        return X[:, 0]
    return [x[0] for x in X]


def _aeon(metric, X, Y, radius):
    from aeon import distances

    options = {}
    if radius is not None and metric != "euclidean":
        options["window"] = _window(X, radius)
    if _is_one_pair(X, Y):
        return partial(getattr(distances, f"{metric}_distance"), X[0], Y[0], **options)
    return partial(getattr(distances, f"{metric}_pairwise_distance"), X, Y, **options)


def _tsdistances(metric, X, Y, radius):
    import tsdistances

    if not _is_univariate(X) or not _has_equal_lengths(X):
        return None
    options = {"par": False}
    if metric != "euclidean":
        options["band"] = _window(X, radius)
    if metric == "erp":
        options["gap_penalty"] = 0.0
    function = getattr(tsdistances, f"{metric}_distance")
    return partial(function, _without_channel_axis(X), _without_channel_axis(Y), **options)


def _dtaidistance(metric, X, Y, radius):
    from dtaidistance import dtw, ed

    if not _is_univariate(X):
        return None
    if metric == "euclidean" and _is_one_pair(X, Y):
        return partial(ed.distance_fast, X[0][0], Y[0][0])
    if metric not in ("dtw", "adtw"):
        return None
    options = {
        "window": None if radius is None else radius + 1,
        "penalty": 1.0 if metric == "adtw" else None,
        "use_pruning": False,
    }
    if _is_one_pair(X, Y):
        return partial(dtw.distance_fast, X[0][0], Y[0][0], **options)

    # It takes one set of series, and computes a block of that set's matrix.
    both = [*_without_channel_axis(X), *_without_channel_axis(Y)]
    if _has_equal_lengths(X):
        both = np.array(both)
    rows = (0, len(X))
    columns = (len(X), len(both))
    return partial(
        dtw.distance_matrix_fast, both, block=(rows, columns), compact=True, parallel=False, **options
    )


def _wildboar(metric, X, Y, radius):
    from wildboar.distance import pairwise_distance

    if not _has_equal_lengths(X):
        return None
    params = {} if metric == "euclidean" else {"r": _window(X, radius)}
    return partial(pairwise_distance, X, Y, dim="mean", metric=metric, metric_params=params)


_JOB_MAKERS = {
    "aeon": _aeon,
    "tsdistances": _tsdistances,
    "dtaidistance": _dtaidistance,
    "wildboar": _wildboar,
}


def peer_seconds(peer, metric, X, Y, radius, budget=0.05):
    """The seconds that a peer takes for the matrix from X to Y, or infinity if it cannot make it."""
    job = _JOB_MAKERS[peer](metric, X, Y, radius)
    if job is None:
        return np.inf
    return seconds(job, budget)


def fastest_peer_seconds(metric, X, Y, radius):
    """The seconds that the fastest installed peer takes for the matrix from X to Y."""
    return min(peer_seconds(peer, metric, X, Y, radius, budget=0.02) for peer in installed(*PEERS))
