"""Errors in the command line's words: options for parameters, and a long table's names for numbers."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from ._errors import InputError, InputWarning, Wording

# The option that sets each parameter.
OPTIONS = {
    "decimal": "--decimal",
    "lengths": "--lengths",
    "max_memory": "--max-memory",
    "random_state": "--seed",
    "sep": "--sep",
}


class CommandError(Exception):
    """A mistake that is already in the command line's words."""


class CommandWording(Wording):
    """The words for an error about a data file. A long table gives its series' ids and its channels."""

    remedies: ClassVar[Mapping[str, str]] = {
        # The crate's `Remedy`.
        "transpose": "each channel must be a series of values over time, so check the file's layout",
        "transpose_series": "each channel must be a series of values over time",
        "add_case_axis": "give the same channels as in training",
        "accept_any_length": ("check the window size, or fit with --lengths own to accept any length"),
        "raise_memory": "raise --max-memory (in bytes)",
        "raise_memory_or_shrink": "raise --max-memory (in bytes), or choose a smaller --model",
        "decimal_comma": "if ',' is the decimal mark, pass --decimal ,",
        "decimal_point": "if '.' is the decimal mark, pass --decimal .",
        "space_separator": (
            "if spaces separate the columns, pass --sep ' ', with --decimal , for decimal commas"
        ),
        "separator": "if another mark separates the columns, name it with --sep",
        "separator_and_decimal": "for decimal commas, name the separator with --sep and pass --decimal ,",
        "long_table": "if it has one row for each time step, name its columns with --id, --time and --label",
        # Those of long tables, which the crate does not read.
        "comma_in_number": "remove thousands separators, or for that decimal mark pass --decimal ,",
        "point_in_number": "remove thousands separators, or for that decimal mark pass --decimal .",
        "mark_gap": "leave a gap as an empty field",
        "rewrite_times": "write times as numbers (decimal commas need --decimal) or like 2024-01-31 13:00:00",
        "name_label": "correct it, or if that is no label, name the one that is with --label",
        # Those of CSV files, which only the command line reads.
        "check_header": "check --sep, and delete any title row",
        "check_fields": "leave a gap as an empty field, and check --sep and --decimal",
    }

    def __init__(self, ids: Sequence[Any] | None = None, channels: Sequence[str] | None = None) -> None:
        self.ids = ids
        self.channels = channels

    def case(self, case: int) -> str:
        if self.ids is None:
            return super().case(case)
        return f"series {self.ids[case]!r}"

    def channel(self, channel: int) -> str:
        if self.channels is None:
            return super().channel(channel)
        return f"channel {self.channels[channel]!r}"

    def parameter(self, name: str) -> str:
        return OPTIONS.get(name, name)


@contextmanager
def about_file(path: str, wording: CommandWording | None = None) -> Iterator[None]:
    """Makes errors and warnings about the input name the file at `path`, in the command line's words."""
    wording = wording or CommandWording()

    def word(error: InputError) -> str:
        error.path = path
        if error.parameter in ("X", "Y") and error.case is not None:
            error.parameter = None  # The path says which series these are.
        return wording.message(error)

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            yield
    except InputError as error:
        raise CommandError(word(error)) from None
    for entry in caught:
        warning = entry.message
        if isinstance(warning, DeprecationWarning):  # It is about our code, not about the user's data.
            warnings.warn_explicit(warning, entry.category, entry.filename, entry.lineno)
            continue
        text = word(warning.cause) if isinstance(warning, InputWarning) else str(warning)
        print("sprocket-ts: warning:", " ".join(text.splitlines()), file=sys.stderr)


def one_line(error: Exception) -> str:
    """What the command prints for an error."""
    if isinstance(error, InputError):
        message = CommandWording().message(error)
    elif isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    else:
        message = str(error)
    return " ".join(message.splitlines())
