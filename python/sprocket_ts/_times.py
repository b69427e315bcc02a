"""Putting the times of a long table in order."""

from typing import Any

import numpy as np

from ._columns import first_row, parse_numbers, value_at
from ._errors import InputError
from ._input import Array

# The end of a time that has a zone, such as ":05Z" or ":05.5 +02:00".
_ZONE = r":[\d.]+ ?(?:Z|[-+][\d:]+)$"


def time_ranks(times: Any, ids: Any) -> Array:
    """Each row's place among the distinct `times`. `ids` names each row's series, for errors."""
    import pandas as pd

    if times.hasnans:
        series = value_at(ids, first_row(times.isna()))
        raise InputError(f"series {series!r} has a row with no {times.name!r}; fill or drop it")
    has_own_order = getattr(times.dtype, "ordered", False)
    if isinstance(times.iloc[0], str) and not has_own_order:
        times = _read_times(times.astype(str).str.strip(), ids)
    ranks, _ = pd.factorize(times, sort=True)
    return np.asarray(ranks)


def _read_times(text: Any, ids: Any) -> Any:
    """Times that are written as text, unless they might not sort into their true order."""
    times = _parse_like_first(text)
    if times.isna().any():
        row = first_row(times.isna())
        series = value_at(ids, row)
        problem = f"series {series!r} has the time {value_at(text, row)!r}, which cannot be put in order"
        raise InputError(problem, remedy="rewrite_times")
    if times.dtype.kind == "m":
        _refuse_midnight(times, ids)
    if times.dtype.kind == "M":
        _refuse_mixed_zones(text, ids)
    return times


def _parse_like_first(text: Any) -> Any:
    """All of `text` as whatever its first cell is, with a gap wherever a cell is not."""
    for parse in (parse_numbers, _parse_dates, _parse_clock_times):
        if parse(text.iloc[:1]).notna().all():
            return parse(text)
    return parse_numbers(text)


def _parse_dates(text: Any) -> Any:
    import pandas as pd

    return pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")


def _parse_clock_times(text: Any) -> Any:
    import pandas as pd

    return pd.to_timedelta(text.where(text.str.contains(":")), errors="coerce")


def _refuse_midnight(clock_times: Any, ids: Any) -> None:
    hours = (clock_times.dt.total_seconds() / 3600).groupby(ids, observed=True)
    earliest = hours.transform("min")
    latest = hours.transform("max")
    may_cross = (latest < 24) & (latest - earliest > 12)
    if may_cross.any():
        series = value_at(ids, first_row(may_cross))
        raise InputError(f"series {series!r} has clock times that may cross midnight; add the dates")


def _refuse_mixed_zones(text: Any, ids: Any) -> None:
    has_zone = text.str.contains(_ZONE).groupby(ids, observed=True)
    mixed = has_zone.transform("nunique") > 1
    if mixed.any():
        series = value_at(ids, first_row(mixed))
        raise InputError(f"series {series!r} has times with and without a time zone; give all one")
