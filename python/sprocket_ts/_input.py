"""Series as users hold them, turned into what the crate reads. Arrays are never copied needlessly."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from ._errors import InputError

Array: TypeAlias = NDArray[Any]


class Ragged(NamedTuple):
    """Cases of unequal lengths, end to end in one (channels, total length) array."""

    values: Array
    lengths: list[int]


Series: TypeAlias = Array | Ragged


def as_numbers(values: Any, name: str = "X") -> Array:
    """An aligned array of a real type, with NaN for whatever marks a missing value."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(values.mask, np.nan, values.data)
    array = np.asarray(values)
    kind = array.dtype.kind
    if kind == "O":
        from pandas import isna

        return np.where(isna(array), np.nan, array).astype(np.float64)
    if kind == "c":
        # The second sentence begins with the words that scikit-learn's checks look for.
        problem = "is complex. Complex data not supported; pass its magnitudes, or its parts as channels"
        raise InputError(problem, parameter=name)
    if kind not in "biuf":
        problem = f"must hold numbers, but holds {array.dtype}; convert strings and drop dates"
        raise InputError(problem, parameter=name)
    if kind == "b":
        return array.view(np.uint8)
    if array.itemsize > 8:
        return array.astype(np.float64)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _has_unequal_channels(x: Any) -> bool:
    """Whether `x` is a sequence of sequences that differ in length."""
    if not isinstance(x, list | tuple) and getattr(x, "ndim", 0) == 0:
        return False
    sizes = {np.asarray(channel, dtype=object).size for channel in x}
    return len(sizes) > 1


def as_case(x: Any, name: str = "x") -> Array:
    """One series as (channels, length)."""
    if hasattr(x, "columns"):
        problem = (
            "is a DataFrame, whose rows could be steps or channels; if each column is a channel, "
            "pass frame.to_numpy().T, or gather a long table with from_long"
        )
        raise InputError(problem, parameter=name)
    try:
        case = as_numbers(x, name)
    except ValueError:
        if not _has_unequal_channels(x):
            raise
        problem = "has channels that differ in length; mark missing points with NaN"
        raise InputError(problem, parameter=name) from None
    if case.ndim == 1:
        return case[None]
    if case.ndim != 2:
        problem = f"must be (length,) or (channels, length), but has shape {case.shape}"
        raise InputError(problem, parameter=name)
    return case


def _from_cases(given: Any, name: str) -> Series:
    cases: list[Array] = []
    for number, x in enumerate(given):
        try:
            case = as_case(x, name)
        except InputError as error:
            error.case = number
            raise
        if cases and len(case) != len(cases[0]):
            problem = (
                f"has {len(case)} channels, but the first has {len(cases[0])}; "
                "each case is (channels, length), so transpose any that are (length, channels)"
            )
            raise InputError(problem, case=number, parameter=name)
        cases.append(case)
    lengths = [case.shape[1] for case in cases]
    if min(lengths) == max(lengths):
        return np.stack(cases)
    return Ragged(np.concatenate(cases, axis=1), lengths)


def _from_array(X: Any, name: str) -> Array:
    # "Reshape your data" and "0 feature(s)" are words that scikit-learn's checks look for.
    array = as_numbers(X, name)
    if array.ndim > 0 and len(array) == 0:
        raise InputError(f"has no cases (shape={array.shape}); at least one is required", parameter=name)
    if array.ndim not in (2, 3):
        problem = (
            f"must be (cases, length) or (cases, channels, length), but has shape {array.shape}. "
            "Reshape your data: one series x is x[None]"
        )
        raise InputError(problem, parameter=name)
    if array.shape[-1] == 0:
        problem = f"has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        raise InputError(problem, parameter=name)
    if array.ndim == 2:
        return array[:, None]
    return array


def as_series(X: Any, name: str = "X") -> Series:
    """A (cases, channels, length) array, or ragged cases."""
    if isinstance(X, Ragged):
        return X
    if not isinstance(X, np.ndarray | list | tuple):
        if issparse(X):
            raise TypeError(f"sparse input is not supported; pass {name}.toarray()")
        X = np.asarray(X)
    if isinstance(X, np.ndarray):
        has_series_in_cells = X.dtype == object and X.size > 0 and np.ndim(X.flat[0]) > 0
        if not has_series_in_cells:
            return _from_array(X, name)
        X = X.tolist()
    if len(X) > 0 and _is_sequence(X[0]):
        return _from_cases(X, name)
    return _from_array(X, name)


def dtype_of(series: Series) -> np.dtype[Any]:
    if isinstance(series, Ragged):
        return series.values.dtype
    return series.dtype


def with_dtype(series: Series, dtype: Any) -> Series:
    if isinstance(series, Ragged):
        return Ragged(series.values.astype(dtype, copy=False), series.lengths)
    return series.astype(dtype, copy=False)


def for_model(X: Any) -> Series:
    """As `as_series`. The crate reads arrays of any type, but ragged cases only as floats."""
    series = as_series(X)
    if isinstance(series, Ragged):
        return with_dtype(series, np.promote_types(series.values.dtype, np.float32))
    return series


def count_cases(series: Series) -> int:
    if isinstance(series, Ragged):
        return len(series.lengths)
    return len(series)


def take_cases(series: Series, chosen: Array) -> Series:
    """The cases where the mask `chosen` is true."""
    if not isinstance(series, Ragged):
        return np.asarray(series[chosen])
    chosen_steps = chosen.repeat(series.lengths)
    lengths = np.array(series.lengths)[chosen]
    return Ragged(series.values[:, chosen_steps], lengths.tolist())


def slice_cases(series: Series, start: int, stop: int) -> Series:
    """The cases from `start` up to `stop`, without a copy."""
    if not isinstance(series, Ragged):
        return series[start:stop]
    lengths = series.lengths[start:stop]
    first_step = sum(series.lengths[:start])
    end_step = first_step + sum(lengths)
    return Ragged(series.values[:, first_step:end_step], lengths)


def split_cases(values: Array, lengths: list[int]) -> Array | list[Array]:
    """A (channels, total length) array as users get it: 3-D if the lengths are equal, else a list."""
    if min(lengths) == max(lengths):
        by_channel = values.reshape(len(values), len(lengths), -1)
        return np.ascontiguousarray(by_channel.transpose(1, 0, 2))
    ends = np.cumsum(lengths)
    return [case.copy() for case in np.split(values, ends[:-1], axis=1)]
