"""The training cases that a series is near."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._errors import bad_parameter
from .._input import Array, as_case
from .._transformers import Sprocket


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
