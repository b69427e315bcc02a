"""Labels, regression targets and weights, on their way to the crate and back."""

import json
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from ._errors import InputError, bad_parameter, warn
from ._input import Array, as_numbers
from ._label_objects import describe, is_describable, rebuild
from ._masks import find_masked

type ClassWeight = Mapping[Any, float] | str | None


class Labels(NamedTuple):
    """The classes in order, and each case's index into them."""

    classes: Array
    indices: Array


def _require(y: Any) -> None:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")


def _refuse_masked(values: Any, what: str) -> None:
    """Checks that none of `values`, which has an item for each case, is masked."""
    masked = find_masked(values)
    if masked is not None and masked.ndim > 0:
        case = int(np.nonzero(masked)[0][0])
        raise InputError(f"has a masked {what}; drop that case", case=case)


def _as_column(y: Any) -> Array:
    """The labels as a 1-D array."""
    _require(y)
    _refuse_masked(y, "label")
    if isinstance(y, list | tuple):
        is_text = [isinstance(label, str) for label in y]
        if any(is_text) and not all(is_text):
            y = np.array(y, dtype=object)  # NumPy would turn them all into text
    if hasattr(y, "columns") and len(y.columns) > 1:
        problem = f"must be one column of labels, but has {list(y.columns)[:9]}; pass y[name]"
        raise InputError(problem, parameter="y")
    labels = np.asarray(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    return labels


def _of_one_type(labels: Array) -> Array:
    """Labels that are Python objects, as they are if all are text, dates or intervals, or else as numbers."""
    if all(isinstance(label, str) for label in labels):
        return labels
    if len(set(map(type, labels))) == 1 and is_describable(labels[0]):
        return labels
    # Among dates or intervals, the label to name is the one that is neither.
    for case in sorted(range(len(labels)), key=lambda case: is_describable(labels[case])):
        label = labels[case]
        is_text_or_number = isinstance(label, str | int | float | np.number | np.bool_)
        if not is_text_or_number or label != label:  # NaN alone differs from itself
            problem = (
                f"has the label {label!r}; labels must be text or numbers, or all dates or all intervals"
            )
            raise InputError(problem, case=case)
    if any(isinstance(label, str) for label in labels):
        raise InputError("the labels mix text and numbers; convert them to one type")
    given = labels.tolist()
    numbers = np.array(given)
    if numbers.dtype == object or numbers.tolist() != given:
        raise InputError("the labels are numbers too large for one numeric type; pass them as text")
    return numbers


def _check_float_labels(labels: Array) -> None:
    finite = np.isfinite(labels)
    if not finite.all():
        raise InputError("has a label that is NaN or infinity; drop that case", case=int(finite.argmin()))
    if type_of_target(labels) == "continuous":
        raise InputError("Unknown label type: continuous. Use a regressor, or pass the labels as text")


def encode_labels(y: Any) -> Labels:
    """Checks the labels, and numbers their classes."""
    labels = _as_column(y)
    if labels.dtype.kind in "OT":
        labels = _of_one_type(labels.astype(object))
    if labels.dtype.kind in "fc":
        _check_float_labels(labels)
    classes, indices = np.unique(labels, return_inverse=True)
    _warn_of_spellings(classes)
    return Labels(classes, indices.astype(np.uint32))


def _warn_of_spellings(classes: Array) -> None:
    """Warns of two classes that differ only in letter case, spaces or Unicode form."""
    spellings: dict[str, str] = {}
    for label in classes.tolist():
        if not isinstance(label, str):
            return
        key = "".join(unicodedata.normalize("NFKC", label).casefold().split())
        earlier = spellings.setdefault(key, label)
        if earlier != label:
            warn(
                InputError(
                    f"{earlier!a} and {label!a} are taken as two classes; if they are one, spell them alike"
                )
            )
            return


def _are_objects(labels: Array) -> bool:
    """Whether they are dates, intervals or the like, which neither the crate nor scikit-learn knows."""
    return labels.dtype == object and is_describable(labels[0])


def accuracy(y: Any, predicted: Array, sample_weight: Any) -> float:
    from sklearn.metrics import accuracy_score  # slow to import

    if not _are_objects(predicted):
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))
    return float(np.average(_as_column(y).astype(object) == predicted, weights=sample_weight))


def _plain_labels(labels: Array) -> list[Any]:
    """Labels as the crate keeps them. Types that it lacks become text, which `astype` undoes."""
    if labels.dtype.kind == "S":
        return [label.decode("latin-1") for label in labels]
    too_large = labels.dtype == np.uint64 and labels.max() >= 2**63
    if labels.dtype.kind == "M" or too_large or _are_objects(labels):
        return [str(label) for label in labels]
    if labels.dtype.kind == "m":
        labels = labels.astype(np.int64)
    return list(labels.tolist())


def label_notes(classes: Array) -> dict[str, Any]:
    """What `restore_labels` needs."""
    notes: dict[str, Any] = {"label_dtype": classes.dtype.str}
    if _are_objects(classes):
        notes["label_objects"] = [describe(label) for label in classes]
    return notes


def restore_labels(plain: list[Any], notes: dict[str, Any]) -> Array:
    """The crate's labels in the type that `fit` was given."""
    if "label_objects" in notes:
        pairs = zip(plain, notes["label_objects"], strict=True)
        return np.array([rebuild(description) for _, description in pairs], dtype=object)
    dtype = notes.get("label_dtype")
    if dtype and np.dtype(dtype).kind == "S":
        plain = [label.encode("latin-1") for label in plain]
    return np.array(plain, dtype=dtype)


def class_targets(labels: Labels) -> tuple[str, Array]:
    """The labels as the extension takes them."""
    return json.dumps(_plain_labels(labels.classes)), labels.indices


def class_weight_setting(class_weight: Any) -> Any:
    """`class_weight` as the crate's `ClassWeight`, or None."""
    if isinstance(class_weight, Mapping):
        given = []
        for label, weight in class_weight.items():
            [plain_label] = _plain_labels(np.array([label]))
            given.append((plain_label, weight))
        return {"given": given}
    is_balanced = isinstance(class_weight, str) and class_weight == "balanced"
    if class_weight is None or is_balanced:
        return class_weight
    raise bad_parameter("class_weight", 'None, "balanced" or a dict', class_weight)


def as_values(y: Any) -> Array:
    """Regression targets as float64, with one or two dimensions."""
    _require(y)
    _refuse_masked(y, "target")
    values = as_numbers(y, "y").astype(np.float64)
    if values.ndim not in (1, 2) or not values.size:
        raise InputError(f"must be (cases,) or (cases, targets), but has shape {values.shape}", parameter="y")
    return values


def as_groups(groups: Any) -> Array | None:
    """A number for each case's group."""
    if groups is None:
        return None
    import pandas as pd

    _refuse_masked(groups, "group")
    if np.ndim(groups) != 1:
        problem = f"must be (cases,), but has shape {np.shape(groups)}; join several columns into one"
        raise InputError(problem, parameter="groups")
    numbers, _ = pd.Series(groups).factorize()
    if (numbers < 0).any():
        raise InputError("is missing; name its group", case=int(numbers.argmin()), parameter="groups")
    return np.asarray(numbers, np.uint32)


def as_weights(sample_weight: Any) -> Array | None:
    """The cases' weights as contiguous float64. The crate checks their values."""
    if sample_weight is None:
        return None
    _refuse_masked(sample_weight, "weight")
    weights = as_numbers(sample_weight, "sample_weight").astype(np.float64, order="C")
    if weights.ndim != 1:
        raise InputError(f"must be (cases,), but has shape {weights.shape}", parameter="sample_weight")
    return weights
