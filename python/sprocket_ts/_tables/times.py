"""The times of a long table, as numbers."""

import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._input import Array
from .columns import first_row, line_at, parse_numbers, value_at

# The end of a time that has a zone, such as ":05Z" or ":05.5 +02:00".
_ZONE = r":[\d.]+ ?(?:Z|[-+][\d:]+)$"
# A time with no date, such as "09:40", "26:00:00.5" or "1:00 PM".
_CLOCK = r"(?i)\d+(?::\d+){1,2}(?:[.,]\d+)?(?: ?[ap]\.?m\.?)?|\d+ ?[ap]\.?m\.?"
# A date in numbers whose day and month could be either way round.
_DAY_AND_MONTH = r"(?<![\d:./-])(?P<first>\d\d?)(?P<mark>[-./ ])(?P<second>\d\d?)(?P=mark)(?P<third>\d+)"
# A duration as pandas writes it.
_DURATION = r"\d+ days "
# The rows by which whole numbers are taken for dates or times of day.
_SAMPLE = 1000


class Times(NamedTuple):
    """Each row's time as a number."""

    # Dates such as 01/02/2024 can be read in two ways.
    readings: list[Array]
    # Whether the differences between the numbers mean anything.
    has_spacing: bool = True


def read_times(times: Any, ids: Any, decimal: str) -> Times:
    """`ids` names each row's series."""
    import pandas as pd

    if times.hasnans:
        row = first_row(times.isna())
        problem = f"series {value_at(ids, row)!r} has a row with no {times.name!r}; fill or drop it"
        raise InputError(problem, line=line_at(times, row))
    if isinstance(times.dtype, pd.CategoricalDtype):
        if times.dtype.ordered:
            return Times([times.cat.codes.to_numpy(np.int64)], has_spacing=False)
        times = times.astype(times.dtype.categories.dtype)
    if times.dtype.kind in "iu":
        return Times([_unpacked(_as_numbers(times))])
    if times.dtype.kind in "bfmM" or isinstance(times.dtype, pd.PeriodDtype):
        return Times([_as_numbers(times)])
    return Times([_as_numbers(reading) for reading in _read_text(times, ids, decimal)])


def _as_numbers(times: Any) -> Array:
    if times.dtype.kind == "f":
        return np.asarray(times, np.float64)
    if times.dtype.kind in "biu":
        return np.asarray(times, np.int64)
    return np.asarray(times.array.asi8)


def _unpacked(numbers: Array) -> Array:
    """Whole numbers as they are, or on an even scale if they spell dates (20240131) or times (959, 95959)."""
    import pandas as pd

    start = numbers[:_SAMPLE]
    if start.min() >= 1900_01_01 and start.max() <= 2100_12_31:
        codes, distinct = pd.factorize(numbers)
        dates = pd.to_datetime(distinct.astype(str), format="%Y%m%d", errors="coerce")
        if not dates.hasnans:
            return np.asarray(dates.asi8[codes])
    if (start % 100 >= 60).any():
        return numbers
    hundreds, units = np.divmod(numbers, 100)
    if units.max() != 59:
        return numbers
    if (hundreds % 100 < 60).all():
        hundreds = 60 * (hundreds // 100) + hundreds % 100
    return np.asarray(60 * hundreds + units)


def _read_text(times: Any, ids: Any, decimal: str) -> list[Any]:
    """Times that are written as text, each read as whatever the first is."""
    import pandas as pd

    if parse_numbers(times.iloc[:1], decimal).notna().all():
        return [_complete(parse_numbers(times, decimal), times, ids)]
    text = times.astype(str)
    if _parse_iso(text.iloc[:1]).notna().all():
        dates = _complete(_parse_iso(text), text, ids)
        _refuse_mixed_zones(text, ids)
        return [dates]

    # Any other form is slow to parse, so each spelling is parsed once.
    codes, distinct = text.factorize()
    spellings = pd.Series(distinct).str.strip()
    if spellings.iloc[:1].str.match(_DURATION).all():
        return [_complete(pd.to_timedelta(spellings, errors="coerce").take(codes), text, ids)]
    if spellings.iloc[:1].str.fullmatch(_CLOCK).all():
        clock_times = _complete(_parse_clock_times(spellings).take(codes), text, ids)
        _refuse_midnight(clock_times.reset_index(drop=True), ids.reset_index(drop=True), spellings)
        return [clock_times]
    return [_complete(dates.take(codes), text, ids) for dates in _parse_dates(spellings)]


def _complete(parsed: Any, text: Any, ids: Any) -> Any:
    """`parsed`, which has a gap wherever `text` could not be read, unless it has one."""
    if not parsed.hasnans:
        return parsed
    row = first_row(parsed.isna())
    problem = (
        f"series {value_at(ids, row)!r} has the time {value_at(text, row)!r}, which cannot be put in order"
    )
    raise InputError(problem, line=line_at(text, row), remedy="rewrite_times")


def _parse_iso(text: Any) -> Any:
    import pandas as pd

    if getattr(text.dtype, "storage", None) == "pyarrow":
        with suppress(ValueError):  # Arrow is ten times as quick, but takes only the plainest forms.
            return text.astype("timestamp[ns][pyarrow]").astype("datetime64[ns]")
    return pd.to_datetime(text, format="ISO8601", utc=True, cache=False, errors="coerce")


def _parse_any_date(text: Any, day_first: bool = False, year_first: bool = False) -> Any:
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):  # such as of a zone's name, which is dropped
        dates = pd.to_datetime(
            text, format="mixed", dayfirst=day_first, yearfirst=year_first, utc=True, errors="coerce"
        )
    # A date without a year gets the year 1, and "2 Jan" could follow "30 Dec".
    return dates.where(dates.dt.year > 1)


def _parse_dates(text: Any) -> list[Any]:
    """The readings that hold for all of `text`: with the month first, with the day first, or both."""
    parts = text.str.extract(_DAY_AND_MONTH).drop(columns="mark").astype(float)
    if parts["first"].isna().all():
        return [_parse_any_date(text)]
    if _starts_with_the_year(parts):
        return [_parse_any_date(text, year_first=True)]
    # pandas would swap the two wherever the month is over 12, and so mix the readings.
    could_be_month = ~(parts > 12)
    readings = []
    if could_be_month["first"].all():
        readings.append(_parse_any_date(text))
    if could_be_month["second"].all() or not readings:
        readings.append(_parse_any_date(text, day_first=True).where(could_be_month["second"]))
    return readings


def _starts_with_the_year(parts: Any) -> bool:
    """Whether dates such as 21/01/05 end in the day: it is that number which runs through a month."""
    counts = parts.nunique()
    can_be = parts["second"].max() <= 12 and parts["third"].between(1, 31).all()
    return bool(can_be and counts["third"] > counts["first"] and parts["first"].min() > 12)


def _parse_clock_times(text: Any) -> Any:
    """Times since midnight or a start. Minutes and seconds are read as hours and minutes, in one order."""
    import pandas as pd

    text = text.where(text.str.fullmatch(_CLOCK)).str.replace(",", ".")
    if text.str.contains("m", case=False, na=False).any():
        return _parse_any_date("2000-01-01 " + text) - pd.Timestamp("2000-01-01", tz="UTC")
    has_three_parts = text.str.count(":") == 2
    times = pd.to_timedelta(text.where(has_three_parts, "0:" + text), errors="coerce")
    return times.where(has_three_parts, times * 60)


def _refuse_midnight(clock_times: Any, ids: Any, spellings: Any) -> None:
    """Refuses a series whose clock may have gone round, unless its rows are in the order of their times."""
    hours = clock_times.dt.total_seconds() / 3600
    shows_minutes_first = hours.max() >= 24 and (spellings.str.count(":") == 1).all()
    round_of_clock = 60 if shows_minutes_first else 24
    by_series = hours.groupby(ids, observed=True)
    latest = by_series.transform("max")
    is_long = latest - by_series.transform("min") > round_of_clock / 2
    goes_back = (by_series.diff() < 0).groupby(ids, observed=True).transform("any")
    may_cross = is_long & (latest < round_of_clock) & goes_back
    if may_cross.any():
        series = value_at(ids, first_row(may_cross))
        raise InputError(f"series {series!r} has clock times that may cross midnight; add the dates")


def _refuse_mixed_zones(text: Any, ids: Any) -> None:
    lengths = text.str.len()
    if lengths.min() == lengths.max():  # They are all written alike, which is far quicker to see.
        return
    has_zone = text.str.strip().str.contains(_ZONE).groupby(ids.to_numpy())
    mixed = has_zone.transform("nunique") > 1
    if mixed.any():
        series = value_at(ids, first_row(mixed))
        raise InputError(f"series {series!r} has times with and without a time zone; give all one")
