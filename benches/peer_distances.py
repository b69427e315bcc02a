"""The same distances from other libraries, each on one thread.

wildboar needs an older scikit-learn, so this file also runs as a timing server in wildboar's environment.
"""

import functools
import os
import pickle
import subprocess
import sys

import numpy as np
from harness import seconds

ELASTIC = ["msm", "twe", "erp", "dtw", "wdtw", "adtw"]


def _share(X, radius):
    """The band as the peers take it: a share of the length."""
    return 1.0 if radius is None else min(1.0, (radius + 0.5) / X[0].shape[-1])


def _aeon(metric, X, Y, radius):
    from aeon import distances

    band = {} if radius is None or metric == "euclidean" else {"window": _share(X, radius)}
    if len(X) == len(Y) == 1:
        return functools.partial(getattr(distances, f"{metric}_distance"), X[0], Y[0], **band)
    return functools.partial(getattr(distances, f"{metric}_pairwise_distance"), X, Y, **band)


def _flat(X):
    return X[:, 0] if isinstance(X, np.ndarray) else [x[0] for x in X]


def _tsdistances(metric, X, Y, radius):
    import tsdistances

    if not isinstance(X, np.ndarray):
        return None

    band = {} if metric == "euclidean" else {"band": _share(X, radius)}
    penalty = {"gap_penalty": 0.0} if metric == "erp" else {}
    return functools.partial(
        getattr(tsdistances, f"{metric}_distance"), _flat(X), _flat(Y), par=False, **band, **penalty
    )


def _dtaidistance(metric, X, Y, radius):
    from dtaidistance import dtw, ed

    band = {"window": None if radius is None else radius + 1, "use_pruning": False}
    if len(X) == len(Y) == 1 and metric == "euclidean":
        return functools.partial(ed.distance_fast, X[0][0], Y[0][0])
    if metric not in ("dtw", "adtw"):
        return None
    band["penalty"] = 1.0 if metric == "adtw" else None
    if len(X) == len(Y) == 1:
        return functools.partial(dtw.distance_fast, X[0][0], Y[0][0], **band)
    block = (0, len(X)), (len(X), len(X) + len(Y))
    both = np.concatenate([_flat(X), _flat(Y)]) if isinstance(X, np.ndarray) else [*_flat(X), *_flat(Y)]
    return functools.partial(
        dtw.distance_matrix_fast, both, block=block, compact=True, parallel=False, **band
    )


def _wildboar(metric, X, Y, radius):
    from wildboar.distance import pairwise_distance

    params = {} if metric == "euclidean" else {"r": _share(X, radius)}
    return functools.partial(pairwise_distance, X, Y, dim="mean", metric=metric, metric_params=params)


@functools.cache
def _server():
    python = os.environ.get("WILDBOAR_PYTHON", ".venv-wildboar/bin/python")
    return subprocess.Popen([python, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def peer_seconds(peer, metric, X, Y, radius, budget=0.05):
    """The seconds that a peer takes for the matrix from X to Y, or infinity if it cannot make it."""
    if peer == "wildboar":
        if not isinstance(X, np.ndarray):
            return np.inf
        pickle.dump((metric, X, Y, radius, budget), _server().stdin)
        _server().stdin.flush()
        return pickle.load(_server().stdout)
    if peer != "aeon" and len(X[0]) > 1:
        return np.inf
    job = {"aeon": _aeon, "tsdistances": _tsdistances, "dtaidistance": _dtaidistance}[peer](
        metric, X, Y, radius
    )
    return seconds(job, budget) if job else np.inf


if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):
        *arguments, budget = pickle.load(sys.stdin.buffer)
        pickle.dump(seconds(_wildboar(*arguments), budget), sys.stdout.buffer)
        sys.stdout.flush()
