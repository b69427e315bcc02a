"""Long tables, which have one row for each time step."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._columns import find_bad_cell, parse_numbers, require_columns, value_at
from ._errors import InputError
from ._input import Array, split_cases
from ._times import time_ranks


class _Grouping(NamedTuple):
    """Which rows make up each series. The series are numbered in order of first appearance."""

    # For each row, its series' id and its series' number.
    row_ids: Any
    row_cases: Array
    # For each series, its id and its number of rows.
    ids: Any
    lengths: Array


def from_long(
    frame: Any,
    *,
    id: Hashable,
    time: Hashable | None,
    channels: Sequence[Hashable] | str,
    label: Hashable | None = None,
) -> tuple[Array | list[Array], Any]:
    """Gathers a DataFrame with one row for each time step into series.

    Parameters
    ----------
    id, time : column names
        What series a row belongs to (join a key of several columns into one), and where in it.
        Times are numbers, dates or ISO 8601 text, and only their order is used; with
        ``time=None`` the rows' order is.
    channels : list of column names
        The channels, in the order that `X` is to have them.
    label : column name or None, default=None
        A column that must have exactly one value in each series.

    Returns
    -------
    X : (cases, channels, length) array, or a list of (channels, length) arrays if the lengths differ
        The series in order of first appearance.
    cases : DataFrame
        One row for each series of `X`: its id, and the other columns that are constant within a series.
        Unless `label` is given, a column that is constant in half of the series but not in all is taken for
        a label with a mistake in it, and refused.
    """
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"frame must be a pandas DataFrame, but is a {type(frame).__name__}")
    channels = [channels] if isinstance(channels, str) else list(channels)
    in_index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if in_index:
        frame = frame.reset_index(in_index)
    named = [name for name in (id, time, label, *channels) if name is not None]
    require_columns(frame, named)
    if not channels or len(set(named)) < len(named):
        raise InputError(f"name at least one channel, and no column twice, but got {named}")
    if frame.empty:
        raise InputError("the table has no rows")

    grouping = _group(frame[id])
    order = _row_order(frame, time, grouping)
    values = _values(frame, channels, grouping.row_ids)
    X = split_cases(values.take(order, axis=1), grouping.lengths.tolist())

    cases = {id: grouping.ids}
    used = {id, time, *channels}
    for position, name in enumerate(frame.columns.tolist()):
        if name in used:
            continue
        constants = _constants(frame.iloc[:, position], label, grouping)
        if constants is not None:
            cases[name] = constants
    return X, pd.DataFrame(cases)


def _group(row_ids: Any) -> _Grouping:
    row_cases, ids = row_ids.factorize()
    if row_cases.min() < 0:
        row = row_cases.argmin()
        raise InputError(f"row {row} of the table (from 0) has no {row_ids.name!r}; fill or drop it")
    return _Grouping(row_ids, row_cases, ids, np.bincount(row_cases))


def _row_order(frame: Any, time: Hashable | None, grouping: _Grouping) -> Array:
    """The rows by series, and within a series by time."""
    ranks = np.arange(len(frame)) if time is None else time_ranks(frame[time], grouping.row_ids)
    places = grouping.row_cases * len(frame) + ranks
    order = np.argsort(places)
    repeats = np.diff(places[order]) == 0
    if repeats.any():
        row = int(order[repeats.argmax()])
        raise InputError(
            f"series {value_at(grouping.row_ids, row)!r} has the time {frame[time].iloc[row]} twice; "
            "drop a row, or give each recording its own id"
        )
    return order


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _values(frame: Any, channels: Sequence[Hashable], row_ids: Any) -> Array:
    """The channels as (channels, rows)."""
    dtypes = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
    if not all(_is_plain_number(dtypes[name]) for name in channels):
        return np.stack([_parse_channel(frame[name], row_ids) for name in channels])
    if len(channels) < 10:  # selecting several columns at once has a cost of its own
        return np.array([frame[name].to_numpy() for name in channels], np.float64)
    return np.asarray(frame[channels].to_numpy(np.float64).T)


def _parse_channel(column: Any, row_ids: Any) -> Array:
    if column.dtype.kind in "mMc":
        raise InputError(f"the channel {column.name!r} holds {column.dtype}, not real numbers")
    numbers = parse_numbers(column)
    bad = find_bad_cell(column, numbers)
    if bad is not None:
        series = value_at(row_ids, bad.row)
        problem = f"the channel {column.name!r} has {bad.value!r} in series {series!r}, not a number"
        raise InputError(problem, remedy=bad.remedy)
    return np.asarray(numbers.to_numpy(dtype=np.float64, na_value=np.nan))


def _constants(column: Any, label: Hashable | None, grouping: _Grouping) -> Any:
    """Each series' one value of `column`, or None if it varies and is not taken for a label."""
    rows, wrong = _one_row_each(column, grouping)
    values = column.array.take(rows)
    is_label = column.name == label
    if is_label:
        wrong |= values.isna()
    if not wrong.any():
        return values

    could_vary = (grouping.lengths > 1).sum()
    seems_label = label is None and 2 * wrong.sum() <= could_vary
    if not is_label and not seems_label:
        return None
    case = wrong.argmax()
    series = grouping.ids.tolist()[case]
    found = column[grouping.row_cases == case].dropna().unique().tolist()
    problem = (
        f"series {series!r} has {len(found)} values of {column.name!r} {found[:3]}, where one is expected"
    )
    if is_label:
        raise InputError(f"{problem}; correct it")
    raise InputError(problem, remedy="name_label")


def _one_row_each(column: Any, grouping: _Grouping) -> tuple[Array, Array]:
    """For each series, a row that has its value of `column`, and whether its rows have several values."""
    row_cases = grouping.row_cases
    count = len(grouping.lengths)
    codes, _ = column.factorize()
    has_value = codes >= 0

    rows = np.empty(count, np.intp)
    rows[row_cases] = np.arange(len(row_cases))  # any row, for a series that has only gaps
    rows_with_value = np.flatnonzero(has_value)
    rows[row_cases[rows_with_value]] = rows_with_value

    differs = has_value & (codes != codes[rows][row_cases])
    varies = np.bincount(row_cases[differs], minlength=count) > 0
    return rows, varies
