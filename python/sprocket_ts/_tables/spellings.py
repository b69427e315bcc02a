"""Reading a column of ids or labels quickly, and yet as it is written."""

import re
from typing import Any

import numpy as np

# A whole number that is written as Python would write it.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# What pandas would take for a number or a truth value.
_NO_WORD = re.compile(r"(?i)[-+.,0-9e]*|true|false|nan|inf")


def quick_type(first_cells: list[str]) -> Any:
    """The type to read a column in, from its first cells. None lets pandas find that it has whole numbers."""
    if all(_PLAIN_NUMBER.fullmatch(cell) for cell in first_cells):
        return None
    if not any(_NO_WORD.fullmatch(cell) for cell in first_cells):
        return "category"
    return str


def keeps_spelling(column: Any, first_cells: list[str]) -> bool:
    """Whether a column that was read in its `quick_type` says how each of its cells was written."""
    if quick_type(first_cells) is not None:
        return column.dtype != "category" or all(
            isinstance(cell, str) for cell in column.cat.categories.tolist()
        )
    # After "100", a 99 may have been "099".
    least_digits = min(map(len, first_cells), default=1)
    return column.dtype.kind == "i" and (least_digits == 1 or column.min() >= 10 ** (least_digits - 1))


def as_categories(column: Any) -> Any:
    """The cells as text without the spaces around it. As categories, it is quick to compare."""
    import pandas as pd

    if column.dtype == "category":
        codes = column.cat.codes.to_numpy()
        distinct = column.cat.categories
    else:
        codes, distinct = column.factorize()
    stripped = pd.Categorical([str(cell).strip() for cell in distinct.tolist()])
    # A gap's code is -1, which takes the last.
    return pd.Categorical.from_codes(np.append(stripped.codes, np.int8(-1))[codes], dtype=stripped.dtype)
