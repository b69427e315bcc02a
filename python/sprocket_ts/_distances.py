"""Distances between series, taken as they are."""

from typing import Any

import numpy as np

from . import _core
from ._defaults import METRIC
from ._errors import InputError
from ._input import Array, Packed, as_case, as_series, dtype_of, with_dtype
from ._runtime import quiet_run
from ._tables.panel import as_cases

INDEPENDENT = "independent"

_SINGLE = np.dtype(np.float32)
_DOUBLE = np.dtype(np.float64)


def distance(
    x: Any,
    y: Any,
    metric: str = METRIC,
    window: int | float | str | None = None,
    *,
    channels: str = INDEPENDENT,
    **params: float,
) -> float:
    """The distance between two series, each (length,) or (channels, length). See `pairwise_distances`."""
    try:
        found = _core.distance(x, y, (metric, params, window, channels))
        if found is not None:  # They were plain float arrays, which need no conversion.
            return found
        X = as_case(x, "x")[None]
        Y = as_case(y, "y")[None]
        return float(pairwise_distances(X, Y, metric, window, 1, channels=channels, **params)[0, 0])
    except InputError as error:
        _name_the_series(error)
        raise


def _name_the_series(error: InputError) -> None:
    """The caller gave one series as `x`, not a case of `X`."""
    if error.parameter in ("X", "Y"):
        error.parameter = error.parameter.lower()
        error.case = None
    if error.remedy == "transpose":
        error.remedy = "transpose_series"


def alignment(
    x: Any,
    y: Any,
    metric: str = METRIC,
    window: int | float | str | None = None,
    *,
    channels: str = INDEPENDENT,
    **params: float,
) -> tuple[Array | list[Array], float]:
    """The cheapest path between two series under an elastic distance, and its cost. See `pairwise_distances`.

    The path is a (steps, 2) array of indices (i, j) into `x` and `y`, from (0, 0) to their last points.
    Several independent channels give a list, with a path for each. It takes a byte for each cell of the band.
    """
    try:
        first = np.array(as_case(x, "x"), np.float64)
        second = np.array(as_case(y, "y"), np.float64)
        paths, cost = _core.alignment(first, second, (metric, params, window, channels), quiet_run(-1))
    except InputError as error:
        _name_the_series(error)
        raise
    return (paths[0] if len(paths) == 1 else paths), cost


def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: str = METRIC,
    window: int | float | str | None = None,
    n_jobs: int | None = -1,
    *,
    channels: str = INDEPENDENT,
    **params: float,
) -> Array:
    """The distance from each series of `X` to each of `Y`, as (len(X), len(Y)).

    Parameters
    ----------
    X, Y : (cases, length), (cases, channels, length) or a list of cases
        Lengths may differ. Without `Y`, each pair within `X` is computed once. If both are float32 so is the
        result; otherwise it is float64.
    metric : {"euclidean", "dtw", "wdtw", "adtw", "erp", "twe", "msm"}, default="msm"
        The DTW family takes no final root.
    window : int, float, "sqrt" or None, default=None
        The Sakoe-Chiba radius: an int counts steps, a float is a share of the shorter length, "sqrt" is its
        root, and None is no band.
    n_jobs : int or None, default=-1
        Threads.
    channels : {"independent", "dependent"}, default="independent"
        Whether each channel takes its own path, and their distances are summed, or all take one. That is for
        the DTW family, and is what aeon and tslearn mean by multivariate DTW.
    **params
        ``g=0.05`` for wdtw, ``warp_penalty=1`` for adtw, ``g=0`` for erp, ``nu=0.001`` and ``lmbda=1`` for
        twe, and ``c=1`` for msm.
    """
    first = as_series(as_cases(X)[0])
    second = None if Y is None else as_series(as_cases(Y)[0], "Y")
    single = _are_single(first, first if second is None else second)
    dtype = _SINGLE if single else _DOUBLE
    first = with_dtype(first, dtype)
    if second is not None:
        second = with_dtype(second, dtype)
    settings = (metric, params, window, channels)
    return _core.pairwise_distances(first, second, single, settings, quiet_run(n_jobs))


def nearest(
    series: Packed, candidates: Packed, count: int, settings: Any, n_jobs: int | None
) -> tuple[Array, Array]:
    """The indices and the distances of each series' `count` nearest `candidates`, the nearest first."""
    single = _are_single(series, candidates)
    dtype = _SINGLE if single else _DOUBLE
    run = quiet_run(n_jobs)
    return _core.nearest(
        with_dtype(series, dtype), with_dtype(candidates, dtype), single, count, settings, run
    )


def _are_single(first: Packed, second: Packed) -> bool:
    return bool(dtype_of(first) == _SINGLE and dtype_of(second) == _SINGLE)
