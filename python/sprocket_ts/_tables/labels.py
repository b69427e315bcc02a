"""A table's labels, as the archives' readers give theirs."""

from typing import Any

import numpy as np

from .. import _core
from .._errors import InputError
from .columns import parse_numbers


def as_labels(column: Any, decimal: str) -> Any:
    """Class names, or real targets if all are numbers and some are fractional. A missing one is NaN."""
    import pandas as pd

    codes, distinct = column.factorize()
    spellings = pd.Series([str(label).strip() for label in distinct.tolist()], dtype=object)
    if column.dtype.kind in "iuf":
        decimal = "."
    numbers = parse_numbers(spellings, decimal)
    # Among words, "NA" may be a class. Among numbers it is not.
    is_gap = spellings.isin(["", "?"])
    if (numbers.notna() | spellings.isin(["", *_core.gaps()])).all():
        is_gap = numbers.isna()
        if (numbers[~is_gap] % 1 != 0).any():
            return _with_gaps(numbers.to_numpy(np.float64), codes)

    _refuse_commented_rows(spellings)
    with_points = spellings.where(numbers.isna(), spellings.map(lambda label: label.replace(decimal, ".")))
    names = np.array(_core.class_names(with_points.tolist()), dtype=object)
    names[is_gap.to_numpy()] = np.nan
    return _with_gaps(names, codes)


def as_step_labels(column: Any, decimal: str) -> Any:
    """The same, for a column that has an array of labels for each series."""
    import pandas as pd

    labels = as_labels(pd.Series(np.concatenate(column.tolist()), dtype=column.iloc[0].dtype), decimal)
    ends = np.cumsum([len(own) for own in column])
    return pd.Series(np.split(labels, ends[:-1]), dtype=object)


def _with_gaps(distinct: Any, codes: Any) -> Any:
    """Each code's value. A code of -1 is NaN."""
    return np.append(distinct, np.nan)[codes]


def _refuse_commented_rows(spellings: Any) -> None:
    known = set(spellings)
    for label in spellings:
        if label.startswith(("#", "%")) and label[1:] in known:
            problem = f"{label!r} could be a label, or a row of {label[1:]!r} that was commented out"
            raise InputError(f"{problem}; delete those rows, or rename the class")
