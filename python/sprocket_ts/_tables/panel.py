"""Frames that are indexed by (case, time), with one column for each channel, as sktime's are."""

from collections.abc import Sequence
from typing import Any

from .._input import Array
from .columns import as_pandas, names_a_time
from .long import Roles, gather_steps

# What the two levels are called while they are columns. No channel has a name like these.
_CASE = "case of the index"
_TIME = "time of the index"


def has_two_levels(X: Any) -> bool:
    """Whether `X` may be such a frame. A wide one may have two levels too, such as person and trial."""
    return hasattr(X, "columns") and getattr(getattr(X, "index", None), "nlevels", 1) == 2


def as_cases(X: Any, y: Any = None) -> tuple[Any, list[str] | None]:
    """The series of such a frame and their channels' names, or anything else as it is."""
    if _is_panel(X, y):
        return from_panel(X), _channels(X)
    return X, None


def _is_panel(X: Any, y: Any) -> bool:
    """Whether its rows are steps: `y` is not one for each row or, with no `y`, the second level is a time."""
    if not has_two_levels(X):
        return False
    if hasattr(y, "__len__"):
        return len(y) != len(X)
    times = X.index.levels[1]
    return X.shape[1] == 1 or times.dtype.kind in "mMf" or names_a_time(times.name)


def _channels(frame: Any) -> list[str]:
    return [str(name) for name in frame.columns]


def from_panel(frame: Any, channels: Sequence[str] | None = None) -> Array | list[Array]:
    """The series in order of first appearance, with the named `channels`, or else all columns."""
    names = _channels(frame)
    table = as_pandas(frame.reset_index(drop=True).set_axis(names, axis=1))
    table[_CASE] = frame.index.get_level_values(0)
    table[_TIME] = frame.index.get_level_values(1)
    X, _ = gather_steps(table, Roles(_CASE, _TIME, None, channels or names), ".")
    return X
