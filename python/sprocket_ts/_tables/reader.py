"""`read_table`: from any source of a table to its series."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError, bad_parameter
from .._input import as_numbers
from .columns import as_pandas
from .files import naming_file, read_file, rereadable
from .folder import read_folder
from .labels import as_labels, as_step_labels
from .long import Gathered, Roles, gather_steps, listed
from .text import TextOptions
from .wide import gather_rows, unpadded


def read_table(
    source: Any,
    *,
    label: Hashable | None = None,
    id: Hashable | None = None,
    time: Hashable | None = None,
    channels: Sequence[Hashable] | str | None = None,
    sep: str | None = None,
    decimal: str = ".",
    per_step: bool = False,
) -> Gathered:
    """Reads a table as people save it: a long one if `time` is given, and otherwise a wide one.

    A wide table has one row for each series, and a long one for each step. Names match in any letter case.

    Parameters
    ----------
    source : path, open file, or a pandas, polars or Arrow table
        Text, which may be compressed; Parquet; ``.npy``; a pipe; or a folder with one file for each
        recording or class. A file's suffix gives its format.
    label : column name, "first", "last", "none" or None
        With None, a wide table's first column is taken if it looks like labels, and is otherwise refused.
        A long table then has no label, and a folder's labels are the names of its subfolders or files.
    id : column name, "first", "last", "none" or None
        What names each series. A long table without it is one series.
    time : column name, "none" or None
        As in `from_long`. "none" is for a long table whose rows are in order.
    channels : list of column names, or None
        A long table's channels, as in `from_long`.
    sep : str or None
        The separator in text. None finds a tab, a semicolon, a comma, a bar or spaces.
    decimal : {".", ","}
        The decimal mark in text.
    per_step : bool
        Whether a long table gives a label for each step, as in `from_long`.

    Returns
    -------
    X : (cases, channels, length) array, or a list of (channels, length) arrays if the lengths differ
    cases : DataFrame
        One row for each series: its id, its label, and what else the table says of it. Without a header, the
        first two are called "id" and "label". A file's labels are text, or floats if any is fractional.
        ``cases.attrs`` names the "id", the "label", the "channels" and the "unused" columns.
    """
    check_marks(sep, decimal)
    wanted = Roles(id, time, label, listed(channels), per_step)
    if hasattr(source, "columns"):
        return _gather(as_pandas(source), wanted, decimal)

    with naming_file(source):
        content = rereadable(source)
        if isinstance(content, Path) and content.is_dir():
            X, cases = read_folder(content, wanted, _text_options(wanted, sep, decimal))
        else:
            is_wide_without_label = time is None and label is None
            as_text = wanted._replace(label="first") if is_wide_without_label else wanted
            X, cases = _gather(read_file(content, _text_options(as_text, sep, decimal)), wanted, decimal)
        _settle_types(cases, decimal)
    return X, cases


def check_marks(sep: Any, decimal: Any) -> None:
    """Checks a table's separator and decimal mark."""
    if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n'):
        raise bad_parameter("sep", "one character", sep)
    if not isinstance(decimal, str) or decimal not in (".", ","):
        raise bad_parameter("decimal", '"." or ","', decimal)
    if sep == decimal:
        raise InputError("must differ from the decimal mark", parameter="sep")


def _text_options(wanted: Roles, sep: str | None, decimal: str) -> TextOptions:
    named = wanted.without_nones()
    text_columns = [name for name in (named.id, named.label) if name is not None]
    return TextOptions(sep, decimal, text_columns, [*named.key_columns(), *(named.channels or ())])


def _gather(table: Any, wanted: Roles, decimal: str) -> Gathered:
    if isinstance(table, np.ndarray):
        return _from_array(table, wanted)
    if wanted.time is not None:
        return gather_steps(table, wanted.without_nones(), decimal)
    if wanted.channels is not None:
        raise InputError("describes a long table", parameter="channels", remedy="name_time")
    return gather_rows(table, wanted.id, wanted.label, decimal)


def _from_array(array: Any, wanted: Roles) -> Gathered:
    import pandas as pd

    if wanted.without_nones().key_columns() or wanted.channels is not None:
        raise InputError(f"this is an array of shape {array.shape}, which has no columns to name")
    if array.size == 0:
        raise InputError(f"this array is empty, with the shape {array.shape}")
    cases = pd.DataFrame(index=range(len(array)))
    cases.attrs = {"id": None, "label": None, "channels": None, "unused": []}
    return unpadded(as_numbers(array)), cases


def _settle_types(cases: Any, decimal: str) -> None:
    """Gives a file's labels the same type in any format, and its ids that of plain text."""
    label = cases.attrs["label"]
    if label is not None and isinstance(cases[label].iloc[0], np.ndarray):
        cases[label] = as_step_labels(cases[label], decimal)
    elif label is not None:
        cases[label] = as_labels(cases[label], decimal)
    id = cases.attrs["id"]
    if id is not None and cases[id].dtype == "category":
        cases[id] = cases[id].to_numpy()
