"""Fitting and predicting on Dask arrays, with the active `Client` or else Dask's local scheduler.

This is the one-machine streamed fit with its steps spread out. It needs the extra `dask`.
"""

import copy
import math
from typing import Any
from uuid import uuid4

import dask.array as da
import numpy as np
from dask.base import compute, is_dask_collection
from dask.delayed import delayed
from dask.system import CPU_COUNT
from distributed import default_client
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._input import Array, for_model
from ._models import Model
from ._runtime import count_threads
from ._targets import as_weights
from ._transformers import Transformer

__all__ = ["fit", "predict", "predict_proba", "transform"]

# Bytes of series that one task adds to an accumulator.
_TASK_BYTES = 64e6
# The cases that a transformer on its own is fitted on.
_SAMPLE = 4096
_ONE_THREAD = (1, None)


def _whole_cases(X: Any) -> Any:
    """`X` as a Dask array of known shape, chunked along the cases alone."""
    X = da.asarray(X)
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    if X.ndim not in (2, 3) or not X.size:
        raise ValueError(
            f"X must be (cases, length) or (cases, channels, length), and not empty, but is {X.shape}"
        )
    return X.rechunk((tuple(size for size in X.chunks[0] if size), *X.shape[1:]))


def _parts(X: Any) -> list[tuple[Any, int]]:
    """Each chunk, with the number of its first case."""
    return list(zip(X.to_delayed().ravel(), np.cumsum((0, *X.chunks[0][:-1])).tolist(), strict=True))


def _once(value: Any) -> Any:
    """`value` as one key of the graph, so that each worker gets it once."""
    return delayed(value, name=f"sprocket-{uuid4().hex}", traverse=False)


def _count_chains() -> int:
    """One accumulator for each thread, and a spare for each worker to even out the load."""
    try:
        return sum(threads + 1 for threads in default_client().nthreads().values()) or 2
    except ValueError:
        return int(CPU_COUNT)


def _survey(part: Array, first: int) -> str:
    try:
        return _core.survey(for_model(part), _ONE_THREAD)
    except ValueError as error:
        raise ValueError(f"counting from case {first}, {error}") from None


def _accumulate(accumulator: _core.Accumulator, part: Array, first: int, so_far: Array | None) -> Array:
    moments = accumulator.moments(for_model(part), first, _ONE_THREAD)
    if so_far is not None:
        moments += so_far  # which stays as it is, in case this task is run again
    return moments


def _moments(accumulator: _core.Accumulator, X: Any) -> Any:
    """The moments of all cases: a few chains of tasks, merged in a tree."""
    chains, shared = _count_chains(), _once(accumulator)
    tasks = chains * math.ceil(X.nbytes / _TASK_BYTES / chains)
    sums: list[Any] = [None] * chains
    for index, (part, first) in enumerate(_parts(X.rechunk({0: math.ceil(len(X) / tasks)}))):
        sums[index % chains] = delayed(_accumulate)(shared, part, first, sums[index % chains])
    sums = [chain for chain in sums if chain is not None]
    while len(sums) > 1:
        sums = [*sums[2:], sums[0] + sums[1]]
    return np.require(sums[0].compute(), requirements=["C", "A"])  # what crossed the network may be unaligned


def fit(estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
    """A fitted copy of one of our ridge models or transformers.

    `X` is a Dask array of (cases, length) or (cases, channels, length), with NaN for gaps and padding.
    `y` and `sample_weight` are gathered on the client. A transformer is fitted on 4,096 evenly spaced
    cases.
    """
    if not isinstance(estimator, Model | Transformer):
        raise TypeError(f"only our ridge models and transformers can be fitted on Dask, not {estimator!r}")
    model, X = clone(estimator), _whole_cases(X)
    y, sample_weight = (
        given.compute() if is_dask_collection(given) else given for given in (y, sample_weight)
    )
    surveys = compute(*(delayed(_survey)(*part) for part in _parts(X)))
    if isinstance(model, Transformer):
        rows = np.linspace(0, len(X) - 1, min(len(X), _SAMPLE)).astype(int)
        return model._fit_sample(X[rows].compute(), y, (rows.tolist(), list(surveys)))
    recipe, (targets, notes), run = model._recipe(), model._targets(y), (count_threads(model.n_jobs), None)
    plan = _core.Plan(recipe, list(surveys), targets, as_weights(sample_weight))
    accumulator = plan.start(for_model(X[np.array(plan.sample())].compute()), run)
    fitted = plan.finish(None if accumulator is None else _moments(accumulator, X), run)
    return model._adopt(fitted, {**model._fit_notes(X), **notes})


def _call(part: Array, model: Any, method: str) -> Array:
    return np.asarray(getattr(model, method)(part))


def _lazily(model: Any, method: str, X: Any) -> Any:
    check_is_fitted(model)
    if not hasattr(model, method):
        raise TypeError(f"{type(model).__name__} has no {method}")
    model, X = copy.copy(model).set_params(n_jobs=1, verbose=False), _whole_cases(X)
    if method == "transform":
        example = np.empty((0, model.n_features_out_), np.float32)
    elif method == "predict_proba":
        example = np.empty((0, len(model.classes_)))
    else:
        example = model.classes_[:0] if hasattr(model, "classes_") else np.empty((0, *model._target_shape()))
    layout = {"chunks": (X.chunks[0], *example.shape[1:]), "dtype": example.dtype, "meta": example}
    return X.map_blocks(_call, _once(model), method, drop_axis=list(range(example.ndim, X.ndim)), **layout)


def predict(model: Any, X: Any) -> Any:
    """`model.predict(X)` as a lazy Dask array."""
    return _lazily(model, "predict", X)


def predict_proba(model: Any, X: Any) -> Any:
    """`model.predict_proba(X)` as a lazy Dask array."""
    return _lazily(model, "predict_proba", X)


def transform(transformer: Any, X: Any) -> Any:
    """`transformer.transform(X)` as a lazy Dask array."""
    return _lazily(transformer, "transform", X)
