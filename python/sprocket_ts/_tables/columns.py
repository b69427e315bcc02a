"""Finding a table's columns, and reading numbers from them."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._errors import InputError
from .._input import Array

# The name of the index of a frame that was read from text. It holds each row's line.
LINE = "line of the file"
# What `label`, `id` and `time` are given to say that there is no such column.
NONE = "none"

_TIME_NAME = re.compile(r"t|.*(time|date).*|steps?|seconds?|samples?|frames?")


def as_pandas(table: Any) -> Any:
    """A pandas, polars or Arrow table as a DataFrame on NumPy's types, with any named index as columns."""
    import pandas as pd

    if hasattr(type(table), "column_names"):
        return table.to_pandas(date_as_object=False)
    if hasattr(type(table), "get_columns"):  # polars, whose own conversion needs Arrow
        return pd.DataFrame({column.name: column.to_numpy() for column in table.get_columns()})
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"a table must be a pandas, polars or Arrow one, but is a {type(table).__name__}")

    frame = table.copy(deep=False)
    in_index = [name for name in frame.index.names if name not in (None, LINE) and name not in frame.columns]
    if in_index:
        frame = frame.reset_index(in_index)
    for position, dtype in enumerate(frame.dtypes.tolist()):
        if isinstance(dtype, pd.ArrowDtype):
            values = frame.iloc[:, position].array.__arrow_array__()
            frame.isetitem(position, values.to_pandas(date_as_object=False).array)
    return frame


def folded(name: Hashable) -> str:
    """A name without its letter case, its Unicode form and the spaces around it."""
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


def names_a_time(name: Hashable) -> bool:
    """Whether this is what people call a column of times."""
    return _TIME_NAME.fullmatch(folded(name)) is not None


def is_unnamed(name: Hashable) -> bool:
    """Whether a header leaves this column without a name, as pandas does its index."""
    return isinstance(name, str) and (name == "" or name.startswith("Unnamed: "))


def find_column(names: Sequence[Hashable], wanted: Hashable, taken: Collection[int] = ()) -> int:
    """The position of the column so named in any letter case, or of the "first" or "last" not `taken`."""
    matches = [position for position, name in enumerate(names) if name == wanted]
    if not matches:
        matches = [position for position, name in enumerate(names) if folded(name) == folded(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"there are {len(matches)} columns named {wanted!r}; rename them")

    free = [position for position in range(len(names)) if position not in taken]
    if free and wanted == "first":
        return free[0]
    if free and wanted == "last":
        return free[-1]
    listed = str(list(names))[:300]
    raise InputError(f"there is no column {wanted!r}; the columns are {listed}", remedy="check_header")


def chosen_name(name: Hashable, wanted: Hashable, role: str) -> Hashable:
    """What the result calls the column `name`: what the user did, or else its header, or else its role."""
    if folded(name) == folded(wanted):
        return wanted
    if isinstance(name, str) and not is_unnamed(name):
        return name
    return role


def value_at(column: Any, row: int) -> Any:
    """The cell at a position as a plain Python value, whose `repr` suits a message."""
    return column.iloc[row : row + 1].tolist()[0]


def line_at(column: Any, row: int) -> int | None:
    """The line of the file that a row came from, if it did."""
    if column.index.name == LINE:
        return int(column.index[row])
    return None


def first_row(where: Any) -> int:
    """The position of the first row where the mask `where` is true."""
    return int(np.asarray(where, dtype=bool).argmax())


def parse_numbers(column: Any, decimal: str = ".") -> Any:
    """The column as numbers, with NaN wherever a cell is not one written with this decimal mark."""
    import pandas as pd

    if column.dtype.kind in "biuf":
        return column
    cells = column.astype(object)
    if decimal == ",":
        swap = str.maketrans(",.", ".,")
        cells = cells.map(lambda cell: cell.translate(swap) if isinstance(cell, str) else cell)
    return pd.to_numeric(cells, errors="coerce")


def read_values(column: Any, decimal: str, row_ids: Any = None) -> Array:
    """A column of a series' values as float64. `row_ids` names each row's series, for errors."""
    if column.dtype.kind in "mMc":
        raise InputError(f"the column {column.name!r} holds {column.dtype}, not real numbers")
    numbers = parse_numbers(column, decimal)
    if numbers is not column:
        unread = column[numbers.isna() & column.notna()]
        is_gap = unread.astype(str).str.strip().isin(["", *_core.gaps()])
        if not is_gap.all():
            row = int(np.flatnonzero(numbers.isna() & column.notna())[first_row(~is_gap)])
            raise _not_a_number(column, row, decimal, row_ids, is_all_text=numbers.isna().all())
    if isinstance(numbers.dtype, np.dtype):
        return np.asarray(numbers, np.float64)
    return np.asarray(numbers.to_numpy(dtype=np.float64, na_value=np.nan))


def _not_a_number(column: Any, row: int, decimal: str, row_ids: Any, is_all_text: bool) -> InputError:
    value = value_at(column, row)
    line = line_at(column, row)
    series = ""
    if row_ids is not None:
        series = f" in series {value_at(row_ids, row)!r}"
    name = repr(column.name) if isinstance(column.name, str) else column.name
    problem = f"{value!r} in the column {name}{series} is not a number"
    if line is None:
        problem = f"the column {name} has {value!r}{series}, not a number"

    remedy = "mark_gap"
    has_digits = any(character.isdigit() for character in str(value))
    if has_digits and decimal == "." and "," in str(value):
        remedy = "comma_in_number"
    elif has_digits and decimal == "," and "." in str(value):
        remedy = "point_in_number"
    elif is_all_text and row_ids is None:
        remedy = "name_text_column"
    elif is_all_text:
        remedy = "name_channels"
    return InputError(problem, line=line, remedy=remedy)
