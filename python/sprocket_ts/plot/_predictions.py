"""Pictures of what a model predicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from .._errors import InputError
from .._input import Array, as_numbers
from .._windowed.recordings import as_recording, is_frame
from ._axes import axes_or_new, literal, stack_channels

# A longer recording is drawn by its least and greatest value in each of this many parts.
_PARTS = 2000
# The most classes whose counts are written in the cells.
_MOST_COUNTED = 25


def timeline(
    x: Any, segments: Any, ax: Axes | None = None, *, channel_names: Sequence[str] | None = None
) -> Axes:
    """A recording over the `segments` of `WindowedClassifier.timeline`. Paler ones are less sure."""
    if is_frame(x) and channel_names is None:
        channel_names = [str(name) for name in x.columns]
    recording = as_numbers(as_recording(x, channel_names, "x"), "x")
    if segments["stop"].max() > recording.shape[1]:
        problem = (
            f"has {recording.shape[1]} steps, but the segments run to {segments['stop'].max()}; "
            "pass their own recording, as (channels, steps)"
        )
        raise InputError(problem, parameter="x")
    steps, values = _outline(recording)
    ax = axes_or_new(ax, height=min(9, 2.4 + 0.4 * len(recording)), width=9)
    (heights,) = stack_channels(ax, [values], channel_names)
    ax.plot(steps, heights.T, color="#303030", linewidth=0.5)

    by_label = segments.groupby("label")
    palette = colormaps["tab10" if by_label.ngroups <= 10 else "tab20"]
    handles = []
    names = []
    for index, (label, rows) in enumerate(by_label):
        colour = palette(index % palette.N)[:3]
        spans = list(zip(rows["start"], rows["stop"] - rows["start"], strict=True))
        shades = [(*colour, 0.1 + 0.4 * confidence) for confidence in rows["confidence"]]
        ax.broken_barh(spans, (0, 1), facecolors=shades, transform=ax.get_xaxis_transform())
        handles.append(Patch(facecolor=(*colour, 0.5)))
        names.append(literal(label))
    ax.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.set_xlim(0, recording.shape[1])
    return ax


def _outline(recording: Array) -> tuple[Array, Array]:
    """Steps and values whose line looks as the recording's would."""
    length = recording.shape[1]
    if length <= 2 * _PARTS:
        return np.arange(length), recording.astype(np.float64)
    starts = np.linspace(0, length, _PARTS, endpoint=False).astype(np.intp)
    extremes = [join.reduceat(recording, starts, axis=1) for join in (np.fmin, np.fmax)]
    return starts.repeat(2), np.stack(extremes, axis=-1).reshape(len(recording), -1).astype(np.float64)


def confusion_matrix(y_true: Any, y_predicted: Any, ax: Axes | None = None) -> Axes:
    """How many cases of each true class got each label, coloured by their share of that class."""
    y_true = np.asarray(y_true)
    y_predicted = np.asarray(y_predicted)
    if y_true.ndim != 1 or y_true.shape != y_predicted.shape:
        raise ValueError(
            f"give one label a case in each, but their shapes are {y_true.shape} and {y_predicted.shape}"
        )
    classes, indices = np.unique(np.concatenate([y_true, y_predicted]), return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, tuple(indices.reshape(2, -1)), 1)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)

    side = min(10, 2.6 + 0.35 * len(classes))
    ax = axes_or_new(ax, height=side, width=side + 1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="share of the true class", shrink=0.8)
    names = [literal(label) for label in classes]
    ax.set_xticks(range(len(classes)), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(classes)), names)
    ax.set(xlabel="predicted", ylabel="true")
    if len(classes) <= _MOST_COUNTED:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            ax.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    return ax
