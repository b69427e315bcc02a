"""Where each row of a long table goes among the steps of its series."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._input import Array
from .clock import count_advances, measure_spacing, refuse_long_pauses, warn_of_other_rates
from .pauses import split_at_pauses
from .rows import Grouping, Order


class Steps(NamedTuple):
    """The steps of all series, end to end."""

    order: Order
    # For each row in order, its step. None if no row is absent.
    places: Array | None
    # Each series' number of steps.
    lengths: Array

    def gather(self, channels: Iterable[Array], count: int) -> Array | list[Array]:
        """The series, from the cells of each of `count` channels. The steps of absent rows are NaN."""
        has_one_length = self.lengths.min() == self.lengths.max()
        if has_one_length:
            X = np.empty((len(self.lengths), count, self.lengths[0]))
        else:
            X = np.empty((1, count, self.lengths.sum()))
        for channel, cells in enumerate(channels):
            values = cells[self.order.rows]
            if self.places is not None:
                with_gaps = np.full(self.lengths.sum(), np.nan)
                with_gaps[self.places] = values
                values = with_gaps
            X[:, channel] = values.reshape(len(X), -1)
        return X if has_one_length else np.split(X[0], np.cumsum(self.lengths)[:-1], axis=1)

    def of_each_series(self, column: Any) -> Array:
        """For each series, the column's value at each step. An absent row takes that of the row before."""
        cells = column.to_numpy()[self.order.rows]
        if self.places is not None:
            cells = cells.repeat(np.diff(self.places, append=self.lengths.sum()))
        arrays = np.empty(len(self.lengths), object)
        for case, own in enumerate(np.split(cells, np.cumsum(self.lengths)[:-1])):
            arrays[case] = own
        return arrays


def find_steps(order: Order, grouping: Grouping, times: Any, splits: bool) -> tuple[Steps, Grouping]:
    """A long pause in the column of `times` is an error or, if it `splits`, starts another series."""
    spacing = measure_spacing(order, grouping)
    if spacing is not None and splits:
        grouping = split_at_pauses(spacing, order, grouping)
        spacing = measure_spacing(order, grouping)
    if spacing is None:
        return Steps(order, None, grouping.lengths), grouping

    warn_of_other_rates(spacing, grouping)
    advances = count_advances(spacing, grouping)
    if advances.max() == 1:
        return Steps(order, None, grouping.lengths), grouping
    if not splits:
        refuse_long_pauses(advances, order, grouping, times)
    advances = advances.astype(np.int64)
    return Steps(order, np.cumsum(advances) - 1, np.add.reduceat(advances, grouping.starts())), grouping
