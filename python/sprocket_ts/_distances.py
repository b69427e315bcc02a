"""Distances between series, taken as they are."""

from typing import Any

import numpy as np

from . import _core
from ._input import Array, Ragged, as_case, as_series, with_dtype
from ._runtime import count_threads

_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


def distance(
    x: Any, y: Any, metric: str = "msm", window: int | float | str | None = None, **params: float
) -> float:
    """The distance between two series, each (length,) or (channels, length). See `pairwise_distances`."""
    found = _core.distance(x, y, metric, window, params)  # which takes plain float arrays as they are
    if found is None:
        found = float(
            pairwise_distances(as_case(x, "x")[None], as_case(y, "y")[None], metric, window, 1, **params)[
                0, 0
            ]
        )
    return found


def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: str = "msm",
    window: int | float | str | None = None,
    n_jobs: int | None = -1,
    **params: float,
) -> Array:
    """The distance from each series of `X` to each of `Y`, as (len(X), len(Y)).

    Parameters
    ----------
    X, Y : (cases, length), (cases, channels, length) or a list of cases
        Lengths may differ. Without `Y`, each pair within `X` is computed once. If both are float32 so is the
        result; otherwise it is float64.
    metric : {"euclidean", "dtw", "wdtw", "adtw", "erp", "twe", "msm"}, default="msm"
        An elastic distance is the sum of the channels' distances. The DTW family takes no final root.
    window : int, float, "sqrt" or None, default=None
        The Sakoe-Chiba radius: an int counts steps, a float is a share of the shorter length, "sqrt" is its
        root, and None is no band.
    n_jobs : int or None, default=-1
        Threads.
    **params
        ``g=0.05`` for wdtw, ``warp_penalty=1`` for adtw, ``g=0`` for erp, ``nu=0.001`` and ``lmbda=1`` for
        twe, and ``c=1`` for msm.
    """
    given = [as_series(X)] if Y is None else [as_series(X), as_series(Y, "Y")]
    single = all(
        (series.values if isinstance(series, Ragged) else series).dtype == _SINGLE for series in given
    )
    first, *second = (with_dtype(series, _SINGLE if single else _DOUBLE) for series in given)
    run = count_threads(n_jobs), None
    return _core.pairwise_distances(first, second[0] if second else None, single, metric, window, params, run)
