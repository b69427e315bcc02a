"""Which columns of a long table are channels, where the user names none."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from .._errors import InputError
from .._input import Array
from .columns import folded, is_unnamed, names_a_time, parse_numbers
from .constants import varies
from .rows import Grouping, Order

# The rows, in order, by which a column is judged.
_SAMPLE = 50_000
# Text that holds a date or a time of day.
_TIME_TEXT = r"\d:\d\d|\d[-/.]\d+[-/.]\d{2}|\d[ -][A-Za-z]{3}[a-z]*[ -]\d"
# The share of a clock's rises that are about the usual one.
_STEADY_SHARE = 0.8
# A clock that ticks more slowly than the rows shows at least this many times in all.
_LEAST_TICKS = 8
_COUNTER_NAME = re.compile(r"counter|packet|seq|index")
# The largest share of the rows at which a label changes, or a counter wraps.
_SELDOM = 0.1


def find_channels(
    frame: Any,
    others: Sequence[Hashable],
    label: Hashable | None,
    grouping: Grouping,
    order: Order,
    decimal: str,
) -> list[Hashable]:
    """Those of the `others` that hold numbers, vary within a series, and are no clock, counter or label."""
    rows = np.arange(min(len(frame), _SAMPLE)) if isinstance(order.rows, slice) else order.rows[:_SAMPLE]
    cases = grouping.row_cases[rows]
    continues = cases[1:] == cases[:-1]
    time_steps = None
    if order.times is not None:
        time_steps = np.diff(order.times[:_SAMPLE])[continues]

    channels = []
    clocks = []
    for name in others:
        if is_unnamed(name):
            continue
        column = frame[name]
        sample = column.iloc[rows]
        if _is_words_or_times(sample):
            continue
        values = parse_numbers(sample, decimal).to_numpy(dtype=np.float64, na_value=np.nan)
        with np.errstate(invalid="ignore"):
            changes = np.diff(values)[continues]
        if not (np.abs(changes) > 0).any() and not varies(column, grouping):
            continue
        if label is not None and _follows_the_label(column, changes, frame[label]):
            continue
        if (
            _numbers_the_rows(column)
            or _is_named_clock(name, changes)
            or _keeps_time(values, changes, time_steps)
        ):
            clocks.append(name)
        else:
            channels.append(name)
    if not channels and clocks:
        raise InputError(f"the only columns that vary, {clocks}, look like clocks", remedy="name_channels")
    if not channels:
        raise InputError("no other column of numbers varies within a series", remedy="check_id")
    return channels


def _is_words_or_times(sample: Any) -> bool:
    """Numbers with a unit or the wrong decimal mark are neither, so that they get their error."""
    if sample.dtype.kind in "biuf":
        return False
    if sample.dtype.kind in "mM":
        return True
    text = sample.dropna().iloc[:1000].astype(str)
    has_no_digits = not text.str.contains(r"\d").any()
    return bool(has_no_digits or text.str.contains(_TIME_TEXT).all())


def _follows_the_label(column: Any, changes: Array, labels: Any) -> bool:
    """Whether it has one value for each label, as a class's number does."""
    if (np.abs(changes) > 0).mean() > _SELDOM:
        return False
    return bool(column.groupby(labels, observed=True).nunique().max() == 1 and column.nunique() > 1)


def _is_named_clock(name: Hashable, changes: Array) -> bool:
    """Whether it is named as a clock or a counter and runs one way, however unevenly."""
    if not names_a_time(name) and _COUNTER_NAME.search(folded(name)) is None:
        return False
    fewer, more = sorted([(changes > 0).sum(), (changes < 0).sum()])
    return bool(fewer <= _SELDOM * more)


def _numbers_the_rows(column: Any) -> bool:
    """Whether it counts the rows as they lie in the table, whatever their times."""
    start = column.iloc[:_SAMPLE]
    return (
        start.dtype.kind in "iuf" and len(start) >= _LEAST_TICKS and bool((start.diff().iloc[1:] == 1).all())
    )


def _keeps_time(values: Array, changes: Array, time_steps: Array | None) -> bool:
    """Whether it rises steadily: with each row, in step with the times, or by slower ticks of one size."""
    rises = changes[changes > 0]
    if len(rises) == 0:
        return False
    tick = np.median(rises)
    if np.nanmax(values) - np.nanmin(values) < _LEAST_TICKS * tick and len(rises) < _LEAST_TICKS:
        return False
    if _share_near_median(changes) >= _STEADY_SHARE and (changes < 0).mean() < 0.02:  # A counter may wrap.
        return True
    if (changes < 0).any():
        return False
    if time_steps is not None and _share_near_median(changes / time_steps) >= _STEADY_SHARE:
        return True
    # A switch that closes once in each series also rises by ticks of one size, but has only two values.
    return len(np.unique(values)) >= _LEAST_TICKS and _share_near_median(rises) >= _STEADY_SHARE


def _share_near_median(changes: Array) -> float:
    """The share of `changes` that are within half of their median, if that is positive."""
    median = np.nanmedian(changes)
    with np.errstate(invalid="ignore"):
        return float(np.mean(np.abs(changes - median) < median / 2))
