"""Wide tables, which have one row for each series and one column for each step."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import _core
from .._errors import InputError
from .._input import Array
from .columns import (
    NONE,
    chosen_name,
    find_column,
    first_row,
    is_unnamed,
    line_at,
    names_a_time,
    parse_numbers,
    read_values,
)
from .long import Gathered
from .step_names import find_steps, has_digit

# From this many rows on, a column that counts them does not do so by chance.
_LEAST_COUNTED_ROWS = 4


class UnclearLabelError(InputError):
    """No column was named as the label, and the first does not clearly hold it."""


def gather_rows(frame: Any, id: Hashable | None, label: Hashable | None, decimal: str) -> Gathered:
    """One series from each row. `id` and `label` are as in `read_table`."""
    import pandas as pd

    if frame.empty:
        raise InputError("the table has no rows")
    names = frame.columns.tolist()
    taken = _find_keys(frame, id, label)
    others = [position for position in range(len(names)) if position not in taken.values()]
    steps = find_steps(names, others)
    unused = sorted(set(others) - set(steps))
    if label is None:
        _check_first_is_label(frame, taken["label"], steps, unused, decimal)
    if "id" in taken:
        _refuse_rows_of_steps(frame.iloc[:, taken["id"]], [names[position] for position in unused])

    if "label" in taken:
        _refuse_second_header(frame.iloc[:, taken["label"]], frame.iloc[:, steps[-1]])

    cases = pd.DataFrame(index=range(len(frame)))
    roles: dict[str, Any] = {"id": None, "label": None}
    for role, wanted in (("id", id), ("label", label)):
        if role in taken:
            roles[role] = chosen_name(names[taken[role]], wanted, role)
            cases[roles[role]] = frame.iloc[:, taken[role]].array
    for position in unused:
        if names[position] not in cases:
            cases[names[position]] = frame.iloc[:, position].array
    cases.attrs = {**roles, "channels": None, "unused": [names[position] for position in unused]}
    return unpadded(_values(frame.iloc[:, steps], decimal)[:, None]), cases


def unpadded(X: Array) -> Array | list[Array]:
    """(cases, channels, length) series, as a list without their padding if they have any."""
    lengths = _core.unpadded_lengths(X)
    if lengths is None:
        return X
    if min(lengths) == max(lengths):
        return X[:, :, : lengths[0]]
    return [case[:, :length] for case, length in zip(X, lengths, strict=True)]


def looks_like_labels(column: Any, step: Any, decimal: str) -> bool:
    """Whether `column` holds text or whole numbers that repeat, and is unlike a `step` of the series."""
    cells = column[~column.isin(_core.gaps())].dropna()
    numbers = parse_numbers(cells, decimal)
    if numbers.hasnans:
        return bool(cells.duplicated().any())
    return _core.looks_like_classes(numbers.astype(float).tolist(), read_values(step, decimal).tolist())


def _refuse_rows_of_steps(ids: Any, unused: list[Hashable]) -> None:
    """Rows that share an id and have a time are the steps of a long table."""
    times = [name for name in unused if names_a_time(name)]
    if times and 2 * ids.nunique() <= len(ids):
        problem = f"the ids repeat and {times[0]!r} is a column of times, so this looks like a long table"
        raise InputError(f"{problem}; if each row is a whole series, name no id", remedy="name_time")


def _refuse_second_header(labels: Any, step: Any) -> None:
    """In files that were joined, a header whose steps are numbers would pass for a case."""
    import pandas as pd

    if labels.dtype.kind != "O" or step.dtype.kind not in "iuf" or not isinstance(labels.name, str):
        return
    repeats = labels.isin([labels.name]) & step.eq(pd.to_numeric(str(step.name), errors="coerce"))
    if repeats.any():
        raise InputError("the header comes again here; delete it", line=line_at(labels, first_row(repeats)))


def _find_keys(frame: Any, id: Hashable | None, label: Hashable | None) -> dict[str, int]:
    """The positions of the "id" and the "label", if any. A label that is not named is the first."""
    names = frame.columns.tolist()
    taken = {}
    may_find_id = id is None and label is not None
    if id is not None and id != NONE:
        taken["id"] = find_column(names, id)
    elif may_find_id and is_unnamed(names[0]):
        taken["id"] = 0

    if label != NONE:
        position = find_column(names, "first" if label is None else label, taken.values())
        if position in taken.values():
            raise InputError(f"name no column twice, but {names[position]!r} is")
        taken["label"] = position
    if may_find_id and 0 not in taken.values() and _is_id(frame.iloc[:, 0]):
        taken["id"] = 0
    return taken


def _is_id(column: Any) -> bool:
    """Whether it is named as an id, or counts the rows. As a step, it would give away sorted labels."""
    if _core.names_an_id(str(column.name)):
        return True
    has_numbers = column.dtype.kind in "iuf" and len(column) >= _LEAST_COUNTED_ROWS
    return has_numbers and bool((column.diff().iloc[1:] == 1).all())


def _check_first_is_label(frame: Any, first: int, steps: list[int], unused: list[int], decimal: str) -> None:
    """Refuses to guess, unless the first column looks like labels and no other does."""
    names = frame.columns.tolist()
    middle = frame.iloc[:, steps[(len(steps) - 1) // 2]]
    read_values(middle, decimal)  # Another decimal mark would be the cause of any doubt below.
    first_fits = looks_like_labels(frame.iloc[:, first], middle, decimal)
    if first_fits and _core.names_a_target(str(names[first])):
        return

    rivals = [name for name in names[first + 1 :] if _core.names_a_target(str(name))]
    if rivals:
        problem = (
            f"the column {rivals[0]!r} is named like labels, but only the first is taken for them unasked"
        )
        raise UnclearLabelError(problem, remedy="name_label_column")
    last_fits = looks_like_labels(frame.iloc[:, -1], middle, decimal)
    if last_fits and first_fits:
        raise UnclearLabelError(
            "both the first and the last column look like labels", remedy="name_label_column"
        )
    if last_fits:
        problem = "the first column does not look like labels, but the last does"
        raise UnclearLabelError(problem, remedy="label_last")
    for position in unused:
        if looks_like_labels(frame.iloc[:, position], middle, decimal) or has_digit(names[first]):
            problem = f"the column {names[position]!r} is no step, and could be the label"
            raise UnclearLabelError(problem, remedy="name_label_column")
    if not first_fits:
        problem = "the first column does not look like labels, which are text or whole numbers that repeat"
        raise UnclearLabelError(problem, remedy="first_is_no_label")


def _values(steps: Any, decimal: str) -> Array:
    """The steps as (cases, length)."""
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in steps.dtypes.tolist()):
        return np.array(steps, np.float64, order="C")
    columns = [read_values(steps.iloc[:, position], decimal) for position in range(steps.shape[1])]
    return np.stack(columns, axis=1)
