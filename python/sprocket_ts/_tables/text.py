"""A table in a text file, as a DataFrame that is indexed by line."""

import csv
import io
import re
import warnings
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from .. import _core
from .._errors import InputError
from .columns import LINE, find_column, parse_numbers
from .head import BLANKS, COMMENT_MARKS, Head, read_head, split_rows
from .spellings import as_categories, keeps_spelling, quick_type

# The lines among which the table must start.
_HEAD_LINES = 500


class TextOptions(NamedTuple):
    sep: str | None
    decimal: str
    # The columns to keep as they are written, and any others that the user named.
    text_columns: Sequence[Hashable]
    other_columns: Sequence[Hashable]


def read_text(source: Path | bytes, options: TextOptions) -> Any:
    """The table without its blank rows and comments. Its columns have the header's names, or numbers."""
    wanted = [*options.text_columns, *options.other_columns]
    head = read_head(_read_lines(source, _HEAD_LINES).tolist(), options.sep, options.decimal, wanted)
    text_positions: list[int] = []
    for name in options.text_columns:
        text_positions.append(find_column(head.names, name, text_positions))

    frame = _read_rows(source, head, options.decimal, text_positions)
    frame = _without_comments(frame, head, options.decimal)
    width = len(head.names)
    if frame[width - 1].hasnans:
        frame = frame.dropna(how="all")
    if frame.empty:
        raise InputError("there are no rows after the header", line=head.skipped)

    # A row that is too short gets NaN at its end, as one with a gap there does.
    filled_beyond = [position for position in range(width, head.fields) if frame[position].notna().any()]
    if head.has_header and filled_beyond:
        _refuse_odd_row(source, head, "a row has more fields than the header")
    if frame[width - 1].hasnans and _may_have_short_rows(source, head):
        _check_widths(source, head)
    if head.fields > width:
        frame = frame.iloc[:, : max([width - 1, *filled_beyond]) + 1].copy(deep=False)
    if head.has_header:
        frame.columns = head.names
    return frame


def _opened(source: Path | bytes) -> Any:
    return io.BytesIO(source) if isinstance(source, bytes) else source


def _read_lines(source: Path | bytes, count: int | None = None) -> Any:
    """The lines as a Series. pandas reads them, since it knows the compression and the line ends."""
    import pandas as pd

    no_separator = "\x1f"
    frame = pd.read_csv(
        _opened(source),
        sep=no_separator,
        names=["text"],
        index_col=False,
        nrows=count,
        dtype=str,
        na_filter=False,
        quoting=csv.QUOTE_NONE,
        skip_blank_lines=False,
    )
    return frame["text"]


def _read_rows(source: Path | bytes, head: Head, decimal: str, text_positions: list[int]) -> Any:
    """All rows after the head, blank ones too, with the columns named by their positions.

    Reading a column as text doubles the time, so it is done only where a quicker type loses its spelling.
    """
    import pandas as pd

    first_cells = {
        position: [row[position] for row in head.rows if position < len(row)] for position in text_positions
    }
    quick_types = {position: quick_type(cells) for position, cells in first_cells.items()}
    frame = _parse(source, head, decimal, quick_types)
    misspelt = [
        position for position, cells in first_cells.items() if not keeps_spelling(frame[position], cells)
    ]
    if misspelt:
        frame = _parse(source, head, decimal, quick_types | dict.fromkeys(misspelt, str))
    for position in text_positions:
        if frame[position].dtype.kind != "i":
            frame[position] = as_categories(frame[position])
    frame.index = pd.RangeIndex(head.skipped + 1, head.skipped + 1 + len(frame), name=LINE)
    return frame


def _parse(source: Path | bytes, head: Head, decimal: str, text_types: dict[int, Any]) -> Any:
    """`text_types` has the type, or None, of each column that holds ids or labels."""
    import pandas as pd

    gaps = dict.fromkeys(range(head.fields), ("", *_core.gaps()))
    for position in text_types:
        gaps[position] = ("",)  # "NA" may be an id or a label
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # A bad cell gets its own error.
            return pd.read_csv(
                _opened(source),
                sep=r"\s+" if head.separator == BLANKS else head.separator,
                skipinitialspace=head.is_spaced,
                skiprows=head.skipped,
                names=range(head.fields),
                index_col=False,
                skip_blank_lines=False,
                dtype={position: dtype for position, dtype in text_types.items() if dtype is not None},
                keep_default_na=False,
                na_values=gaps,
                decimal=decimal,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        _refuse_odd_row(source, head, str(error).strip())


def _without_comments(frame: Any, head: Head, decimal: str) -> Any:
    """A row whose id or label merely starts with a comment's mark stays."""
    first = frame[0]
    if first.dtype.kind in "biuf":
        return frame
    spellings = first.cat.categories if first.dtype == "category" else first.dropna()
    marked = spellings[spellings.astype(str).str.startswith(COMMENT_MARKS)]
    if len(marked) == 0:
        return frame
    candidates = frame[first.isin(marked)]
    numbers = candidates.iloc[:, 1:].apply(parse_numbers, decimal=decimal)
    is_comment = numbers.isna().all(axis=1)
    if not head.has_header:
        is_comment |= candidates[0].astype(str).str.match(r".(?:\s|$)")
    return frame.drop(index=candidates.index[is_comment])


def _may_have_short_rows(source: Path | bytes, head: Head) -> bool:
    """Whether any line has too few separators, which is far quicker to see than splitting them all."""
    if head.separator == BLANKS:
        return True
    lines = _read_lines(source).iloc[head.skipped :]
    separators = lines.str.count(re.escape(head.separator))
    return bool(((separators < len(head.names) - 1) & (lines != "")).any())


def _check_widths(source: Path | bytes, head: Head) -> None:
    """Finds any row with other fields than the table's. Empty fields past the last do no harm."""
    width = len(head.names)
    widest = width if head.has_header else head.fields
    for line, row in enumerate(split_rows(_read_lines(source).tolist(), head.separator), 1):
        if line <= head.skipped or not any(field.strip() for field in row):
            continue
        is_short = len(row) < width and not row[0].startswith(COMMENT_MARKS)
        if is_short or any(row[widest:]):
            others = "the header has" if head.has_header else "others have"
            raise InputError(
                f"this row has {len(row)} fields, but {others} {width}", line=line, remedy="check_fields"
            )


def _refuse_odd_row(source: Path | bytes, head: Head, reason: str) -> NoReturn:
    _check_widths(source, head)
    raise InputError(f"this is not a well-formed table ({reason})") from None
