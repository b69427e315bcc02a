"""Checks on a DataFrame's columns, for `from_long` and the command line's CSV reader."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from ._errors import InputError


def require_columns(frame: Any, names: Sequence[Hashable], remedy: str | None = None) -> None:
    """Checks that each of `names` is one column. `remedy` is for a missing one."""
    columns = frame.columns.tolist()
    counts = Counter(columns)
    for name in names:
        if not isinstance(name, Hashable) or counts[name] == 0:
            listed = str(columns)[:300]
            raise InputError(f"there is no column {name!r}; the columns are {listed}", remedy=remedy)
        if counts[name] > 1:
            raise InputError(f"there are {counts[name]} columns named {name!r}; rename them")


def value_at(column: Any, row: int) -> Any:
    """The cell at a position as a plain Python value, whose `repr` suits a message."""
    return column.iloc[row : row + 1].tolist()[0]


def first_row(where: Any) -> int:
    """The position of the first row where the mask `where` is true."""
    return int(where.to_numpy(dtype=bool).argmax())


def parse_numbers(column: Any, decimal: str = ".") -> Any:
    """The column as numbers, with NaN wherever a cell is not one written with this decimal mark."""
    import pandas as pd

    if decimal == ",":
        column = column.str.translate(str.maketrans(",.", ".,"))
    return pd.to_numeric(column, errors="coerce")


class BadCell(NamedTuple):
    """A cell that is neither a number nor a gap."""

    row: int
    value: Any
    remedy: str


def find_bad_cell(column: Any, numbers: Any, decimal: str = ".") -> BadCell | None:
    """The first cell of `column` that `parse_numbers` could not read into `numbers`."""
    unread = numbers.isna() & column.notna()
    if not unread.any():
        return None
    row = first_row(unread)
    value = value_at(column, row)
    if decimal == "." and "," in str(value):
        return BadCell(row, value, "comma_in_number")
    if decimal == "," and "." in str(value):
        return BadCell(row, value, "point_in_number")
    return BadCell(row, value, "mark_gap")
