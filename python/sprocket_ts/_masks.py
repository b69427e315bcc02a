"""NumPy's masks, which `np.asarray` would drop, wherever they lie in what users pass."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_list(values: Any) -> bool:
    """Whether `values` is a list, a tuple or the like, whose items NumPy would convert one by one."""
    if isinstance(values, list | tuple):  # which is far quicker than asking `Sequence`
        return True
    return isinstance(values, Sequence) and not isinstance(values, str | bytes | memoryview)


def _may_hold_masks(items: Iterable[Any]) -> bool:
    """Looks at each type once, so that a long row of numbers costs little."""
    for kind in set(map(type, items)):
        if issubclass(kind, np.ma.MaskedArray | Sequence) and not issubclass(kind, str | bytes):
            return True
    return False


def masks_to_nan(values: Any) -> Any:
    """`values` with NaN for whatever is masked, in a masked array or at any depth of nested lists."""
    if isinstance(values, np.ma.MaskedArray):
        if not np.ma.is_masked(values):
            return values.data
        return np.where(values.mask, np.nan, values.data)
    if is_list(values) and _may_hold_masks(values):
        return [masks_to_nan(item) for item in values]
    return values


def find_masked(values: Any) -> NDArray[np.bool_] | None:
    """Which items of a list, or cells of an array, are masked or hold something that is. None if none."""
    if np.ma.is_masked(values):
        return np.ma.getmaskarray(values)
    if is_list(values):
        cells = values
        shape: tuple[int, ...] = (len(values),)
    elif getattr(values, "dtype", None) == np.dtype(object):
        cells = np.ravel(values)
        shape = np.shape(values)
    else:
        return None
    if not _may_hold_masks(cells):
        return None
    masked = np.array([find_masked(cell) is not None for cell in cells]).reshape(shape)
    return masked if masked.any() else None
