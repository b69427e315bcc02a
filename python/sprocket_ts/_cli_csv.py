"""A long CSV file as a DataFrame indexed by line number."""

import csv
import warnings
from typing import Any, NamedTuple

from . import _core
from ._columns import find_bad_cell, parse_numbers, require_columns
from ._errors import InputError

_GAPS = ["", "?", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL"]
_NOT_UTF8 = "this is not UTF-8 text; save the file as UTF-8"


class _Line(NamedTuple):
    number: int
    text: str


class _Header(NamedTuple):
    """Where the header is, its names, and how `csv` and pandas are to split the rows."""

    line: int
    names: list[str]
    dialect: dict[str, Any]


def _first_line(path: str, comment_marks: str) -> _Line:
    """The first line that is neither blank nor a comment."""
    with open(path, encoding="utf-8-sig") as file:
        try:
            for number, text in enumerate(file, 1):
                stripped = text.strip()
                if stripped and stripped[0] not in comment_marks:
                    return _Line(number, text)
        except UnicodeDecodeError:
            raise InputError(_NOT_UTF8, path=path) from None
    return _Line(1, "")


def has_directives(path: str) -> bool:
    """Whether this is a .ts or ARFF file."""
    text = _first_line(path, "#%").text
    return text.lstrip().startswith("@") and "," not in text and ";" not in text


def _guess_separator(header: str) -> str:
    for mark in ("\t", ";"):
        if mark in header:
            return mark
    return ","


def _read_header(path: str, sep: str | None) -> _Header:
    line = _first_line(path, "#")
    sep = sep or _guess_separator(line.text)
    dialect: dict[str, Any] = {"delimiter": sep, "skipinitialspace": sep != "\t"}
    fields = next(csv.reader([line.text], **dialect), [])
    return _Header(line.number, [field.strip() for field in fields], dialect)


def _check_widths(path: str, header: _Header) -> None:
    """Finds any row with other fields than the header's. Empty fields past the last do no harm."""
    width = len(header.names)
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, **header.dialect)
        for row in rows:
            if rows.line_num <= header.line:
                continue
            too_short = len(row) < width and any(field.strip() for field in row)
            too_long = any(row[width:])
            if too_short or too_long:
                problem = f"this row has {len(row)} fields, but the header has {width}"
                raise InputError(problem, line=rows.line_num, remedy="check_fields")


def _read_rows(path: str, header: _Header, decimal: str, text_positions: list[int]) -> Any:
    """All rows after the header, blank ones too, with the columns named by their positions."""
    import pandas as pd

    positions = range(len(header.names))
    gaps = dict.fromkeys(positions, _GAPS)
    for position in text_positions:
        gaps[position] = [""]  # "NA" may be an id or a label
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            return pd.read_csv(
                path,
                skiprows=header.line,
                names=positions,
                index_col=False,
                skip_blank_lines=False,
                dtype=dict.fromkeys(text_positions, str),
                keep_default_na=False,
                na_values=gaps,
                decimal=decimal,
                float_precision="round_trip",
                low_memory=False,
                **header.dialect,
            )
    except UnicodeDecodeError:
        raise InputError(_NOT_UTF8) from None
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        _check_widths(path, header)
        raise InputError(f"this is not a well-formed CSV file ({str(error).strip()})") from None


def read_csv(path: str, sep: str | None, decimal: str, text_columns: list[str]) -> Any:
    """The table, with its headers stripped, `text_columns` as written, and no blank rows."""
    import pandas as pd

    header = _read_header(path, sep)
    require_columns(pd.DataFrame(columns=header.names), text_columns, remedy="check_header")
    text_positions = [header.names.index(name) for name in text_columns]

    frame = _read_rows(path, header, decimal, text_positions)
    line_numbers = frame.index + header.line + 1
    frame = frame.set_axis(line_numbers).dropna(how="all")
    if frame.empty:
        raise InputError("there are no rows after the header", line=header.line)
    if frame.iloc[:, -1].isna().any():  # as pandas leaves it in a row that is too short
        _check_widths(path, header)
    for position in text_positions:
        frame[position] = frame[position].str.strip()
    return frame.set_axis(header.names, axis=1)


def check_numbers(column: Any, decimal: str) -> None:
    """Names the line of the cell that kept a column from being read as numbers."""
    if column.dtype.kind in "biuf":
        return
    text = column.dropna().astype(str)
    bad = find_bad_cell(text, parse_numbers(text, decimal), decimal)
    if bad is not None:
        problem = f"{bad.value!r} in the column {column.name!r} is not a number"
        raise InputError(problem, line=int(text.index[bad.row]), remedy=bad.remedy)


def as_labels(column: Any, decimal: str) -> Any:
    """Class names, or real targets if all are numbers and some are fractional, as in the UCR tables."""
    distinct = column.dropna().drop_duplicates()
    numbers = parse_numbers(distinct, decimal)
    if numbers.notna().all() and (numbers % 1 != 0).any():
        return parse_numbers(column, decimal)
    class_names = {}
    for label, is_number in zip(distinct, numbers.notna(), strict=True):
        with_point = label.replace(decimal, ".") if is_number else label
        class_names[label] = _core.class_name(with_point)
    return column.map(class_names)
