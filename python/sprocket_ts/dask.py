"""Fitting and predicting on Dask arrays, with the active `Client` or else Dask's local scheduler.

This is the one-machine streamed fit with its steps spread out. It needs the extra `dask`.
"""

import copy
import math
from itertools import accumulate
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
from ._errors import InputError, cases_from
from ._input import Array, for_model
from ._masks import masks_to_nan
from ._models import Model
from ._runtime import ONE_THREAD, quiet_run
from ._targets import as_groups, as_weights
from ._transformer_base import Transformer, WholeSet

__all__ = ["fit", "predict", "predict_proba", "transform"]

# Bytes of series that one task adds to an accumulator.
_TASK_BYTES = 64e6


def _whole_cases(X: Any) -> Any:
    """`X` as a Dask array of known shape, chunked along the cases alone."""
    X = da.asarray(masks_to_nan(X))
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    if X.ndim not in (2, 3) or not X.size:
        problem = f"must be (cases, length) or (cases, channels, length), and not empty, but is {X.shape}"
        raise InputError(problem, parameter="X")
    sizes = tuple(size for size in X.chunks[0] if size > 0)
    return X.rechunk((sizes, *X.shape[1:]))


def _first_cases(X: Any) -> list[int]:
    """The number of each chunk's first case."""
    sizes = X.chunks[0]
    return list(accumulate(sizes[:-1], initial=0))


def _parts(X: Any) -> list[tuple[Any, int]]:
    """Each chunk, with the number of its first case."""
    chunks = X.to_delayed().ravel()
    return list(zip(chunks, _first_cases(X), strict=True))


def _gathered(values: Any) -> Any:
    if is_dask_collection(values):
        return values.compute()
    return values


def _once(value: Any) -> Any:
    """`value` as one key of the graph, so that each worker gets it once."""
    return delayed(value, name=f"sprocket-{uuid4().hex}", traverse=False)


def _count_chains() -> int:
    """One accumulator for each thread, and a spare for each worker to even out the load."""
    try:
        client = default_client()
    except ValueError:  # There is none, so the local scheduler runs the tasks.
        return int(CPU_COUNT)
    threads_by_worker = client.nthreads()
    if not threads_by_worker:
        return 2
    return sum(threads + 1 for threads in threads_by_worker.values())


def _survey(part: Array, first: int) -> str:
    with cases_from(first):
        return _core.survey(for_model(part), ONE_THREAD)


def _surveys(X: Any) -> list[str]:
    """The crate's survey of each chunk, which also checks its values."""
    tasks = [delayed(_survey)(part, first) for part, first in _parts(X)]
    return list(compute(*tasks))


def _accumulate(accumulator: _core.Accumulator, part: Array, first: int, so_far: Array | None) -> Array:
    moments = accumulator.moments(for_model(part), first, ONE_THREAD)
    if so_far is not None:
        moments += so_far  # which stays as it is, in case this task is run again
    return moments


def _moments(accumulator: _core.Accumulator, X: Any) -> Any:
    """The moments of all cases: a few chains of tasks, merged in a tree."""
    chains = _count_chains()
    tasks_per_chain = math.ceil(X.nbytes / _TASK_BYTES / chains)
    cases_per_task = math.ceil(len(X) / (chains * tasks_per_chain))
    parts = _parts(X.rechunk({0: cases_per_task}))
    shared = _once(accumulator)

    sums: list[Any] = [None] * min(chains, len(parts))
    for index, (part, first) in enumerate(parts):
        chain = index % chains
        sums[chain] = delayed(_accumulate)(shared, part, first, sums[chain])
    while len(sums) > 1:
        sums = [*sums[2:], sums[0] + sums[1]]
    return np.require(sums[0].compute(), requirements=["C", "A"])  # what crossed the network may be unaligned


def fit(estimator: Any, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Any:
    """A fitted copy of one of our transformers or models, nearest neighbours aside.

    `X` is a Dask array of (cases, length) or (cases, channels, length), with NaN for gaps and padding.
    `y`, `sample_weight` and `groups` are gathered on the client.
    """
    if not isinstance(estimator, Model | Transformer):
        raise TypeError(f"only our models and transformers that can be saved fit on Dask, not {estimator!r}")
    X = _whole_cases(X)
    if isinstance(estimator, Transformer):
        return _fit_transformer(clone(estimator), X, _gathered(y))
    return _fit_model(clone(estimator), X, _gathered(y), _gathered(sample_weight), _gathered(groups))


def _fit_transformer(transformer: Transformer, X: Any, y: Any) -> Transformer:
    rows = np.array(_core.transformer_sample(len(X)))
    whole = WholeSet(rows.tolist(), _surveys(X))
    return transformer._fit_sample(X[rows].compute(), y, whole)


def _fit_model(model: Model, X: Any, y: Any, sample_weight: Any, groups: Any) -> Model:
    recipe = model._recipe()
    targets = model._targets(y)
    grouped = (targets.for_crate, as_groups(groups))
    run = quiet_run(model.n_jobs)

    plan = _core.Plan(recipe, _surveys(X), grouped, as_weights(sample_weight))
    sample = X[np.array(plan.sample())].compute()
    accumulator = plan.start(for_model(sample), run)
    for index, rows in enumerate(plan.tree_samples()):
        plan.grow(index, for_model(X[np.array(rows)].compute()), run)
    moments = None  # No accumulator means that no head needs the other cases.
    if accumulator is not None:
        moments = _moments(accumulator, X)
    fitted = plan.finish(moments, run)
    return model._adopt(fitted, model._fit_notes(X) | targets.notes)


def _call(part: Array, model: Any, method: str, first: Array) -> Array:
    """A method's output for one chunk. `first` holds the number of the chunk's first case."""
    with cases_from(first.item()):
        return np.asarray(getattr(model, method)(part))


def _empty_output(model: Any, method: str) -> Array:
    """What `method` would give for no cases, from which Dask learns its type and shape."""
    if method == "transform":
        return np.empty((0, model.n_features_out_), np.float32)
    if method == "predict_proba":
        return np.empty((0, len(model.classes_)))
    if hasattr(model, "classes_"):
        return np.asarray(model.classes_[:0])
    return np.empty((0, *model._target_shape()))


def _lazily(model: Any, method: str, X: Any) -> Any:
    check_is_fitted(model)
    if not hasattr(model, method):
        raise TypeError(f"{type(model).__name__} has no {method}")
    model = copy.copy(model).set_params(n_jobs=1, verbose=False)
    X = _whole_cases(X)
    # One number a chunk, with as many axes as `X`, so that each block is paired with its own.
    firsts = np.reshape(_first_cases(X), (-1,) + (1,) * (X.ndim - 1))
    empty = _empty_output(model, method)
    return X.map_blocks(
        _call,
        _once(model),
        method,
        da.from_array(firsts, chunks=1),
        drop_axis=list(range(empty.ndim, X.ndim)),
        chunks=(X.chunks[0], *empty.shape[1:]),
        dtype=empty.dtype,
        meta=empty,
    )


def predict(model: Any, X: Any) -> Any:
    """`model.predict(X)` as a lazy Dask array."""
    return _lazily(model, "predict", X)


def predict_proba(model: Any, X: Any) -> Any:
    """`model.predict_proba(X)` as a lazy Dask array."""
    return _lazily(model, "predict_proba", X)


def transform(transformer: Any, X: Any) -> Any:
    """`transformer.transform(X)` as a lazy Dask array."""
    return _lazily(transformer, "transform", X)
