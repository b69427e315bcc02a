"""Explaining one prediction."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._errors import bad_parameter
from .._input import Array, as_case
from .._models import Model
from .._transformers import Sprocket

# Each channel is hidden in windows of these shares of its length, overlapping by half.
_WINDOW_SHARES = (1 / 16, 1 / 8, 1 / 4)
# The values of occluded copies that are held at once.
_BATCH_VALUES = 8_000_000


def _outputs(model: Any, X: Array) -> Array:
    """(cases, classes) scores that are highest for the predicted class, or (cases, targets) values."""
    if hasattr(model, "class_distances"):
        return -np.asarray(model.class_distances(X))
    if isinstance(model, Model):
        # Hiding a stretch makes a series strange, which is no evidence for or against any class.
        scores = model._plain_scores(X)
        if len(getattr(model, "classes_", ())) == 2:
            return np.hstack([-scores, scores])
        return scores
    outputs = model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)
    return np.reshape(outputs, (len(X), -1))


def _neutral(model: Any, x: Array) -> Array:
    """For each channel, the value that tells the model nothing: the training mean."""
    if hasattr(model, "channel_means_"):
        return np.asarray(model.channel_means_)
    for transform in model.transforms_:
        if not transform.normalize:
            return np.asarray(transform.state_["channel_means"])
    return np.asarray(np.nanmean(x, axis=1))


class _Stretch(NamedTuple):
    """Some steps of one channel. It indexes a (channels, length) array."""

    channel: int
    steps: slice


def _stretches(x: Array) -> list[_Stretch]:
    """The stretches to hide, which cover all of `x` but any padding."""
    has_value = ~np.isnan(x).all(axis=0)
    length = np.flatnonzero(has_value)[-1] + 1
    widths = {max(1, round(length * share)) for share in _WINDOW_SHARES}
    stretches = []
    for width in sorted(widths):
        stride = (width + 1) // 2
        for start in range(-(width // 2), length, stride):
            steps = slice(max(0, start), min(length, start + width))
            for channel in range(len(x)):
                stretches.append(_Stretch(channel, steps))
    return stretches


def _contrast(model: Any, x: Array, outputs: int, target: int | None) -> Array:
    """The weights on the outputs that give a class's lead over the others, or one target's value."""
    is_classifier = hasattr(model, "classes_")
    if target is None and is_classifier:
        predicted = model.predict(x[None])[0]
        target = list(model.classes_).index(predicted)
    elif target is None:
        target = 0
    if not 0 <= target < outputs:
        raise bad_parameter("target", f"from 0 to {outputs - 1}", target)
    contrast = np.zeros(outputs)
    if is_classifier:
        contrast[:] = -1 / (outputs - 1)
    contrast[target] = 1
    return contrast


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
    contrast = _contrast(model, x, len(whole), target)
    neutral = _neutral(model, x)
    stretches = _stretches(x)

    total_falls = np.zeros(x.shape)
    covers = np.zeros(x.shape)
    batch_size = max(1, _BATCH_VALUES // x.size)
    for first in range(0, len(stretches), batch_size):
        batch = stretches[first : first + batch_size]
        copies = np.repeat(x[None], len(batch), axis=0)
        for copy, stretch in zip(copies, batch, strict=True):
            copy[stretch] = neutral[stretch.channel]
        falls = (whole - _outputs(model, copies)) @ contrast
        for fall, stretch in zip(falls, batch, strict=True):
            total_falls[stretch] += fall
            covers[stretch] += 1
    return np.asarray(total_falls / np.maximum(covers, 1))


def _sprocket_of(model: Any) -> Sprocket:
    for member in getattr(model, "transforms_", [model]):
        if isinstance(member, Sprocket):
            return member
    raise TypeError(f"{type(model).__name__} has no SPROCKET transform, and so no prototypes")


def nearest_prototypes(model: Any, x: Any, n: int = 5) -> Array:
    """The indices of `n` training cases, from the prototypes that SPROCKET finds closest to `x`.

    `model` is a `Sprocket`, or a model with one among its transforms. A prototype's distance is its mean over
    the kernels that it serves, each relative to that kernel's usual distance from `x`. The nearest prototype
    comes first, and a blend gives all the cases that went into it.
    """
    check_is_fitted(model)
    sprocket = _sprocket_of(model)
    if n < 1:
        raise bad_parameter("n", "at least 1", n)
    state = sprocket.state_
    rows = state["prototype_rows"]  # (kernels, prototypes), indexing "prototype_series"
    features = sprocket.transform(as_case(x)[None])
    distances = np.asarray(features, np.float64).reshape(rows.shape)
    # A kernel with one prototype has no usual distance of its own.
    axis = 1 if rows.shape[1] > 1 else None
    usual = distances.mean(axis=axis, keepdims=True)
    relative = distances / np.where(usual > 0, usual, 1)
    means = np.bincount(rows.ravel(), relative.ravel()) / np.bincount(rows.ravel())
    cases = state["prototype_cases"].astype(np.intp)
    case_means = np.repeat(means, state.get("blend_sizes", 1))
    return cases[np.argsort(case_means, kind="stable")[:n]]
