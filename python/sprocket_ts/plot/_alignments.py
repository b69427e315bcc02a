"""The picture of an alignment."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .._errors import InputError, bad_parameter
from .._input import as_case
from .._runtime import is_whole
from ._axes import axes_or_new

# More lines than this would run together.
_MOST_LINES = 150


def alignment(x: Any, y: Any, path: Any, ax: Axes | None = None, *, channel: int = 0) -> Axes:
    """One channel of `x` above that of `y`, with lines between the points that their `path` pairs."""
    cases = [as_case(x, "x"), as_case(y, "y")]
    channels = min(map(len, cases))
    if not is_whole(channel) or not 0 <= channel < channels:
        raise bad_parameter("channel", f"from 0 to {channels - 1}", channel)
    upper, lower = (np.asarray(case[channel], np.float64) for case in cases)
    has_one_for_each_channel = np.ndim(path[0]) == 2
    pairs = np.asarray(path[channel] if has_one_for_each_channel else path)
    if pairs[-1].tolist() != [len(upper) - 1, len(lower) - 1]:
        raise InputError("does not end at the last points of x and y; pass its own series", parameter="path")

    margin = 0.3 * max(np.ptp(upper), np.ptp(lower)) or 1
    upper = upper - upper.min() + lower.max() + margin
    shown = np.linspace(0, len(pairs) - 1, min(len(pairs), _MOST_LINES)).round().astype(int)
    i, j = pairs[shown].T
    lines = np.stack([np.column_stack([i, upper[i]]), np.column_stack([j, lower[j]])], axis=1)

    ax = axes_or_new(ax)
    ax.add_collection(LineCollection(list(lines), colors="silver", linewidths=0.6, zorder=1))
    ax.plot(upper, label="x")
    ax.plot(lower, label="y")
    ax.set(xlabel="time step", yticks=[])
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
