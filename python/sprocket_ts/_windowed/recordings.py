"""Recordings as users hold them: (channels, steps) arrays, or DataFrames with a row for each step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._input import Array, CaseList, for_model, real_case
from .._masks import is_list
from .._tables.columns import as_pandas, find_column, read_values
from .._tables.panel import as_cases, has_two_levels


class Recordings(NamedTuple):
    series: Array | CaseList
    lengths: list[int]
    # Known only of frames.
    channel_names: list[str] | None


def is_frame(recording: Any) -> bool:
    return hasattr(recording, "columns")


def as_recording(x: Any, channel_names: Sequence[str] | None, name: str) -> Array:
    """One recording as (channels, steps). A frame's columns are matched to any `channel_names`."""
    if not is_frame(x):
        return real_case(x, name)
    frame = x if hasattr(x, "iloc") else as_pandas(x)
    names = frame.columns.tolist()
    if channel_names is not None and names != list(channel_names):
        frame = frame.iloc[:, [find_column(names, channel) for channel in channel_names]]
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes.tolist()):
        return np.asarray(frame.to_numpy().T)
    return np.stack([read_values(frame.iloc[:, position], ".") for position in range(frame.shape[1])])


def as_recordings(X: Any, channel_names: Sequence[str] | None) -> Recordings:
    """A list of recordings, or an array of them. With no `channel_names`, the first frame gives them."""
    names = None if channel_names is None else list(channel_names)
    if has_two_levels(X):
        X, names = as_cases(X if names is None else X[names], y=())
    elif is_frame(X):
        problem = (
            "is one table; pass a list of recordings, such as [frame], or gather a long table with from_long"
        )
        raise InputError(problem, parameter="X")
    if not is_list(X) and getattr(X, "dtype", None) == np.dtype(object) and X.ndim == 1:
        X = list(X)
    if not is_list(X) or len(X) == 0:
        array = for_model(X)
        assert isinstance(array, np.ndarray), "a table of objects is converted to numbers"
        return Recordings(array, [array.shape[-1]] * len(array), names)

    if names is None and is_frame(X[0]):
        names = [str(name) for name in getattr(X[0], "column_names", X[0].columns)]
    cases = []
    for number, x in enumerate(X):
        try:
            cases.append(as_recording(x, names, "X"))
        except InputError as error:
            error.case = number
            error.parameter = "X"
            raise
    return Recordings(CaseList(cases), [case.shape[1] for case in cases], names)
