"""Arrays described as plain bytes, so that the extension reads any of them where it lies."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

_ENCODINGS = {"b": "unsigned", "u": "unsigned", "i": "signed", "f": "float"}
# The long doubles that the extension decodes, by their bytes and the bits of their fraction.
_LONG_ENCODINGS = {(16, 63): "extended", (16, 112): "float"}


class RawNumbers(NamedTuple):
    """The fields of the struct of this name in `raw.rs`."""

    memory: NDArray[np.uint8]
    origin: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    encoding: str
    size: int
    is_big_endian: bool


class RawArray(NamedTuple):
    values: RawNumbers
    mask: RawNumbers | None


def describe(array: NDArray[Any]) -> RawArray:
    """A (cases, channels, length) array of any real type, with or without a mask."""
    values = _describe_numbers(np.asarray(array))
    mask = np.ma.getmask(array)
    if isinstance(mask, np.ndarray):
        return RawArray(values, _describe_numbers(mask))
    return RawArray(values, None)


def _encoding(dtype: np.dtype[Any]) -> str | None:
    if dtype.itemsize <= 8:
        return _ENCODINGS[dtype.kind]
    return _LONG_ENCODINGS.get((dtype.itemsize, np.finfo(np.longdouble).nmant))


def _describe_numbers(array: NDArray[Any]) -> RawNumbers:
    encoding = _encoding(array.dtype)
    if encoding is None:
        return _describe_numbers(array.astype(np.float64))
    is_big_endian = array.dtype.isnative == (sys.byteorder == "big")
    memory, origin = _memory(array)
    return RawNumbers(memory, origin, array.shape, array.strides, encoding, array.itemsize, is_big_endian)


def _memory(array: NDArray[Any]) -> tuple[NDArray[np.uint8], int]:
    """A view of the bytes from the lowest element to the highest, and the place of the first element."""
    if array.size == 0:
        return np.empty(0, np.uint8), 0
    origin = 0
    span = array.itemsize
    lowest = []
    for size, stride in zip(array.shape, array.strides, strict=True):
        reach = (size - 1) * abs(stride)
        span += reach
        if stride < 0:
            origin += reach
            lowest.append(slice(size - 1, size))
        else:
            lowest.append(slice(0, 1))
    lowest_bytes = array[tuple(lowest)].view(np.uint8)
    return as_strided(lowest_bytes, (span,), (1,), writeable=False), origin
