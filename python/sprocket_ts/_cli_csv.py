"""A long CSV file as a DataFrame indexed by line number."""

import csv
import warnings
from typing import Any

from . import _core
from ._long import require_columns

_GAPS = ["", "?", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL"]


def _first_line(path: str, comment_marks: str) -> tuple[int, str]:
    """The first line that is neither blank nor a comment, and its number."""
    with open(path, encoding="utf-8-sig") as file:
        try:
            lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
            return next((found for found in lines if found[1].lstrip()[0] not in comment_marks), (1, ""))
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def has_directives(path: str) -> bool:
    """Whether this is a .ts or ARFF file."""
    line = _first_line(path, "#%")[1]
    return line.lstrip().startswith("@") and not any(mark in line for mark in ",;")


def _check_widths(path: str, start: int, width: int, dialect: dict[str, Any]) -> None:
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, **dialect)
        for row in rows:
            short = len(row) < width and any(field.strip() for field in row)
            if rows.line_num > start and (short or any(row[width:])):
                raise ValueError(
                    f"line {rows.line_num}: this row has {len(row)} fields, but the header has {width}; "
                    "leave a gap as an empty field, and check --sep and --decimal"
                )


def read_csv(path: str, sep: str | None, decimal: str, text_columns: list[str]) -> Any:
    """The table, with its headers stripped, `text_columns` as written, and no blank rows."""
    import pandas as pd

    start, header = _first_line(path, "#")
    sep = sep or next((mark for mark in "\t;" if mark in header), ",")
    dialect: dict[str, Any] = {"delimiter": sep, "skipinitialspace": sep != "\t"}
    names = [name.strip() for name in next(csv.reader([header], **dialect), [])]
    require_columns(pd.DataFrame(columns=names), text_columns, "; check --sep, and delete any title row")
    as_text = [names.index(name) for name in text_columns]
    layout = {"skiprows": start, "names": range(len(names)), "index_col": False, "skip_blank_lines": False}
    gaps = {column: [""] if column in as_text else _GAPS for column in range(len(names))}
    cells = {
        "dtype": dict.fromkeys(as_text, str),
        "keep_default_na": False,
        "na_values": gaps,
        "decimal": decimal,
    }
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            frame = pd.read_csv(
                path, float_precision="round_trip", low_memory=False, **layout, **cells, **dialect
            )
    except UnicodeDecodeError:
        raise ValueError("this is not UTF-8 text; save the file as UTF-8") from None
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        _check_widths(path, start, len(names), dialect)
        raise ValueError(f"this is not a well-formed CSV file ({str(error).strip()})") from None
    frame = frame.set_axis(frame.index + start + 1).dropna(how="all")
    if frame.empty:
        raise ValueError(f"line {start}: there are no rows after the header")
    if frame.iloc[:, -1].isna().any():  # as pandas leaves it in a row that is too short
        _check_widths(path, start, len(names), dialect)
    for column in as_text:
        frame[column] = frame[column].str.strip()
    return frame.set_axis(names, axis=1)


def _as_numbers(text: Any, decimal: str) -> Any:
    """NaN wherever `text` is not a number written with this decimal mark."""
    import pandas as pd

    swapped = text if decimal == "." else text.str.translate(str.maketrans(",.", ".,"))
    return pd.to_numeric(swapped, errors="coerce")


def check_numbers(column: Any, decimal: str) -> None:
    """Names the cell that kept a column from being read as numbers."""
    if column.dtype.kind in "biuf":
        return
    text = column.dropna().astype(str)
    for line, cell in text[_as_numbers(text, decimal).isna()].items():
        other, advice = "," if decimal == "." else ".", "leave a gap as an empty field"
        if other in cell:
            advice = f"remove thousands separators, or for that decimal mark pass --decimal {other}"
        raise ValueError(f"line {line}: {cell!r} in the column {column.name!r} is not a number; {advice}")


def as_labels(column: Any, decimal: str) -> Any:
    """Class names, or real targets if all are numbers and some are fractional, as in the UCR tables."""
    distinct = column.dropna().drop_duplicates()
    numbers = _as_numbers(distinct, decimal)
    if numbers.notna().all() and (numbers % 1 != 0).any():
        return _as_numbers(column, decimal)
    spelt = distinct.where(numbers.isna(), distinct.str.replace(decimal, "."))
    return column.map(dict(zip(distinct, map(_core.class_name, spelt), strict=True)))
