"""The columns of a wide table, which has one for each step."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from ._errors import InputError
from ._masks import is_list


class Columns(NamedTuple):
    """The columns of a training table."""

    # Each name as text, which a model file can hold whatever the name is.
    names: list[str]
    # Whether they were text already. scikit-learn takes no others for names of features.
    are_text: bool


def _names(table: Any) -> list[str]:
    # The `columns` of an Arrow table are its values.
    names = table.column_names if hasattr(type(table), "column_names") else table.columns
    return [str(name) for name in names]


def column_names(X: Any) -> Columns | None:
    """The columns of `X`, if it is a table."""
    if not hasattr(X, "columns"):
        return None
    probe = BaseEstimator()
    validate_data(probe, X, skip_check_array=True, ensure_2d=False)
    return Columns(_names(X), hasattr(probe, "feature_names_in_"))


def table_width(X: Any) -> int | None:
    """The number of columns, if `X` has two dimensions."""
    if is_list(X):
        widths = {len(row) for row in X}
        has_flat_rows = len(widths) == 1 and 0 not in widths and _is_flat(X[0])
        return widths.pop() if has_flat_rows else None
    shape = X.shape if hasattr(X, "shape") else np.asarray(X).shape
    return int(shape[1]) if len(shape) == 2 else None


def _is_flat(row: Any) -> bool:
    first = row[0] if is_list(row) else np.asarray(row)[0]
    return not is_list(first) and np.ndim(first) == 0


def check_order(table: Any, fitted_names: list[str]) -> None:
    """Checks that the columns which `table` shares with the training table are in the same order.

    It may have more or fewer. A name that the training table repeats says nothing about order.
    """
    names = _names(table)
    if names == fitted_names:
        return
    counts = Counter(fitted_names)
    places = {name: place for place, name in enumerate(fitted_names) if counts[name] == 1}
    shared = [name for name in dict.fromkeys(names) if name in places]
    for earlier, later in pairwise(shared):
        if places[earlier] > places[later]:
            problem = (
                f"has the column {earlier!r} before {later!r}, but in fit it came after; put the columns in "
                "the same order as in fit, or pass X.to_numpy() if this order is meant"
            )
            raise InputError(problem, parameter="X")
