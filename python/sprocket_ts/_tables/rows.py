"""Which rows of a long table make up each series, and in what order."""

from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._input import Array
from .columns import line_at, value_at
from .times import read_times


class Grouping(NamedTuple):
    """Which rows make up each series. The series are numbered in order of first appearance."""

    # For each row, its series' id and its series' number.
    row_ids: Any
    row_cases: Array
    # For each series, its id and its number of rows.
    ids: Any
    lengths: Array
    # Whether each series' rows lie together.
    is_in_blocks: bool

    def starts(self) -> Array:
        """Where each series starts, once the rows are in order."""
        return np.asarray(np.cumsum(self.lengths) - self.lengths)


class Order(NamedTuple):
    """The rows by series, and within a series by time."""

    # A slice if they are in that order already.
    rows: Array | slice
    # Their times as numbers, unless those give only the order.
    times: Array | None


class RepeatedTimeError(InputError):
    """A series has two rows for one time."""


def group_rows(row_ids: Any) -> Grouping:
    row_cases, ids = row_ids.factorize()
    if row_cases.min() < 0:
        row = int(row_cases.argmin())
        line = line_at(row_ids, row)
        where = f"row {row} of the table (from 0)" if line is None else "this row"
        raise InputError(f"{where} has no {row_ids.name!r}; fill or drop it", line=line)
    is_in_blocks = bool((row_cases[1:] >= row_cases[:-1]).all())
    return Grouping(row_ids, row_cases, ids, np.bincount(row_cases), is_in_blocks)


def order_rows(column: Any, grouping: Grouping, decimal: str) -> Order:
    """Orders by the `column` of times, or with None by the rows' own order."""
    if column is None:
        return Order(_by_series(grouping), None)
    times = read_times(column, grouping.row_ids, decimal)
    orders = [_by_time(reading, column, grouping) for reading in times.readings]
    if len(orders) > 1:
        return _one_of_two(orders, column, grouping)
    if not times.has_spacing:
        return Order(orders[0].rows, None)
    return orders[0]


def _by_series(grouping: Grouping) -> Array | slice:
    if grouping.is_in_blocks:
        return slice(None)
    # NumPy sorts narrow integers in linear time.
    cases = grouping.row_cases.astype(np.min_scalar_type(len(grouping.lengths)))
    return np.argsort(cases, kind="stable")


def _stalls(times: Array, grouping: Grouping) -> Array:
    """For each row in order but the first, whether it is no later than the row before it in its series."""
    stalls = times[1:] <= times[:-1]
    stalls[grouping.starts()[1:] - 1] = False
    return np.asarray(stalls)


def _by_time(times: Array, column: Any, grouping: Grouping) -> Order:
    import pandas as pd

    rows = _by_series(grouping)
    ordered = times[rows]
    if not _stalls(ordered, grouping).any():
        return Order(rows, ordered)

    ranks, distinct = pd.factorize(times, sort=True)
    rows = np.argsort(grouping.row_cases * len(distinct) + ranks)
    ordered = times[rows]
    repeats = _stalls(ordered, grouping)
    if repeats.any():
        row = int(rows[repeats.argmax()])
        problem = f"series {value_at(grouping.row_ids, row)!r} has the time {column.iloc[row]} twice"
        raise RepeatedTimeError(problem, remedy="separate_recordings")
    return Order(rows, ordered)


def _one_of_two(orders: list[Order], column: Any, grouping: Grouping) -> Order:
    """Of the readings with the month first and the day first, the one with shorter steps, if they agree."""
    all_rows = np.arange(len(column))
    month_first, day_first = (all_rows[order.rows] for order in orders)
    differs = month_first != day_first
    if differs.any():
        row = int(month_first[differs.argmax()])
        problem = (
            f"series {value_at(grouping.row_ids, row)!r} has dates such as {value_at(column, row)!r}, which "
            "cannot be put in order, since either the day or the month could be first"
        )
        raise InputError(problem, line=line_at(column, row), remedy="rewrite_times")

    def longest_step(order: Order) -> float:
        assert order.times is not None
        steps = np.delete(np.diff(order.times), grouping.starts()[1:] - 1)
        return float(steps.max(initial=0))

    return min(orders, key=longest_step)
