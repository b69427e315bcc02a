"""Pictures of what `inspection` finds. Each takes an `Axes`, or makes one, and returns it.

It needs the extra `plot`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize

from . import inspection
from ._input import Array, as_case

__all__ = ["importance", "prototypes", "variance_curve"]

_AGAINST_AND_FOR = LinearSegmentedColormap.from_list("support", ["#2166ac", "#b8b8b8", "#b2182b"])


def _axes(ax: Axes | None, height: float = 3.2) -> Axes:
    if ax is None:
        _, ax = pyplot.subplots(figsize=(7.5, height), layout="constrained")
    return ax


def _literal(text: object) -> str:
    """Users' text, which Matplotlib would otherwise read as mathematics between dollar signs."""
    return str(text).replace("$", r"\$")


def _stack(ax: Axes, cases: list[Array], channel_names: Sequence[str] | None) -> list[Array]:
    """Labels the axes, and gives each channel a band of its own, the first on top."""
    channels = len(cases[0])
    ax.set_xlabel("time step")
    if channels == 1:
        ax.set_ylabel(_literal(channel_names[0]) if channel_names else "value")
        return cases
    joined = np.concatenate(cases, axis=1)
    low = np.nanmin(joined, axis=1, keepdims=True)
    high = np.nanmax(joined, axis=1, keepdims=True)
    names = channel_names or [f"channel {channel}" for channel in range(channels)]
    ax.set_yticks(-np.arange(channels), [_literal(name) for name in names])
    span = np.where(high > low, high - low, 1)
    middle = (low + high) / 2
    offsets = np.arange(channels)[:, None]
    return [0.9 * (case - middle) / span - offsets for case in cases]


def importance(
    x: Any, support: Any, ax: Axes | None = None, *, channel_names: Sequence[str] | None = None
) -> Axes:
    """One series, coloured by the `support` that `inspection.explain` gave each point."""
    x = as_case(x)
    support = as_case(support, "support")
    if x.shape != support.shape:
        raise ValueError(f"x is {x.shape}, but support is {support.shape}")
    ax = _axes(ax, height=min(9, 2.4 + 0.4 * len(x)))
    (heights,) = _stack(ax, [x], channel_names)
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
    ax = _axes(ax, height=min(9, 2.8 + 0.4 * len(cases[0])))
    own, *others = _stack(ax, cases, channel_names)
    lines = ax.plot(own.T, color="black", linewidth=1.8, zorder=3)
    lines[0].set_label("this series")
    for rank, (index, heights) in enumerate(zip(indices, others, strict=True)):
        label = f"case {index}"
        if y is not None:
            label += f": {_literal(np.asarray(y)[index])}"
        lines = ax.plot(heights.T, color=f"C{rank}", linewidth=1, alpha=0.8)
        lines[0].set_label(label)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def variance_curve(features: Any, ax: Axes | None = None) -> Axes:
    """The share of the features' variance against the number of components, marked at 90% and 95%."""
    ax = _axes(ax)
    curve = inspection.variance_curve(features)
    ax.plot(np.arange(1, len(curve) + 1), curve)
    for share, marker in ((0.9, "o"), (0.95, "s")):
        count = int(np.searchsorted(curve, share)) + 1
        ax.plot(count, curve[count - 1], marker, label=f"{share:.0%} in {count} components")
    ax.set(xscale="log", xlabel="principal components", ylabel="share of the variance", ylim=(0, 1.03))
    ax.legend(loc="lower right", frameon=False)
    return ax
