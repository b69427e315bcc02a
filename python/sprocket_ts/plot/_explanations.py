"""Pictures of what `inspection` finds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize

from .. import inspection
from .._input import Array, as_case
from ._axes import axes_or_new, literal, stack_channels

_AGAINST_AND_FOR = LinearSegmentedColormap.from_list("support", ["#2166ac", "#b8b8b8", "#b2182b"])


def importance(
    x: Any, support: Any, ax: Axes | None = None, *, channel_names: Sequence[str] | None = None
) -> Axes:
    """One series, coloured by the `support` that `inspection.explain` gave each point."""
    x = as_case(x)
    support = as_case(support, "support")
    if x.shape != support.shape:
        raise ValueError(f"x is {x.shape}, but support is {support.shape}")
    ax = axes_or_new(ax, height=min(9, 2.4 + 0.4 * len(x)))
    (heights,) = stack_channels(ax, [x], channel_names)
    points = np.stack(np.broadcast_arrays(np.arange(x.shape[1]), heights), axis=-1)
    segments = np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 2)
    limit = float(np.abs(support).max()) or 1.0
    lines = LineCollection(
        list(segments), cmap=_AGAINST_AND_FOR, norm=Normalize(-limit, limit), linewidth=2, capstyle="round"
    )
    segment_support = (support[:, :-1] + support[:, 1:]) / 2
    lines.set_array(segment_support.ravel())
    ax.add_collection(lines)
    ax.autoscale_view()
    ax.figure.colorbar(lines, ax=ax, label="support for the prediction")
    return ax


def importance_by_frequency(
    x: Any,
    support: Any,
    ax: Axes | None = None,
    *,
    rate: float | None = None,
    channel_names: Sequence[str] | None = None,
) -> Axes:
    """The `support` that ``inspection.explain(..., by="frequency")`` gave each frequency of the series `x`.

    With the sampling `rate`, in steps a second, frequencies are in hertz.
    """
    x = as_case(x)
    support = as_case(support, "support")
    length = int(np.flatnonzero(~np.isnan(x).all(axis=0))[-1]) + 1
    frequencies = np.fft.rfftfreq(length, 1 / (rate or 1))
    if support.shape != (len(x), len(frequencies)):
        raise ValueError(
            f"x has {len(x)} channels and {len(frequencies)} frequencies, but support is {support.shape}"
        )
    ax = axes_or_new(ax)
    ax.axhline(0, color="#b8b8b8", linewidth=1)
    names = channel_names or [f"channel {channel}" for channel in range(len(x))]
    lines = ax.plot(frequencies, support.T)
    if len(x) > 1:
        ax.legend(
            lines, [literal(name) for name in names], loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        )
    ax.set(xlabel="frequency (Hz)" if rate else "cycles a step", ylabel="support for the prediction")
    ax.margins(x=0)
    return ax


def prototypes(
    x: Any,
    X: Any,
    indices: Sequence[int] | Array,
    ax: Axes | None = None,
    *,
    y: Any = None,
    channel_names: Sequence[str] | None = None,
) -> Axes:
    """One series over the training cases that `inspection.nearest_prototypes` found, labelled by `y`."""
    rows = getattr(X, "iloc", X)
    cases = [as_case(x), *(as_case(rows[index]) for index in indices)]
    ax = axes_or_new(ax, height=min(9, 2.8 + 0.4 * len(cases[0])))
    own, *others = stack_channels(ax, cases, channel_names)
    lines = ax.plot(own.T, color="black", linewidth=1.8, zorder=3)
    lines[0].set_label("this series")
    for rank, (index, heights) in enumerate(zip(indices, others, strict=True)):
        label = f"case {index}"
        if y is not None:
            label += f": {literal(np.asarray(y)[index])}"
        lines = ax.plot(heights.T, color=f"C{rank}", linewidth=1, alpha=0.8)
        lines[0].set_label(label)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def variance_curve(features: Any, ax: Axes | None = None) -> Axes:
    """The share of the features' variance against the number of components, marked at 90% and 95%."""
    ax = axes_or_new(ax)
    curve = inspection.variance_curve(features)
    ax.plot(np.arange(1, len(curve) + 1), curve)
    for share, marker in ((0.9, "o"), (0.95, "s")):
        count = int(np.searchsorted(curve, share)) + 1
        ax.plot(count, curve[count - 1], marker, label=f"{share:.0%} in {count} components")
    ax.set(xscale="log", xlabel="principal components", ylabel="share of the variance", ylim=(0, 1.03))
    ax.legend(loc="lower right", frameon=False)
    return ax
