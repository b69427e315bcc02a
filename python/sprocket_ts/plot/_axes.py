"""What the pictures share."""

from collections.abc import Sequence

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes

from .._input import Array


def axes_or_new(ax: Axes | None, height: float = 3.2, width: float = 7.5) -> Axes:
    if ax is None:
        _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    return ax


def literal(text: object) -> str:
    """Users' text, which Matplotlib would otherwise read as mathematics between dollar signs."""
    return str(text).replace("$", r"\$")


def stack_channels(ax: Axes, cases: list[Array], channel_names: Sequence[str] | None) -> list[Array]:
    """Labels the axes, and gives each channel a band of its own, the first on top."""
    channels = len(cases[0])
    ax.set_xlabel("time step")
    if channels == 1:
        ax.set_ylabel(literal(channel_names[0]) if channel_names else "value")
        return cases
    joined = np.concatenate(cases, axis=1)
    low = np.nanmin(joined, axis=1, keepdims=True)
    high = np.nanmax(joined, axis=1, keepdims=True)
    names = channel_names or [f"channel {channel}" for channel in range(channels)]
    ax.set_yticks(-np.arange(channels), [literal(name) for name in names])
    span = np.where(high > low, high - low, 1)
    middle = (low + high) / 2
    offsets = np.arange(channels)[:, None]
    return [0.9 * (case - middle) / span - offsets for case in cases]
