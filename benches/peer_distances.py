"""The same distances from other libraries, each on one thread.

Each peer has a function that makes its job for the matrix from X to Y, or None if it cannot compute that.
wildboar needs an older scikit-learn, so this file also runs as a timing server in wildboar's environment.
"""

import os
import pickle
import shutil
import subprocess
import sys
from functools import cache, partial
from importlib.util import find_spec

import numpy as np
from harness import keep_freed_memory, seconds

ELASTIC = ["msm", "twe", "erp", "dtw", "wdtw", "adtw"]
PEERS = ["wildboar", "aeon", "dtaidistance", "tsdistances"]
WILDBOAR_PYTHON = os.environ.get("WILDBOAR_PYTHON", ".venv-wildboar/bin/python")


def is_installed(peer):
    if peer == "wildboar":
        return shutil.which(WILDBOAR_PYTHON) is not None
    return find_spec(peer) is not None


@cache
def installed(*peers):
    """Those of `peers` that are installed. The output names the others, since the ratios leave them out."""
    found = []
    for peer in peers:
        if is_installed(peer):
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


def _seconds_in_this_process(peer, metric, X, Y, radius, budget):
    job = _JOB_MAKERS[peer](metric, X, Y, radius)
    if job is None:
        return np.inf
    return seconds(job, budget)


@cache
def _wildboar_server():
    return subprocess.Popen([WILDBOAR_PYTHON, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def peer_seconds(peer, metric, X, Y, radius, budget=0.05):
    """The seconds that a peer takes for the matrix from X to Y, or infinity if it cannot make it."""
    request = (peer, metric, X, Y, radius, budget)
    if peer != "wildboar":
        return _seconds_in_this_process(*request)
    server = _wildboar_server()
    pickle.dump(request, server.stdin)
    server.stdin.flush()
    return pickle.load(server.stdout)


def fastest_peer_seconds(metric, X, Y, radius):
    """The seconds that the fastest installed peer takes for the matrix from X to Y."""
    return min(peer_seconds(peer, metric, X, Y, radius, budget=0.02) for peer in installed(*PEERS))


def serve():
    """Answers each request on standard input with its seconds, until the input ends."""
    keep_freed_memory()
    while sys.stdin.buffer.peek(1):
        request = pickle.load(sys.stdin.buffer)
        pickle.dump(_seconds_in_this_process(*request), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    serve()
