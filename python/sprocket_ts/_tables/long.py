"""Long tables, which have one row for each time step."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._input import Array
from .channels import find_channels
from .columns import NONE, as_pandas, chosen_name, find_column, is_unnamed, read_values
from .constants import constants_of_series, labels_of_series
from .rows import Grouping, Order, RepeatedTimeError, group_rows, order_rows
from .steps import find_steps

# Series, and a frame with one row for each.
type Gathered = tuple[Array | list[Array], Any]


class Roles(NamedTuple):
    """The columns that mean something. None stands for no such column, or for channels yet to be found."""

    id: Hashable | None
    time: Hashable | None
    label: Hashable | None
    channels: Sequence[Hashable] | None
    # Whether the label and the time are wanted for each step.
    per_step: bool = False

    def key_columns(self) -> list[Hashable]:
        """The columns other than the channels."""
        return [name for name in (self.id, self.time, self.label) if name is not None]

    def without_nones(self) -> Roles:
        """The same, with None wherever the user wrote "none"."""
        id, time, label = (None if name == NONE else name for name in (self.id, self.time, self.label))
        return self._replace(id=id, time=time, label=label)


def from_long(
    frame: Any,
    *,
    id: Hashable | None,
    time: Hashable | None,
    channels: Sequence[Hashable] | str | None = None,
    label: Hashable | None = None,
    per_step: bool = False,
) -> Gathered:
    """Gathers a pandas, polars or Arrow table with one row for each time step into series.

    Parameters
    ----------
    id : column name or None
        What series a row belongs to; join a key of several columns into one. With None, all are one series.
    time : column name or None
        Numbers, dates or times of day, also as text. Rows that are absent from a regular clock become gaps.
        With None, the rows' order is used.
    channels : list of column names, or None
        The channels, in the order that `X` is to have them. By default they are the columns of numbers that
        vary within a series, other than clocks and counters.
    label : column name or None, default=None
        A column that must have exactly one value in each series.
    per_step : bool, default=False
        For continuous recordings. The label may then change or be missing, and in `cases` both it and the
        time are an array with a value for each step. A long pause starts another series, with the same id.

    Returns
    -------
    X : (cases, channels, length) array, or a list of (channels, length) arrays if the lengths differ
        The series in order of first appearance.
    cases : DataFrame
        One row for each series of `X`: its id, and the other columns that are constant within a series.
        Unless `label` is given, a column that is constant in half of the series but not in all is taken for
        a label with a mistake in it, and refused. ``cases.attrs["channels"]`` names the channels.
    """
    roles = Roles(id, time, label, listed(channels), per_step)
    return gather_steps(as_pandas(frame), roles, ".", suspects_labels=label is None and not per_step)


def listed(channels: Sequence[Hashable] | str | None) -> list[Hashable] | None:
    if channels is None:
        return None
    if isinstance(channels, str):
        return [channels]
    return list(channels)


def gather_steps(frame: Any, wanted: Roles, decimal: str, suspects_labels: bool = False) -> Gathered:
    """As `from_long`. `decimal` is the mark in any numbers that are still text."""
    import pandas as pd

    frame, roles = name_columns(frame, wanted)
    if frame.empty:
        raise InputError("the table has no rows")
    row_ids = pd.Series(0, frame.index, np.int8) if roles.id is None else frame[roles.id]
    grouping = group_rows(row_ids)
    order = _order(frame, roles, grouping, decimal)

    channels = roles.channels
    if channels is None:
        others = [name for name in frame.columns.tolist() if name not in roles.key_columns()]
        for name in others:
            if not is_unnamed(name):
                find_column(others, name)
        channels = find_channels(frame, others, roles.label, grouping, order, decimal)
    times = None if roles.time is None else frame[roles.time]
    steps, grouping = find_steps(order, grouping, times, splits=roles.per_step)
    X = steps.gather(
        (read_values(frame[name], decimal, grouping.row_ids) for name in channels), len(channels)
    )

    cases = pd.DataFrame(index=range(len(grouping.lengths)))
    if roles.id is not None:
        cases[roles.id] = grouping.ids
    unused = []
    for position, name in enumerate(frame.columns.tolist()):
        if roles.per_step and name is not None and name in (roles.label, roles.time):
            cases[name] = steps.of_each_series(frame[name])
        elif name == roles.label and name is not None:
            cases[name] = labels_of_series(frame[name], grouping)
        elif name not in roles.key_columns() and name not in channels and not is_unnamed(name):
            unused.append(name)
            constants = constants_of_series(frame.iloc[:, position], grouping, suspects_labels)
            if constants is not None:
                cases[name] = constants
    cases.attrs = {
        "id": roles.id,
        "label": roles.label,
        "time": roles.time,
        "channels": list(channels),
        "unused": unused,
    }
    return X, cases


def name_columns(frame: Any, wanted: Roles) -> tuple[Any, Roles]:
    """The frame with its columns spelt as they were asked for, and those names."""
    own_names = frame.columns.tolist()
    names = list(own_names)
    taken: list[int] = []

    def take(name: Hashable | None, role: str) -> Hashable | None:
        if name is None:
            return None
        position = find_column(own_names, name, taken)
        if position in taken:
            raise InputError(f"name no column twice, but {own_names[position]!r} is")
        taken.append(position)
        names[position] = chosen_name(own_names[position], name, role)
        return names[position]  # type: ignore[no-any-return]

    id = take(wanted.id, "id")
    label = take(wanted.label, "label")
    time = take(wanted.time, "time")
    channels = None
    if wanted.channels is not None:
        if not wanted.channels:
            raise InputError("name at least one channel")
        channels = [take(name, "channel") for name in wanted.channels]
    if names != own_names:
        frame = frame.copy(deep=False)
        frame.columns = names
    return frame, Roles(id, time, label, channels, wanted.per_step)


def _order(frame: Any, roles: Roles, grouping: Grouping, decimal: str) -> Order:
    try:
        return order_rows(None if roles.time is None else frame[roles.time], grouping, decimal)
    except RepeatedTimeError as error:
        kind = _column_of_kinds(frame, roles)
        if kind is None:
            raise
        problem = (
            f"{error.problem}, once for each {kind!r}; if that names channels, pivot the table so that "
            "each has a column, or if it names recordings, make it part of the id"
        )
        raise InputError(problem) from None


def _column_of_kinds(frame: Any, roles: Roles) -> Hashable | None:
    """A column of few values that tells apart the rows of one series and time, if most come in several."""
    keys = frame[[name for name in (roles.id, roles.time) if name is not None]]
    if keys.duplicated(keep=False).mean() < 0.5:
        return None
    for position, name in enumerate(frame.columns.tolist()):
        column = frame.iloc[:, position]
        is_free = name not in (roles.id, roles.time) and name not in (roles.channels or ())
        if is_free and column.dtype.kind != "f" and 2 * column.nunique() <= len(column):
            with_column = keys.set_axis(range(keys.shape[1]), axis=1).assign(kind=column.array)
            if not with_column.duplicated().any():
                return name  # type: ignore[no-any-return]
    return None
