"""What the spacing of a long table's times says: which rows are absent, and whether the rates agree."""

from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, warn
from .._input import Array
from .rows import Grouping, Order

# How far rounding may move a step from a multiple of the usual one, as a share of that.
_ROUNDING = 0.1
# The share of a regular clock's steps that are the usual one.
_USUAL_SHARE = 0.9
# The most of a series that one pause may be, and that all absent rows may be.
_LONGEST_PAUSE = 0.25
_MOST_ABSENT = 0.9
# Rates differ from this ratio on. An uneven clock needs this many steps to have a rate.
_OTHER_RATE = 1.15
_STEPS_FOR_A_RATE = 10


class Spacing(NamedTuple):
    """The steps of series whose rows are in order."""

    # For each row, the time since the row before it, or NaN at the start of a series.
    steps: Array
    # For each series, its usual step, and whether all its steps are multiples of that.
    usual: Array
    is_regular: Array


def measure_spacing(order: Order, grouping: Grouping) -> Spacing | None:
    """None if the times give only the order, or all their steps are equal."""
    if order.times is None or grouping.lengths.max() == 1:
        return None
    starts = grouping.starts()
    steps = np.empty(len(order.times))
    with np.errstate(all="ignore"):  # A series of one row has no step.
        np.subtract(order.times[1:], order.times[:-1], out=steps[1:])
        steps[starts] = np.nan
        if np.fmax.reduce(steps) <= (1 + _ROUNDING) * np.fmin.reduce(steps):
            return None

        shortest = np.fmin.reduceat(steps, starts)
        is_shortest = steps <= (1 + 2 * _ROUNDING) * shortest.repeat(grouping.lengths)
        counts = np.add.reduceat(is_shortest, starts, dtype=np.int64)
        usual = np.add.reduceat(np.where(is_shortest, steps, 0), starts) / counts
        multiples = steps / usual.repeat(grouping.lengths)
        is_off_grid = np.abs(multiples - np.rint(multiples)) > _ROUNDING

        # A short series may lack more of its rows, if the table as a whole shows the clock.
        shares = counts / (grouping.lengths - 1)
        table_is_regular = counts.sum() >= _USUAL_SHARE * (len(steps) - len(starts))
        least_share = 0.5 if table_is_regular else _USUAL_SHARE
        is_regular = (shares >= least_share) & ~np.logical_or.reduceat(is_off_grid, starts)
    return Spacing(steps, usual, is_regular & np.isfinite(usual))


def warn_of_other_rates(spacing: Spacing, grouping: Grouping) -> None:
    """Warns if the series with a steady clock do not share a sampling rate."""
    starts = grouping.starts()
    step_counts = grouping.lengths - 1
    typical = spacing.usual
    has_rate = spacing.is_regular & (step_counts > 1)
    if not spacing.is_regular.all():
        with np.errstate(all="ignore"):
            means = np.add.reduceat(np.nan_to_num(spacing.steps), starts) / step_counts
            is_near = np.abs(spacing.steps / means.repeat(grouping.lengths) - 1) < 0.5
        is_steady = np.add.reduceat(is_near, starts, dtype=np.int64) >= _USUAL_SHARE * step_counts
        typical = np.where(spacing.is_regular, spacing.usual, means)
        has_rate |= is_steady & (step_counts >= _STEPS_FOR_A_RATE)
    if not has_rate.any():
        return

    cases = np.flatnonzero(has_rate)
    fastest = cases[typical[cases].argmin()]
    slowest = cases[typical[cases].argmax()]
    ratio = typical[slowest] / typical[fastest]
    if ratio > _OTHER_RATE:
        ids = grouping.ids.tolist()
        problem = (
            f"the sampling rates differ: series {ids[fastest]!r} has {ratio:.3g} times the rate of series "
            f"{ids[slowest]!r}, so a model would see it slowed down; resample them to one rate"
        )
        warn(InputError(problem))


def count_advances(spacing: Spacing, grouping: Grouping) -> Array:
    """For each row in order, one more than the rows that are absent before it."""
    with np.errstate(all="ignore"):
        advances = np.rint(spacing.steps / spacing.usual.repeat(grouping.lengths))
    advances[~spacing.is_regular.repeat(grouping.lengths)] = 1
    advances[grouping.starts()] = 1
    return np.asarray(advances)


def lack_too_much(advances: Array, grouping: Grouping) -> Array:
    """For each series, whether its absent rows are too many to be gaps."""
    starts = grouping.starts()
    lengths = np.add.reduceat(advances, starts)
    has_long_pause = np.maximum.reduceat(advances, starts) - 1 > _LONGEST_PAUSE * lengths
    is_too_sparse = lengths - grouping.lengths > _MOST_ABSENT * lengths
    return np.asarray(has_long_pause | is_too_sparse | ~np.isfinite(lengths))


def refuse_long_pauses(advances: Array, order: Order, grouping: Grouping, column: Any) -> None:
    """`column` has the times as they were given."""
    refused = lack_too_much(advances, grouping)
    if not refused.any():
        return
    case = int(refused.argmax())
    own = slice(grouping.starts()[case], grouping.starts()[case] + grouping.lengths[case])
    rows = np.arange(len(column))[order.rows][own]
    after = advances[own].argmax()
    length = advances[own].sum()
    problem = (
        f"series {grouping.ids.tolist()[case]!r} has a pause from the time {column.iloc[rows[after - 1]]} to "
        f"{column.iloc[rows[after]]}, and lacks {length - len(rows):.0f} of its {length:.0f} rows; "
        "give the parts their own ids"
    )
    raise InputError(problem)
