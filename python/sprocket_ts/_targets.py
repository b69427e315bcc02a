"""Labels, regression targets and weights, on their way to the crate and back."""

import json
from typing import Any

import numpy as np
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from ._input import Array, as_numbers


def _required(y: Any) -> Any:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    return y


def encode_labels(y: Any) -> tuple[Array, Array]:
    """The classes in order, and each case's index into them."""
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        y = np.array(y, dtype=object)  # NumPy would turn them all into text
    if hasattr(y, "columns") and len(y.columns) > 1:
        raise ValueError(f"y must be one column of labels, but has {list(y.columns)[:9]}; pass y[name]")
    labels = np.asarray(_required(y))
    labels = labels if labels.ndim == 1 else column_or_1d(labels, warn=True)
    if labels.dtype.kind in "OT":
        labels = labels.astype(object)
        if not all(isinstance(label, str) for label in labels):
            for case, label in enumerate(labels):
                if not isinstance(label, str | int | float | np.number | np.bool_) or label != label:
                    raise ValueError(f"the label of case {case} is {label!r}; labels must be text or numbers")
            if any(isinstance(label, str) for label in labels):
                raise ValueError("the labels mix text and numbers; convert them to one type")
            given, labels = labels.tolist(), np.array(labels.tolist())
            if labels.dtype == object or labels.tolist() != given:
                raise ValueError("the labels are numbers too large for one numeric type; pass them as text")
    if labels.dtype.kind in "fc":
        if not np.isfinite(labels).all():
            raise ValueError(
                f"the label of case {np.argmin(np.isfinite(labels))} is NaN or infinity; drop that case"
            )
        if type_of_target(labels) == "continuous":
            raise ValueError("Unknown label type: continuous. Use a regressor, or pass the labels as text")
    classes, indices = np.unique(labels, return_inverse=True)
    return classes, indices.astype(np.uint32)


def plain_labels(labels: Array) -> list[Any]:
    """Labels as the crate keeps them. Types that it lacks become text, which `astype` undoes."""
    if labels.dtype.kind == "S":
        return [label.decode("latin-1") for label in labels]
    if labels.dtype.kind == "M" or (labels.dtype == np.uint64 and labels.max() >= 2**63):
        return [str(label) for label in labels]
    return list((labels.astype(np.int64) if labels.dtype.kind == "m" else labels).tolist())


def restore_labels(plain: list[Any], dtype: str | None) -> Array:
    if dtype and np.dtype(dtype).kind == "S":
        plain = [label.encode("latin-1") for label in plain]
    return np.array(plain, dtype=dtype)


def class_targets(classes: Array, indices: Array) -> tuple[str, Array]:
    return json.dumps(plain_labels(classes)), indices


def as_values(y: Any) -> Array:
    """Regression targets as float64, with one or two dimensions."""
    values = as_numbers(_required(y), "y").astype(np.float64)
    if values.ndim not in (1, 2) or not values.size:
        raise ValueError(f"y must be (cases,) or (cases, targets), but has shape {values.shape}")
    return values


def as_weights(sample_weight: Any) -> Array | None:
    if sample_weight is None:
        return None
    weights = as_numbers(sample_weight, "sample_weight").astype(np.float64, order="C")
    if weights.ndim != 1:
        raise ValueError(f"sample_weight must be (cases,), but has shape {weights.shape}")
    return weights


def check_count(cases: int, given: int, what: str) -> None:
    if cases != given:
        raise ValueError(f"there are {cases} cases but {given} {what}; give one for each case")
