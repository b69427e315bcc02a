"""The columns of a long table that have one value in each series, such as its label."""

from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._input import Array
from .rows import Grouping

# The first rows, which mostly show that a column varies.
_GLANCE = 1000


class _Found(NamedTuple):
    """For each series, a row that has its value of a column, and whether its rows have several values."""

    rows: Array
    varies: Array


def varies(column: Any, grouping: Grouping) -> bool:
    """Whether any series has several values of `column`."""
    first_rows = column.iloc[:_GLANCE].groupby(grouping.row_cases[:_GLANCE])
    return bool(first_rows.nunique().max() > 1 or _one_row_each(column, grouping).varies.any())


def labels_of_series(column: Any, grouping: Grouping) -> Any:
    """Each series' one value of `column`, which it must have."""
    found = _one_row_each(column, grouping)
    labels = column.array.take(found.rows)
    wrong = found.varies | labels.isna()
    if wrong.any():
        raise InputError(_not_one_value(column, grouping, int(wrong.argmax())), remedy="correct_label")
    return labels


def constants_of_series(column: Any, grouping: Grouping, may_be_label: bool) -> Any:
    """Each series' one value of `column`, or None if it varies.

    If it `may_be_label`, and is constant in half of the series but not in all, it is taken to have a mistake.
    """
    if not may_be_label and varies(column, grouping):
        return None
    found = _one_row_each(column, grouping)
    if not found.varies.any():
        return column.array.take(found.rows)
    could_vary = (grouping.lengths > 1).sum()
    if 2 * found.varies.sum() <= could_vary:
        raise InputError(_not_one_value(column, grouping, int(found.varies.argmax())), remedy="name_label")
    return None


def _not_one_value(column: Any, grouping: Grouping, case: int) -> str:
    series = grouping.ids.tolist()[case]
    values = column[grouping.row_cases == case].dropna().unique().tolist()
    return (
        f"series {series!r} has {len(values)} values of {column.name!r} {values[:3]}, where one is expected"
    )


def _one_row_each(column: Any, grouping: Grouping) -> _Found:
    row_cases = grouping.row_cases
    count = len(grouping.lengths)
    codes = _codes(column)
    has_value = column.notna().to_numpy()
    if grouping.is_in_blocks and has_value.all():
        starts = grouping.starts()
        return _Found(starts, np.minimum.reduceat(codes, starts) != np.maximum.reduceat(codes, starts))

    rows = np.empty(count, np.intp)
    rows[row_cases] = np.arange(len(row_cases))  # any row, for a series that has only gaps
    if not has_value.all():
        rows_with_value = np.flatnonzero(has_value)
        rows[row_cases[rows_with_value]] = rows_with_value

    differs = has_value & (codes != codes[rows][row_cases])
    return _Found(rows, np.bincount(row_cases[differs], minlength=count) > 0)


def _codes(column: Any) -> Array:
    """Numbers that are equal where the cells are."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufmM":
        return np.asarray(column)
    if column.dtype == "category":
        return np.asarray(column.cat.codes)
    return np.asarray(column.factorize()[0])
