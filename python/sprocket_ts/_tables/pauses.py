"""Cutting continuous recordings where they were paused, so that no window spans a pause."""

import numpy as np

from .clock import Spacing, count_advances, lack_too_much
from .rows import Grouping, Order

# A step that is this many times its series' median is a pause.
_PAUSE = 20


def split_at_pauses(spacing: Spacing, order: Order, grouping: Grouping) -> Grouping:
    """The parts of the series, each under its series' id. A pause that can be a gap stays one."""
    import pandas as pd

    cases = np.arange(len(grouping.lengths)).repeat(grouping.lengths)
    is_split = ~spacing.is_regular | lack_too_much(count_advances(spacing, grouping), grouping)
    if not is_split.any():
        return grouping
    medians = pd.Series(spacing.steps).groupby(cases).median().to_numpy()
    starts_part = is_split[cases] & (spacing.steps > _PAUSE * medians[cases])
    starts_part[grouping.starts()] = True
    starts = np.flatnonzero(starts_part)
    row_parts = np.empty_like(grouping.row_cases)
    row_parts[order.rows] = np.cumsum(starts_part) - 1
    return Grouping(
        grouping.row_ids, row_parts, grouping.ids[cases[starts]], np.diff(starts, append=len(cases)), False
    )
