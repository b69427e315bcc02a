"""Series as users hold them, turned into what the crate reads. Arrays are never copied needlessly."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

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
    if array.dtype.kind == "O":
        from pandas import isna

        return np.where(isna(array), np.nan, array).astype(np.float64)
    if array.dtype.kind == "c":
        raise ValueError(
            f"Complex data not supported in {name}; pass its magnitudes, or its parts as channels"
        )
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold numbers, but holds {array.dtype}; convert strings and drop dates")
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.itemsize > 8:
        return array.astype(np.float64)
    return (
        array if array.dtype.isnative and array.flags.aligned else array.astype(array.dtype.newbyteorder("="))
    )


def as_case(x: Any, name: str = "x") -> Array:
    """One series as (channels, length)."""
    if hasattr(x, "columns"):
        raise ValueError(
            f"{name} is a DataFrame, whose rows could be steps or channels; if each column is a channel, "
            "pass frame.to_numpy().T, or gather a long table with from_long"
        )
    try:
        case = as_numbers(x, name)
    except ValueError as error:
        if "sequence" not in str(error):
            raise
        raise ValueError(f"the channels of {name} differ in length; mark missing points with NaN") from None
    if case.ndim not in (1, 2):
        raise ValueError(f"{name} must be (length,) or (channels, length), but has shape {case.shape}")
    return case if case.ndim == 2 else case[None]


def _from_cases(given: Any, name: str) -> Series:
    cases = [as_case(case, f"case {number} of {name}") for number, case in enumerate(given)]
    for number, case in enumerate(cases):
        if len(case) != len(cases[0]):
            raise ValueError(
                f"case {number} of {name} has {len(case)} channels, but the first has {len(cases[0])}; "
                "each case is (channels, length), so transpose any that are (length, channels)"
            )
    lengths = [case.shape[1] for case in cases]
    if min(lengths) == max(lengths):
        return np.stack(cases)
    return Ragged(np.concatenate(cases, axis=1), lengths)


def as_series(X: Any, name: str = "X") -> Series:
    """A (cases, channels, length) array, or ragged cases."""
    if isinstance(X, Ragged):
        return X
    if issparse(X):
        raise TypeError(f"sparse input is not supported; pass {name}.toarray()")
    if not isinstance(X, list | tuple | np.ndarray):
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.dtype == object and X.size and np.ndim(X.flat[0]):
        X = X.tolist()  # a series in each cell
    if isinstance(X, list | tuple) and X and hasattr(X[0], "__len__") and not isinstance(X[0], str):
        return _from_cases(X, name)
    array = as_numbers(X, name)
    if array.ndim and not len(array):
        raise ValueError(f"{name} has no cases (shape={array.shape}); at least one is required")
    if array.ndim not in (2, 3):
        raise ValueError(
            f"{name} must be (cases, length) or (cases, channels, length), but has shape {array.shape}. "
            "Reshape your data: one series x is x[None]"
        )
    if not array.shape[-1]:
        raise ValueError(f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required.")
    return array if array.ndim == 3 else array[:, None]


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
    return len(series.lengths if isinstance(series, Ragged) else series)


def take_cases(series: Series, chosen: Array) -> Series:
    """The cases where the mask `chosen` is true."""
    if isinstance(series, Ragged):
        return Ragged(
            series.values[:, chosen.repeat(series.lengths)], np.array(series.lengths)[chosen].tolist()
        )
    return np.asarray(series[chosen])


def split_cases(values: Array, lengths: list[int]) -> Array | list[Array]:
    """A (channels, total length) array as users get it: 3-D if the lengths are equal, else a list."""
    if min(lengths) == max(lengths):
        return np.ascontiguousarray(values.reshape(len(values), len(lengths), -1).transpose(1, 0, 2))
    return [case.copy() for case in np.split(values, np.cumsum(lengths)[:-1], axis=1)]
