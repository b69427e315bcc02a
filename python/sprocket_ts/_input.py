"""Series as users hold them, turned into what the crate reads. Arrays are never copied needlessly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from ._errors import InputError
from ._masks import find_masked, is_list, masks_to_nan

type Array = NDArray[Any]

# A list of cases is copied if it is smaller than this, since a copy is quicker to set up.
_SMALL_LIST_BYTES = 4_000_000
# It is also copied if its cases are smaller than this, which is what it takes to borrow one.
_SMALL_CASE_BYTES = 800


class Ragged(NamedTuple):
    """Cases of unequal lengths, end to end in one (channels, total length) array."""

    values: Array
    lengths: list[int]


@dataclass(frozen=True)
class CaseList:
    """Cases that stay where they lie, each a (channels, length) array of any real type, or a masked one."""

    cases: list[Array]

    def views(self) -> Iterator[Array]:
        """Each case as (1, channels, length), for the extension to borrow."""
        for case in self.cases:
            view = case[None]
            if case.base is not None and _is_plain(case):
                # Borrowing a view checks it against every other of the same array, so hide what they share.
                view = np.asarray(view.data)
            yield view


type Packed = Array | Ragged
type Series = Packed | CaseList


def _is_plain(array: Array) -> bool:
    """Whether it has no mask, and the crate has a type for its numbers as they lie."""
    if type(array) is not np.ndarray:
        return False
    return array.dtype.isnative and array.flags.aligned and array.itemsize <= 8


def _from_objects(cells: Array) -> Array:
    from pandas import isna

    is_missing = isna(cells)
    masked = find_masked(cells)
    if masked is not None:
        is_missing |= masked
    numbers = np.full(cells.shape, np.nan)
    np.copyto(numbers, cells, casting="unsafe", where=np.logical_not(is_missing))
    return numbers


def _as_real(values: Any, name: str) -> Array:
    """An array of a real type. One that is already that is not copied, and keeps its mask."""
    if not isinstance(values, np.ndarray):
        values = np.asanyarray(masks_to_nan(values))
    kind = values.dtype.kind
    if kind == "O":
        return _from_objects(np.asarray(masks_to_nan(values)))
    if kind == "c":
        # The second sentence begins with the words that scikit-learn's checks look for.
        problem = "is complex. Complex data not supported; pass its magnitudes, or its parts as channels"
        raise InputError(problem, parameter=name)
    if kind not in "biuf":
        problem = f"must hold numbers, but holds {values.dtype}; convert strings and drop dates"
        raise InputError(problem, parameter=name)
    if isinstance(values, np.ma.MaskedArray) and values.mask is not np.ma.nomask:
        return values
    if kind == "b":
        return np.asarray(values).view(np.uint8)
    return np.asarray(values)


def _as_plain(array: Array) -> Array:
    """A real array as a plain one, with NaN for what it masks."""
    if _is_plain(array):
        return array
    array = np.asarray(masks_to_nan(array))
    if array.itemsize > 8:
        return array.astype(np.float64)
    if _is_plain(array):
        return array
    return array.astype(array.dtype.newbyteorder("="))


def as_numbers(values: Any, name: str = "X") -> Array:
    """An aligned array of a real type, with NaN for whatever marks a missing value."""
    return _as_plain(_as_real(values, name))


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _has_unequal_channels(x: Any) -> bool:
    """Whether `x` is a sequence of sequences that differ in length."""
    if not isinstance(x, list | tuple) and getattr(x, "ndim", 0) == 0:
        return False
    sizes = {np.asarray(channel, dtype=object).size for channel in x}
    return len(sizes) > 1


def as_case(x: Any, name: str = "x") -> Array:
    """One series as a plain (channels, length) array."""
    return _as_plain(real_case(x, name))


def real_case(x: Any, name: str) -> Array:
    """One series as (channels, length), with any mask that it has."""
    if hasattr(x, "columns"):
        problem = (
            "is a DataFrame, whose rows could be steps or channels; if each column is a channel, "
            "pass frame.to_numpy().T, or gather a long table with from_long"
        )
        raise InputError(problem, parameter=name)
    try:
        case = _as_real(x, name)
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


def _real_cases(given: Iterable[Any], name: str) -> Iterator[Array]:
    """Each case in turn as (channels, length), if they all have the same channels."""
    channels = 0
    for number, x in enumerate(given):
        try:
            case = real_case(x, name)
        except InputError as error:
            error.case = number
            raise
        if number == 0:
            channels = len(case)
        if len(case) != channels:
            problem = (
                f"has {len(case)} channels, but the first has {channels}; "
                "each case is (channels, length), so transpose any that are (length, channels)"
            )
            raise InputError(problem, case=number, parameter=name)
        yield case


def _pack(cases: list[Array]) -> Packed:
    """A copy of the cases, in one array."""
    cases = [_as_plain(case) for case in cases]
    lengths = [case.shape[1] for case in cases]
    if min(lengths) == max(lengths):
        return np.stack(cases)
    return Ragged(np.concatenate(cases, axis=1), lengths)


def _pack_in_turn(cases: Iterator[Array]) -> Packed:
    """As `_pack`, in float64, for cases that are made one by one. They are never all held beside the copy."""
    steps = bytearray()
    lengths = []
    for case in cases:
        channels, length = case.shape
        steps += _as_plain(case).astype(np.float64, copy=False).T.tobytes()
        lengths.append(length)
    values = np.frombuffer(steps).reshape(sum(lengths), channels)
    if min(lengths) == max(lengths):
        return values.reshape(len(lengths), length, channels).transpose(0, 2, 1)
    return Ragged(values.T, lengths)


def _holds_python_numbers(case: Any) -> bool:
    while isinstance(case, list | tuple) and len(case) > 0:
        case = case[0]
    return isinstance(case, int | float)


def _from_cases(given: Any, name: str) -> Series:
    if _holds_python_numbers(given[0]):
        return _pack_in_turn(_real_cases(given, name))
    cases = list(_real_cases(given, name))
    size = sum(case.nbytes for case in cases)
    if size <= max(_SMALL_LIST_BYTES, _SMALL_CASE_BYTES * len(cases)):
        return _pack(cases)
    return CaseList(cases)


def _from_array(X: Any, name: str) -> Array:
    # "Reshape your data" and "0 feature(s)" are words that scikit-learn's checks look for.
    array = _as_real(X, name)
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


def _refuse_text_columns(table: Any, name: str) -> None:
    """Names a column of a wide table that holds ids, labels or dates."""
    if hasattr(type(table), "column_names"):  # Arrow
        table = table.to_pandas()
    for position, (column, dtype) in enumerate(zip(table.columns, table.dtypes, strict=True)):
        is_numeric = dtype.is_numeric() if hasattr(dtype, "is_numeric") else dtype.kind in "biufc"
        if is_numeric or len(table) == 0:
            continue
        cells = np.asarray(table.iloc[:, position] if hasattr(table, "iloc") else table[:, position])
        try:
            if not _is_sequence(cells[0]):
                _as_real(cells, name)
        except ValueError:
            problem = f"has the column {column!r}, which holds more than numbers; drop it, or use read_table"
            raise InputError(problem, parameter=name) from None


def _in_place(X: Any, name: str) -> Series:
    """The cases of `X`, which are copied only if they are not arrays of numbers, or are small."""
    if isinstance(X, Ragged | CaseList):
        return X
    if not isinstance(X, np.ndarray) and not is_list(X):
        if issparse(X):
            raise TypeError(f"sparse input is not supported; pass {name}.toarray()")
        if hasattr(X, "columns"):
            _refuse_text_columns(X, name)
        X = np.asanyarray(X)
    if isinstance(X, np.ndarray):
        has_series_in_cells = X.dtype == object and X.size > 0 and np.ndim(np.asarray(X).flat[0]) > 0
        if not has_series_in_cells:
            return _from_array(X, name)
        X = X.tolist()
    if len(X) > 0 and _is_sequence(X[0]):
        return _from_cases(X, name)
    return _from_array(X, name)


def as_series(X: Any, name: str = "X") -> Packed:
    """A plain (cases, channels, length) array, or ragged cases."""
    series = _in_place(X, name)
    if isinstance(series, CaseList):
        return _pack(series.cases)
    if isinstance(series, Ragged):
        return series
    return _as_plain(series)


def dtype_of(series: Packed) -> np.dtype[Any]:
    if isinstance(series, Ragged):
        return series.values.dtype
    return series.dtype


def with_dtype(series: Packed, dtype: Any) -> Packed:
    if isinstance(series, Ragged):
        return Ragged(series.values.astype(dtype, copy=False), series.lengths)
    return series.astype(dtype, copy=False)


def for_model(X: Any) -> Series:
    """`X` as a model reads it: arrays of any type where they lie, but ragged cases only as floats."""
    series = _in_place(X, "X")
    if isinstance(series, Ragged):
        return with_dtype(series, np.promote_types(series.values.dtype, np.float32))
    return series


def count_cases(series: Series) -> int:
    if isinstance(series, Ragged):
        return len(series.lengths)
    if isinstance(series, CaseList):
        return len(series.cases)
    return len(series)


def take_cases(series: Series, chosen: Array) -> Series:
    """The cases where the mask `chosen` is true."""
    if isinstance(series, CaseList):
        return CaseList([series.cases[case] for case in np.flatnonzero(chosen)])
    if not isinstance(series, Ragged):
        return np.asanyarray(series[chosen])
    chosen_steps = chosen.repeat(series.lengths)
    lengths = np.array(series.lengths)[chosen]
    return Ragged(series.values[:, chosen_steps], lengths.tolist())


def slice_cases(series: Series, start: int, stop: int) -> Series:
    """The cases from `start` up to `stop`, without a copy."""
    if isinstance(series, CaseList):
        return CaseList(series.cases[start:stop])
    if not isinstance(series, Ragged):
        return series[start:stop]
    lengths = series.lengths[start:stop]
    first_step = sum(series.lengths[:start])
    end_step = first_step + sum(lengths)
    return Ragged(series.values[:, first_step:end_step], lengths)
