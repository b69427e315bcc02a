"""Explaining one prediction."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._input import Array, as_case
from .._transformers import Sprocket

# Each channel is hidden in windows of these shares of its length, overlapping by half.
_WINDOW_SHARES = (1 / 16, 1 / 8, 1 / 4)
# The values of occluded copies that are held at once.
_BATCH_VALUES = 8_000_000


def _outputs(model: Any, X: Array) -> Array:
    """(cases, classes) scores that are highest for the predicted class, or (cases, targets) values."""
    if hasattr(model, "class_distances"):
        return -np.asarray(model.class_distances(X))
    if hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        return np.stack([-scores, scores], axis=1) if scores.ndim == 1 else scores
    outputs = model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)
    return np.reshape(outputs, (len(X), -1))


def _neutral(model: Any, x: Array) -> Array:
    """For each channel, the value that tells the model nothing: the training mean."""
    if hasattr(model, "channel_means_"):
        return np.asarray(model.channel_means_)
    raw = [transform for transform in model.transforms_ if not transform.normalize]
    return np.asarray(raw[0].state_["channel_means"] if raw else np.nanmean(x, axis=1))


def explain(model: Any, x: Any, *, target: int | None = None) -> Array:
    """How much each point of one series supports the prediction, as (channels, length).

    Stretches of each channel are replaced in turn by the channel's training mean. A point's value is the mean
    fall, over the stretches that cover it, in the predicted class's lead over the other classes, or in a
    regressor's prediction. A negative value is evidence against.

    `target` picks another class, or one of a regressor's targets, by its index.
    """
    check_is_fitted(model)
    x = as_case(x).astype(np.float64)
    whole = _outputs(model, x[None])[0]
    classifier = hasattr(model, "classes_")
    if target is None:
        target = list(model.classes_).index(model.predict(x[None])[0]) if classifier else 0
    if not 0 <= target < len(whole):
        raise ValueError(f"target must be from 0 to {len(whole) - 1}, but is {target}")
    contrast = np.full(len(whole), -1 / (len(whole) - 1) if classifier else 0.0)
    contrast[target] = 1

    known, neutral = ~np.isnan(x), _neutral(model, x)
    length = np.flatnonzero(known.any(axis=0))[-1] + 1  # without any padding
    spans = [
        (channel, slice(max(0, start), min(length, start + width)))
        for width in sorted({max(1, round(length * share)) for share in _WINDOW_SHARES})
        for start in range(-(width // 2), length, -(-width // 2))
        for channel in range(len(x))
    ]
    falls, covers, size = np.zeros(x.shape), np.zeros(x.shape), max(1, _BATCH_VALUES // x.size)
    for batch in (spans[first : first + size] for first in range(0, len(spans), size)):
        copies = np.repeat(x[None], len(batch), axis=0)
        for copy, span in zip(copies, batch, strict=True):
            copy[span] = neutral[span[0]]
        for fall, span in zip((whole - _outputs(model, copies)) @ contrast, batch, strict=True):
            falls[span] += fall
            covers[span] += 1
    return np.asarray(falls / np.maximum(covers, 1))


def nearest_prototypes(model: Any, x: Any, n: int = 5) -> Array:
    """The training indices of the `n` prototypes that SPROCKET finds closest to `x`, nearest first.

    `model` is a `Sprocket`, or a model with one among its transforms. A training case's distance is its mean
    over the kernels that it is a prototype for, each relative to that kernel's usual distance from `x`.
    """
    check_is_fitted(model)
    sprocket = next(
        (member for member in getattr(model, "transforms_", [model]) if isinstance(member, Sprocket)), None
    )
    if sprocket is None:
        raise TypeError(f"{type(model).__name__} has no SPROCKET transform, and so no prototypes")
    if n < 1:
        raise ValueError(f"n must be at least 1, but is {n}")
    state = sprocket.state_
    rows = state["prototype_rows"]
    distances = np.asarray(sprocket.transform(as_case(x)[None]), np.float64).reshape(rows.shape)
    usual = distances.mean(axis=1 if rows.shape[1] > 1 else None, keepdims=True)
    relative = distances / np.where(usual > 0, usual, 1)
    means = np.bincount(rows.ravel(), relative.ravel()) / np.bincount(rows.ravel())
    return state["prototype_cases"][np.argsort(means, kind="stable")[:n]].astype(np.intp)
