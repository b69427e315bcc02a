"""Long tables, which have one row for each time step."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from ._input import Array, split_cases


def require_columns(frame: Any, names: Sequence[Hashable], advice: str = "") -> None:
    columns = frame.columns.tolist()
    counts = Counter(columns)
    for name in names:
        if not isinstance(name, Hashable) or not counts[name]:
            raise ValueError(f"there is no column {name!r}; the columns are {str(columns)[:300]}{advice}")
        if counts[name] > 1:
            raise ValueError(f"there are {counts[name]} columns named {name!r}; rename them")


def _first(values: Any, where: Any) -> Any:
    """The first of `values` where `where` holds, as a plain Python value."""
    return values[np.asarray(where)].iloc[:1].tolist()[0]


def _refuse_ambiguous(text: Any, times: Any, ids: Any) -> None:
    """Times written as text that read well enough, but may not sort into their true order."""
    if times.dtype.kind == "m":
        hours = (times.dt.total_seconds() / 3600).groupby(ids, observed=True)
        wrong = (hours.transform("max") < 24) & (hours.transform("max") - hours.transform("min") > 12)
        problem = "clock times that may cross midnight; add the dates"
    elif times.dtype.kind == "M":
        zoned = text.str.contains(r":[\d.]+ ?(?:Z|[-+][\d:]+)$").groupby(ids, observed=True)
        wrong, problem = zoned.transform("nunique") > 1, "times with and without a time zone; give all one"
    else:
        return
    if wrong.any():
        raise ValueError(f"series {_first(ids, wrong)!r} has {problem}")


def _time_ranks(times: Any, ids: Any) -> Array:
    import pandas as pd

    if times.hasnans:
        raise ValueError(
            f"series {_first(ids, times.isna())!r} has a row with no {times.name!r}; fill or drop it"
        )
    if isinstance(times.iloc[0], str) and not getattr(times.dtype, "ordered", False):
        text = times.astype(str).str.strip()
        readers: tuple[Callable[[Any], Any], ...] = (
            lambda text: pd.to_numeric(text, errors="coerce"),
            lambda text: pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce"),
            lambda text: pd.to_timedelta(text.where(text.str.contains(":")), errors="coerce"),
        )
        times = next((read for read in readers if read(text.iloc[:1]).notna().all()), readers[0])(text)
        if times.isna().any():
            raise ValueError(
                f"series {_first(ids, times.isna())!r} has the time {_first(text, times.isna())!r}, which "
                "cannot be put in order; write times as numbers (decimal commas need --decimal) or like "
                "2024-01-31 13:00:00"
            )
        _refuse_ambiguous(text, times, ids)
    return np.asarray(pd.factorize(times, sort=True)[0])


def _channel(column: Any, ids: Any) -> Array:
    import pandas as pd

    if column.dtype.kind in "mMc":
        raise ValueError(f"the channel {column.name!r} holds {column.dtype}, not real numbers")
    numbers = pd.to_numeric(column, errors="coerce")
    if (unread := numbers.isna() & column.notna()).any():
        value = _first(column, unread)
        advice = (
            '; for decimal commas, read the file with decimal="," (--decimal)' if "," in str(value) else ""
        )
        raise ValueError(
            f"the channel {column.name!r} has {value!r} in series {_first(ids, unread)!r}, "
            f"not a number{advice}"
        )
    return np.asarray(numbers.to_numpy(dtype=np.float64, na_value=np.nan))


def _values(frame: Any, channels: Sequence[Hashable], ids: Any) -> Array:
    """The channels as (channels, rows)."""
    kinds = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
    if not all(isinstance(kinds[name], np.dtype) and kinds[name].kind in "biuf" for name in channels):
        return np.stack([_channel(frame[name], ids) for name in channels])
    if len(channels) < 10:  # selecting several columns at once has a cost of its own
        return np.array([frame[name].to_numpy() for name in channels], np.float64)
    return np.asarray(frame[channels].to_numpy(np.float64).T)


def _one_each(column: Any, numbers: Array, count: int) -> tuple[Array, Array]:
    """For each series, a row that has its value of `column`, and whether its rows have several values."""
    codes = column.factorize()[0]
    rows, known = np.empty(count, np.intp), np.flatnonzero(codes >= 0)
    rows[numbers] = np.arange(len(numbers))
    rows[numbers[known]] = known
    return rows, np.bincount(numbers[(codes >= 0) & (codes != codes[rows][numbers])], minlength=count) > 0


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
    frame = frame.reset_index(in_index) if in_index else frame
    named = [name for name in (id, time, label, *channels) if name is not None]
    require_columns(frame, named)
    if not channels or len(set(named)) < len(named):
        raise ValueError(f"name at least one channel, and no column twice, but got {named}")
    if frame.empty:
        raise ValueError("the table has no rows")
    ids = frame[id]
    numbers, names = ids.factorize()
    if numbers.min() < 0:
        raise ValueError(f"row {numbers.argmin()} of the table (from 0) has no {id!r}; fill or drop it")

    places = numbers * len(frame) + (np.arange(len(frame)) if time is None else _time_ranks(frame[time], ids))
    order = np.argsort(places)
    if (repeats := np.diff(places[order]) == 0).any():
        row = order[np.argmax(repeats)]
        raise ValueError(
            f"series {ids.tolist()[row]!r} has the time {frame[time].iloc[row]} twice; "
            "drop a row, or give each recording its own id"
        )
    lengths = np.bincount(numbers)
    X = split_cases(_values(frame, channels, ids).take(order, axis=1), lengths.tolist())

    cases, used = {id: names}, {id, time, *channels}
    for position, name in enumerate(frame.columns.tolist()):
        if name in used:
            continue
        column = frame.iloc[:, position]
        rows, wrong = _one_each(column, numbers, len(lengths))
        values = column.array.take(rows)
        if name == label:
            wrong |= values.isna()
        if not wrong.any():
            cases[name] = values
        elif name == label or (label is None and 2 * wrong.sum() <= (lengths > 1).sum()):
            found = column[numbers == wrong.argmax()].dropna().unique().tolist()
            raise ValueError(
                f"series {names.tolist()[wrong.argmax()]!r} has {len(found)} values of {name!r} "
                f"{found[:3]}, where one is expected; correct it"
                + ("" if name == label else ", or if that is no label, name the one that is with label=")
            )
    return X, pd.DataFrame(cases)
