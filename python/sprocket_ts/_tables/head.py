"""What the first lines of a text table show: its separator, where it starts, and whether it has a header."""

import csv
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._errors import InputError
from .columns import folded, parse_numbers

COMMENT_MARKS = ("#", "%")
# The separator that stands for any run of spaces and tabs.
BLANKS = " "

# The rows by which the table is judged.
_ROWS = 30
# A number with any decimal mark or thousands separator.
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,']*(?:[eE][-+]?\d+)?")
# So many numbers in order, with or without a word beside them, do not come by chance.
_LEAST_AXIS_BESIDE_A_WORD = 3
_LEAST_AXIS = 8


class Head(NamedTuple):
    """The layout of a text table."""

    separator: str
    # Whether spaces follow it.
    is_spaced: bool
    # The rows before the first row of data.
    skipped: int
    # The header's names, or else the columns' numbers. Columns that are empty at the end have none.
    names: list[Hashable]
    has_header: bool
    # The most fields in any of the first rows.
    fields: int
    # The first rows of data.
    rows: list[list[str]]


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The fields of each row."""
    if separator == BLANKS:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=separator != "\t"
    )


def read_head(lines: list[str], sep: str | None, decimal: str, wanted: Sequence[Hashable]) -> Head:
    """The layout of a table that starts with `lines`. `wanted` are the columns that the user named."""
    content = [line for line in lines if line.strip()]
    plain = [line for line in content if not line.lstrip().startswith(COMMENT_MARKS)] or content
    separator = sep or _find_separator(plain[:_ROWS], decimal)
    width = max(map(_count_filled, split_rows(plain[:_ROWS], separator)), default=0)

    start = None
    rows: list[list[str]] = []
    comment: list[str] = []
    for number, fields in enumerate(split_rows(lines, separator)):
        row = [field.strip() for field in fields]
        if _is_comment(row, width):
            comment = row if start is None else comment
        elif any(row) and (start is not None or not _is_title(row, width)):
            start = number if start is None else start
            rows.append(row)
        if len(rows) == _ROWS:
            break
    if start is None:
        raise InputError("the file has no data", line=max(1, len(lines)))

    is_spaced = separator != "\t" and any(f"{separator} " in line for line in plain)
    used = max(len(_without_empty_end(row)) for row in rows)
    head = Head(separator, is_spaced, start, list(range(used)), False, max(map(len, rows)), rows)
    if _is_header(rows, decimal, wanted):
        names: list[Hashable] = list(_without_empty_end(rows[0]))
        return head._replace(skipped=start + 1, names=names, has_header=True, rows=rows[1:])
    names = list(_commented_header(comment, separator))
    if len(names) == used and used > 1:
        return head._replace(names=names, has_header=True)
    return head


def _find_separator(lines: list[str], decimal: str) -> str:
    """The mark that most lines have outside quotes, or of several the one least likely to be in a field."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    counts = {mark: sum(mark in line.rstrip(";") for line in unquoted) for mark in "\t;,|" if mark != decimal}
    commonest = max(counts, key=counts.__getitem__)
    return commonest if 2 * counts[commonest] > len(lines) else BLANKS


def _count_filled(row: list[str]) -> int:
    return sum(bool(field.strip()) for field in row)


def _without_empty_end(row: list[str]) -> list[str]:
    end = len(row)
    while end > 0 and not row[end - 1]:
        end -= 1
    return row[:end]


def _is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def _is_comment(row: list[str], width: int) -> bool:
    """A full row that starts with a word such as "#1" is no comment."""
    if not row or not row[0].startswith(COMMENT_MARKS):
        return False
    starts_with_word = len(row[0]) > 1 and row[0][1] != " "
    return not (starts_with_word and len(row) >= width > 1)


def _is_title(row: list[str], width: int) -> bool:
    return 2 * _count_filled(row) <= width and not any(map(_is_number, row[1:]))


def _commented_header(comment: list[str], separator: str) -> list[str]:
    """The names in a comment such as "# time,x,y", which NumPy writes for a header."""
    if not comment or any(map(_is_number, comment)):
        return []
    first = comment[0][1:].strip()
    if separator == BLANKS and not first:
        return comment[1:]
    return [first, *comment[1:]]


def _is_header(rows: list[list[str]], decimal: str, wanted: Sequence[Hashable]) -> bool:
    first = rows[0]
    numbers = [field for field in first if _is_number(field)]
    gaps = {"", *_core.gaps()}
    words = {place: field for place, field in enumerate(first) if field not in gaps and not _is_number(field)}
    below = {place: [row[place] for row in rows[1:] if place < len(row)] for place in words}
    names = {folded(name) for name in wanted} - {"first", "last"}
    if names & set(map(folded, words.values())):
        return True
    # A label or an id that comes again is no name.
    if any(word in below[place] for place, word in words.items()):
        return False
    if len(rows) == 1:
        return not numbers

    words_over_numbers = sum(any(map(_is_number, below[place])) for place in words)
    if words_over_numbers > len(numbers):
        return True
    if _counts_the_columns(numbers) and not _counts_the_columns(rows[1]):
        return True
    has_name = words_over_numbers > 0 or any(map(_core.names_a_target, words.values()))
    if not _is_axis(numbers, decimal, has_word=bool(words), has_name=has_name):
        return False
    if not has_name and _lies_among(numbers, rows[1:], decimal):
        raise InputError("the first row could be a header or a series; give the table a header of names")
    return True


def _counts_the_columns(numbers: list[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, as pandas writes, with perhaps the label's number at one end."""
    for run in (numbers, numbers[1:], numbers[:-1]):
        least = _LEAST_AXIS_BESIDE_A_WORD if run is numbers else _LEAST_AXIS
        if len(run) >= least and run == [str(place) for place in range(len(run))]:
            return True
    return False


def _lies_among(numbers: list[str], rows: list[list[str]], decimal: str) -> bool:
    """Whether the `numbers` are within the range of the values in `rows`, which may start with a label."""
    own = _as_floats(numbers, decimal)
    others = _as_floats([field for row in rows for field in row[1:]], decimal)
    return bool(others.min() <= own.min() and own.max() <= others.max())


def _as_floats(fields: list[str], decimal: str) -> Any:
    import pandas as pd

    return parse_numbers(pd.Series(fields, dtype=object), decimal)


def _is_axis(numbers: list[str], decimal: str, has_word: bool, has_name: bool) -> bool:
    """Whether the first row's `numbers` name the steps, as years or wavelengths do."""
    if len(numbers) < (_LEAST_AXIS_BESIDE_A_WORD if has_word else _LEAST_AXIS):
        return False
    try:
        values = [float(number.replace(decimal, ".")) for number in numbers]
    except ValueError:
        return False
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    are_even = (np.abs(steps - steps[0]) < 0.05 * abs(steps[0])).all()
    are_in_order = (steps > 0).all() or (steps < 0).all()
    return bool(are_even or (has_name and are_in_order))
